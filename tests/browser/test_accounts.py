import re

from playwright.sync_api import expect

PASSWORD = "a lighthouse on the moor"


def test_a_new_user_sets_a_password_by_link_and_signs_in(page, page_of):
    page.goto("/users/")
    page.get_by_label("User name").fill("noor")
    page.get_by_role("button", name="Add user").click()
    link = page.get_by_label("One-time link").input_value()

    visitor = page_of(None)
    visitor.goto(link)
    visitor.locator("#id_new_password1").fill(PASSWORD)
    visitor.locator("#id_new_password2").fill(PASSWORD)
    visitor.get_by_role("button", name="Set password").click()
    visitor.get_by_role("button", name="Sign out").click()
    visitor.goto(link)
    expect(visitor.get_by_role("heading")).to_have_text("This link no longer works")

    visitor.goto("/account/")
    visitor.get_by_label("Username").fill("noor")
    visitor.get_by_label("Password").fill(PASSWORD)
    visitor.keyboard.press("Enter")
    expect(visitor.get_by_role("heading", level=1)).to_have_text("noor")


def test_the_jobs_page_shows_a_worker_for_each_queue(page):
    page.goto("/jobs/")
    expect(page.locator(".stat-note")).to_have_text([re.compile("on 1 worker$")] * 3)

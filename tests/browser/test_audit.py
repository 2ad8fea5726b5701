"""An audit's bound holds only if each verdict was meant for its link."""

from playwright.sync_api import expect


def start_audit():
    from alignment_app.services import audits
    from benchmarks.prepared import user_called
    from tests.alignment_app.reviewing import towns

    audit = audits.start_audit(towns(), user_called("ada"), 0.5, 1, 3)
    return f"/alignments/{audit.alignment_id}/audits/{audit.pk}/"


def test_a_key_pressed_twice_judges_one_link(site, page_of):
    address, page, sent = site.call(start_audit), page_of("ada"), []
    page.add_init_script("window.moment = 0; performance.now = () => window.moment")
    page.on("request", lambda request: request.method == "POST" and sent.append(request.post_data))
    page.goto(address)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Link 2 of")).to_be_visible()
    expect(page.locator(".htmx-settling")).to_have_count(0)
    page.keyboard.press("Enter")
    page.evaluate("window.moment = 1000")
    with page.expect_response("**/judge/"):
        page.keyboard.press("x")
    assert sent == ["place=1&verdict=right", "place=2&verdict=wrong"]

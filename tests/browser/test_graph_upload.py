from playwright.sync_api import expect

TREES = b"Trees of the park\nid;name;latin\n1;Alder;Alnus\n2;Birch;Betula\n"


def choose(page, label, name, content):
    page.get_by_label(label, exact=True).set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})


def test_an_admin_mends_a_bad_upload_and_changes_how_a_table_is_read(page):
    page.goto("/graphs/upload/")
    choose(page, "Source graph", "park.csv", TREES)
    choose(page, "Target graph", "flora.csv", b'id,name\n1,"Alnus\n2,Betula\n')
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("alert")).to_contain_text("flora.csv, line 2", timeout=30_000)

    page.get_by_role("link", name="Upload the target again").click()
    choose(page, "Target graph", "flora.csv", b"id,name\n1,Alnus\n2,Betula\n")
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("link", name="Align these graphs")).to_be_visible(timeout=30_000)
    expect(page.get_by_text("Line 2 was taken as the header")).to_be_visible()

    page.get_by_text("Change how it is read").first.click()
    page.get_by_label("Name column").first.select_option("latin")
    page.get_by_role("button", name="Read again").first.click()
    expect(page.get_by_role("link", name="Betula")).to_have_count(2, timeout=30_000)

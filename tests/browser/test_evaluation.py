from pathlib import Path

from playwright.sync_api import expect

from benchmarks.site import wait_until

REFERENCE = Path(__file__).parents[1] / "data" / "demo_reference.tsv"


def make_alignment():
    from django.core.files.base import ContentFile

    from alignment_app.services.link_imports import import_links
    from tests.alignment_app.linking import demo_alignment

    alignment, admin = demo_alignment()
    import_links(alignment, admin, ContentFile(REFERENCE.read_bytes(), name="answers.tsv"), "reference")
    return alignment.pk


def start(pk, count):
    from django.contrib.auth.models import User

    from alignment_app.models.alignments import Alignment
    from alignment_app.services.runs import start_run
    from reasoning.settings import RetrievalSettings

    settings = RetrievalSettings(encoder="none", candidate_count=count)
    start_run(Alignment.objects.get(pk=pk), User.objects.get(username="admin"), settings)


def test_runs_are_chosen_and_compared(site, page):
    alignment = site.call(make_alignment)
    url = f"/alignments/{alignment}/evaluation/"
    for number, count in enumerate((10, 1), 1):
        site.call(start, alignment, count)
        wait_until(lambda number=number: f"Run {number}" in page.request.get(url).text(), "the run")
    page.goto(url)
    expect(page.get_by_role("img", name="Share of partners").locator("polyline")).to_have_count(2)
    page.get_by_label("Run 1").uncheck()
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("table").first.get_by_role("link")).to_have_text(["Run 2"])

"""Links in and out, and reconciliation, against the real server."""

from playwright.sync_api import expect

from tests.reasoning.formats.links.outside import run_outside

RECONCILER = """
import sys
import pandas
from reconciler import reconcile
towns = pandas.DataFrame({"name": ["Willowbrige", "St Mary's"], "on": ["Great Mist Island", "Amber Island"]})
terms = "https://example.org/gazetteer/ontology#"
found = reconcile(towns["name"], terms + "Settlement", 1, {terms + "island": towns["on"]}, sys.argv[1])
print(found[["name", "match", "type"]].to_json(orient="values"))
"""


def make_alignment():
    from tests.alignment_app.linking import DEMO, demo_alignment

    alignment, _ = demo_alignment()
    return alignment.pk, alignment.target.graph_id, DEMO / "seeds.tsv"


def test_seeds_go_in_and_come_out_marked(site, page):
    alignment, _, seeds = site.call(make_alignment)
    page.goto(f"/alignments/{alignment}/links/")
    page.get_by_label("File").set_input_files(seeds)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("status")).to_contain_text("Imported 12 rows")
    page.get_by_role("link", name="Exports").click()
    page.get_by_label("Format").select_option(".nt")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    text = download.value.path().read_text()
    assert (text.startswith("# seed, decided by import, by admin"), text.count("owl#sameAs")) == (True, 12)
    expect(page.get_by_text("12 seed")).to_be_visible()


def test_a_real_client_reconciles_a_column(site, page):
    _, graph, _ = site.call(make_alignment)
    page.goto(f"/graphs/{graph}/reconciliation/")
    page.get_by_label("Who or what it is for").fill("a notebook")
    page.get_by_role("button", name="Make an address").click()
    found = run_outside(RECONCILER, page.locator("#address").inner_text())
    assert found == [["Willowbridge", True, "settlement"], ["St Mary's", True, "settlement"]]

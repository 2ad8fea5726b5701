"""Upload, retrieve, vote, review and export, as a person would, with a real worker and real small models."""

import csv
import re
from pathlib import Path

import pyoxigraph
from playwright.sync_api import expect

from tests.browser.test_review import press

DEMO = Path(__file__).parents[2] / "alignment_app" / "demo"
MODELS = 600_000  # milliseconds; they may have to be downloaded first


def upload(page, source, target, seeds):
    page.goto("/graphs/")
    page.get_by_role("link", name="Upload").first.click()
    page.locator("[name=source]").set_input_files(source)
    page.locator("[name=target]").set_input_files(target)
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_role("link", name="Align these graphs").click()
    page.get_by_label("Seed links").set_input_files(seeds)
    page.get_by_role("button", name="Create alignment").click()


def export(page, suffix):
    page.get_by_role("link", name="Exports").click()
    page.locator("[name=suffix]").select_option(suffix)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    return download.value.path()


def test_from_upload_to_export(page):
    upload(page, DEMO / "source.ttl", DEMO / "target.ttl", DEMO / "seeds.tsv")
    expect(page.get_by_text("Seed links read: 12.")).to_be_visible()

    page.get_by_text("More retrieval settings").click()
    page.get_by_label("Encoder").fill("sentence-transformers/all-MiniLM-L6-v2")
    page.get_by_label("Budget of requests").fill("30")
    page.get_by_role("button", name="Start run").click()
    expect(page.locator("#run-status")).to_contain_text(re.compile("Finished in|failed"), timeout=MODELS)
    expect(page.locator("#run-status")).to_contain_text("Finished in")

    page.get_by_role("link", name="Review cases").click()
    case = page.locator(".case")
    while not page.locator(".pick").count():
        shown = case.get_attribute("data-case")
        press(page, "j")
        expect(case).not_to_have_attribute("data-case", shown)
    expect(page.get_by_label("shown to the model").first).to_be_visible()

    voted_on = case.get_attribute("data-case")
    press(page, "n")
    expect(case).not_to_have_attribute("data-case", voted_on)
    press(page, "u")
    expect(case).to_have_attribute("data-case", voted_on)
    name = page.locator("#case-name").inner_text()
    page.get_by_role("button", name="Confirm").click()
    expect(case).not_to_have_attribute("data-case", voted_on)

    with export(page, ".tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, dialect="excel-tab"))
    assert sorted(row["status"] for row in rows) == ["confirmed", *["seed"] * 12]
    assert [row["source_name"] for row in rows if row["status"] == "confirmed"] == [name]
    triples = pyoxigraph.parse(path=export(page, ".nt"), format=pyoxigraph.RdfFormat.N_TRIPLES)
    same = {(s.value, o.value) for s, p, o, _ in triples if p.value == "http://www.w3.org/2002/07/owl#sameAs"}
    assert same == {(row["source_id"], row["target_id"]) for row in rows}

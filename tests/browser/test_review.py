"""The rules of review, as a curator meets them."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Route, expect

BANK = "宾士镇市"


def make_towns(**settings):
    from tests.alignment_app import reviewing

    alignment = reviewing.towns(**settings)
    reviewing.split_vote(alignment)
    return alignment.pk, {source: reviewing.number(alignment, source) for source in reviewing.SOURCES}


def read_log(alignment_id):
    from alignment_app.models.decisions import Decision

    entries = Decision.objects.filter(alignment=alignment_id).order_by("pk")
    return [" ".join(row).strip() for row in entries.values_list("kind", "source_identifier", "target_identifier")]


def run_again(alignment_id):
    from alignment_app.models.alignments import Alignment
    from alignment_app.models.runs import Run
    from tests.alignment_app import reviewing

    scores = {source: listed for source, listed in reviewing.SCORES.items() if source != "bank"}
    run = reviewing.propose(Alignment.objects.get(pk=alignment_id), scores)
    Run.objects.filter(pk=run.pk).update(state=Run.State.VOTING)


class Towns:
    def __init__(self, site, page_of, **settings):
        self.site, self.page_of = site, page_of
        self.pk, self.numbers = site.call(make_towns, **settings)

    def open(self, name, source=None, query="", **options):
        return self.visit(self.page_of(name, **options), source, query)

    def visit(self, page, source=None, query=""):
        page.goto(f"/alignments/{self.pk}/review/?{query}" + (f"&case={self.numbers[source]}" if source else ""))
        return page

    @property
    def log(self):
        return self.site.call(read_log, self.pk)


@pytest.fixture
def towns(site, page_of):
    return Towns(site, page_of)


def heading(page):
    return page.locator("#stage h1")


def press(page, *keys):
    """As a person would: each key after the screen has settled, and a glance at a new case."""
    for key in keys:
        page.keyboard.press(key)
        page.evaluate("new Promise(done => setTimeout(done))")
        expect(page.locator("#workbench")).not_to_have_attribute("aria-busy", "true")
        if key in ("Enter", "n", "s", "u", "j"):
            page.wait_for_timeout(260)


def test_every_case_comes_up_once_and_the_place_lives_in_the_address(towns):
    page, names = towns.open("ada", query="least=20"), []
    expect(page.locator("#left")).to_have_text("5")
    while page.locator(".comparison").count():
        names.append(heading(page).inner_text())
        if len(names) == 3:
            assert re.search(r"\?least=20&case=\d+$", page.url)
            page.reload()
            expect(heading(page)).to_have_text(names[-1])
        press(page, "Enter" if len(names) % 2 else "s")
    assert len(names) == len(set(names)) == len(towns.log) == 4  # deciding one Newport settles the other
    expect(page.locator("#left")).to_have_text("0")


def test_a_rejection_keeps_the_case_and_undo_brings_back_its_candidates(towns):
    page = towns.open("ada", "bank")
    press(page, "x")
    expect(page.get_by_role("button", name="Confirm 2")).to_be_visible()
    press(page, "n")
    expect(heading(page)).not_to_have_text(BANK)
    press(page, "u", "u")
    expect(heading(page)).to_have_text(BANK)
    expect(page.locator("thead .chosen")).to_contain_text("City of Bankstown")
    assert towns.log == ["rejected bank City", "no counterpart bank", "undone bank", "undone bank City"]


def test_a_double_click_decides_one_case_and_not_its_namesake(towns):
    page = towns.open("ada", "north")
    page.get_by_role("button", name="Confirm").dblclick(delay=150)
    expect(page.locator("#said")).to_contain_text("Confirmed")
    page.reload()
    assert towns.log == ["confirmed north Port"]


def test_a_failed_save_keeps_the_case_and_a_retry_records_one_decision(towns):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    failures = iter([lambda route: route.fulfill(status=500), lose_the_reply])
    page = towns.page_of("ada")
    # Set once, before loading: a busy page may handle a key before it hears of a new route.
    page.route("**/decide/**", lambda route: next(failures, Route.continue_)(route))
    towns.visit(page, "bank")
    for stored in [], ["confirmed bank City"]:
        press(page, "Enter")
        expect(page.locator("#trouble")).to_contain_text("Not saved")
        expect(heading(page)).to_have_text(BANK)
        assert towns.log == stored
    press(page, "Enter")
    expect(heading(page)).not_to_have_text(BANK)
    expect(page.locator("#trouble")).to_be_hidden()
    assert towns.log == ["confirmed bank City"]

    page.context.clear_cookies(name="kgalign_session")
    press(page, "s")
    expect(page.locator("#trouble")).to_contain_text("signed out")


def test_two_curators_get_different_cases_and_a_stale_tab_gets_a_conflict(towns):
    assert heading(towns.open("ada")).inner_text() != heading(towns.open("cy")).inner_text()
    first, second = towns.open("ada", "sure"), towns.open("bob", "sure")
    expect(second.locator(".case-reason")).to_contain_text("ada has this case open")
    press(first, "Enter")
    press(second, "n")
    expect(second.locator("#trouble")).to_contain_text("ada changed this case")
    expect(second.locator(".case-reason")).to_contain_text("Confirmed by ada")
    assert towns.log == ["confirmed sure Sydney"]


def test_double_review_sends_a_disagreement_to_its_own_queue(site, page_of):
    towns = Towns(site, page_of, double_review=True)
    for name, choice in ("ada", "1"), ("bob", "2"):
        page = towns.open(name, query="queue=split")
        expect(heading(page)).to_have_text(BANK)
        press(page, choice, "Enter")
    judge = towns.open("cy", query="queue=disagreed")
    expect(judge.locator(".case-note")).to_have_text(re.compile("ada.*City of Bankstown.*bob.*Bankstown", re.DOTALL))
    press(judge, "Enter")
    expect(heading(judge)).to_contain_text("No disagreement")


def test_confirming_a_taken_target_shows_the_other_claim_and_asks(towns):
    press(towns.open("ada", "north"), "Enter")
    page = towns.open("bob", "south")
    expect(page.locator(".rival")).to_have_text("Linked to Newport (nord)")
    press(page, "2", "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Confirmed, by ada")
    press(page, "Enter")
    assert towns.log == ["confirmed north Port"]
    press(page, "Enter")
    page.get_by_role("button", name="Move it").click()
    expect(page.locator("#said")).to_contain_text("Confirmed")
    assert towns.log[1:] == ["confirmed south Port", "undone north Port"]


def test_enter_confirms_an_unlikely_candidate_only_once_it_is_picked(towns):
    page = towns.open("ada", "bank")
    press(page, "x", "x", "e", "Enter", "Enter")
    expect(page.locator("#trouble")).to_contain_text("unlikely or taken")
    assert towns.log == ["rejected bank City", "rejected bank Town"]
    press(page, "3", "Enter")
    assert towns.log[2:] == ["confirmed bank Far"]


def test_search_finds_a_partner_and_the_history_outlives_the_run(towns):
    page = towns.open("ada", "bank")
    press(page, "h")
    page.keyboard.type("Renamed in 2016")
    press(page, "Enter", "/")
    page.keyboard.type("苏黎")
    page.keyboard.press("Enter")
    expect(page.locator("thead .chosen")).to_contain_text("Zürich")
    press(page, "Enter")
    towns.site.call(run_again, towns.pk)
    page = towns.open("bob", "bank")
    press(page, "h")
    for text in "Renamed in 2016", "Found by search", "Run 1 showed 5 candidates", "The votes split":
        expect(page.get_by_role("dialog")).to_contain_text(text)
    page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    expect(page.locator("thead .chosen")).to_contain_text("City of Bankstown")
    expect(page.locator(".case-votes")).to_contain_text("still voting")


def test_graph_text_stays_text_and_a_viewer_can_only_look(towns):
    page = towns.open("vi", "odd")
    expect(heading(page)).to_have_text('<img src=x onerror="alert(1)">')
    expect(page.locator("thead .chosen")).to_contain_text("<script>alert(1)</script>")
    expect(page.locator("main img, main script, main a[href^=javascript]")).to_have_count(0)
    press(page, "Enter", "n")
    assert towns.log == []


def test_ticked_cases_are_confirmed_together_and_undone_together(towns):
    page = towns.open("ada")
    page.get_by_role("link", name="List").click()
    for name in BANK, "Moulin":
        page.get_by_label(f"Select {name}").check()
    page.get_by_role("button", name="Confirm the target shown").click()
    expect(page.get_by_role("link", name="Decided 2")).to_be_visible()
    page.get_by_role("button", name="Undo").first.click()
    expect(page.get_by_role("link", name="Decided 0")).to_be_visible()


def faults_of_access(page):
    tags = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}
    return [(fault["id"], fault["nodes"][0]["html"]) for fault in Axe().run(page, options=tags).response["violations"]]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_evidence_is_on_one_screen_and_accessible(towns, scheme):
    page = towns.open("ada", "bank", color_scheme=scheme)
    expect(page.locator(".case-votes")).to_contain_text("no majority, 2 of 3 valid")
    area = page.get_by_role("row", name="area")
    marks = [mark.get_attribute("aria-label") for mark in area.get_by_role("img").all()]
    assert marks == ["shown to the model", "close", "differs"]
    assert page.evaluate("document.documentElement.scrollHeight") == 768
    assert faults_of_access(page) == []
    for keys, text in (["v", "ArrowRight"], "宾士镇市? Round 2"), (["g"], "1 linked pair"), (["?"], "Use these keys"):
        press(page, *keys)
        expect(page.get_by_role("dialog")).to_contain_text(text)
        assert faults_of_access(page) == []
        press(page, "Escape")
    page.goto(f"/alignments/{towns.pk}/cases/?queue=all")
    assert faults_of_access(page) == []

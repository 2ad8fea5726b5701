"""What curators do: look, search, decide, undo and accept in bulk."""

import html
import re
import secrets

from benchmarks.interfaces.lifecycle import addresses
from benchmarks.interfaces.trial import PAGES, REPEATS, REST, Trial

LIMIT = "limit=50"  # as many as a page lists
NOWHERE = "qqq"  # no name has it, so a search cannot stop early
SAMPLE = 8
SELECTIONS = {
    **{f"list {queue} cases": f"queue={queue}" for queue in ("unresolved", "contested", "confident", "decided", "all")},
    "sort cases by name": "queue=confident&sort=name",
    "sort cases by probability": "queue=confident&sort=-probability",
}


def browse(trial: Trial) -> None:
    at = addresses(trial)
    trial.show("list alignments", "?page=1", "alignments")
    trial.show("list graphs", "graphs/", "graphs")
    trial.show("list jobs", "jobs/")
    trial.show("list imports", f"{at.alignment}/links/", f"{at.alignment}/imports")
    trial.show("list runs", f"{at.alignment}/runs/", f"{at.alignment}/runs")
    trial.show("show a run", f"{at.run}/", at.run)
    trial.show("preview a graph", f"{at.source}/", at.source)
    trial.show("list entities", f"{at.source}/entities/", f"{at.source}/entities?{LIMIT}")
    trial.show("show an entity", f"{at.source}/entities/7/", f"{at.source}/entities/7/triples")
    trial.show("overview", f"{at.alignment}/", f"{at.alignment}/standing")
    trial.show("list decisions", rest=f"{at.alignment}/decisions?standing=true&{LIMIT}")
    trial.show("list audits", f"{at.alignment}/audits/", f"{at.alignment}/audits")
    _list_cases(trial, f"{at.alignment}/cases")
    for name, text in ("search by a name's start", "b"), ("search in vain", NOWHERE):
        trial.show(name, f"{at.alignment}/review/search/?text={text}", f"{at.target}/entities?search={text}&limit=10")


def _list_cases(trial: Trial, cases: str) -> None:
    for name, query in SELECTIONS.items():
        trial.show(name, f"{cases}/?{query}", f"{cases}?{query}&{LIMIT}")
    trial.show("filter cases by text", f"{cases}/?q=ban", f"{cases}?text=ban&{LIMIT}")
    trial.show("filter cases by probability", f"{cases}/?least=60&most=90", f"{cases}?least=0.6&most=0.9&{LIMIT}")
    trial.show("filter cases by curator", f"{cases}/?queue=decided&curator=1")
    trial.show("last page of cases", f"{cases}/?queue=confident&page=1000000")


def decide(trial: Trial) -> None:
    """Each repeat takes another case, since cases differ in how many neighbours and rivals they have."""
    at = addresses(trial)
    trial.show("open the review screen", f"{at.alignment}/review/")
    cases = trial.rest.get(f"{at.alignment}/cases?least=0.1&limit={3 * REPEATS}").json()["results"]
    for case in cases:
        _decide_on_the_page(trial, f"{at.alignment}/review", case["source"]["number"], case["target"]["number"])
        with trial.timing_page("show a case", REST):
            trial.rest.get(f"{at.alignment}/cases/{case['source']['number']}")
        link = {"kind": "confirmed", "source_id": case["source"]["id"], "target_id": case["target"]["id"]}
        with trial.timing_page("decide", REST):
            decision = trial.rest.post(f"{at.alignment}/decisions", json=link).json()["id"]
        with trial.timing_page("undo", REST):
            trial.rest.post(f"{at.alignment}/decisions/{decision}/undo")
    for _ in range(REPEATS):
        _accept_a_page(trial, at.alignment, at.run_id)


def _decide_on_the_page(trial: Trial, review: str, source: int, target: int) -> None:
    with trial.timing_page("show a case", PAGES):
        page = trial.pages.get(f"{review}/case/?case={source}").text
    form = {"screen": html.unescape(re.findall(r'data-screen="(.*?)"', page)[0]), "kind": "confirmed", "target": target}
    with trial.timing_page("decide", PAGES):
        decision = trial.pages.post(f"{review}/decide/", data=form).json()["undo"]
    with trial.timing_page("undo", PAGES):
        trial.pages.post(f"{review}/undo/{decision}/")


def _accept_a_page(trial: Trial, alignment: str, run_id: int) -> None:
    cases = trial.rest.get(f"{alignment}/cases?queue=confident&least=0.9&{LIMIT}").json()["results"]
    links = [{"kind": "confirmed", "source_id": c["source"]["id"], "target_id": c["target"]["id"]} for c in cases]
    with trial.timing_page("accept 50 cases", REST):
        batch = trial.rest.post(f"{alignment}/batches", json={"decisions": links}).json()["id"]
    with trial.timing_page("undo 50 cases", REST):
        trial.rest.post(f"{alignment}/batches/{batch}/undo")
    ticked = [f"{case['source']['number']}:{case['target']['number']}" for case in cases]
    form = {"key": secrets.token_hex(), "run": run_id, "action": "confirmed", "case": ticked}
    with trial.timing_page("accept 50 cases", PAGES):
        trial.pages.submit(f"{alignment}/cases/bulk/", data=form)
    with trial.timing_page("undo 50 cases", PAGES):
        trial.pages.submit(f"{alignment}/cases/bulk/{batch + 1}/undo/")


def audit(trial: Trial) -> None:
    """Accepts every link from 99%, until all their cases show it."""
    audits = f"{addresses(trial).alignment}/audits"
    with trial.timing("start an audit", REST):
        at = f"{audits}/{trial.rest.post(audits, json={'size': 2 * SAMPLE}).json()['id']}"
    trial.show("show an audit", f"{at}/", at)
    for place in range(1, 2 * SAMPLE, 2):
        with trial.timing_page("judge a link", PAGES):
            trial.pages.post(f"{at}/judge/", data={"place": place, "verdict": "right"})
        with trial.timing_page("judge a link", REST):
            trial.rest.post(f"{at}/verdicts", json={"place": place + 1, "verdict": "right"})
    if trial.thorough:
        with trial.timing("accept by audit", PAGES):
            trial.pages.submit(f"{at}/accept/")
            trial.finish_jobs()
        with trial.timing("undo an audit", REST):
            trial.rest.send("DELETE", f"{at}/acceptance")
            trial.finish_jobs()
    with trial.timing("accept by audit", REST):
        trial.rest.post(f"{at}/acceptance")
        trial.finish_jobs()

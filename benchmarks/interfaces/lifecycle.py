"""The long operations on a site, from upload to deletion.

Pages and the API call the same services, so a long operation goes through only one of them.
"""

import json
from dataclasses import dataclass
from typing import Any

from benchmarks.interfaces.inputs import GRAPHS, parse_bare
from benchmarks.interfaces.trial import PAGES, REPEATS, REST, YARDSTICK, Trial
from reasoning.formats.links.writing import FORMATS

NAME = "Made up"
STORING = ("Storing candidates", "Preparing review", "Opening cases", "Applying decisions")
QUERIES = 10  # in a batch, as OpenRefine sends them


@dataclass(frozen=True)
class Addresses:
    """Of the alignment and its parts. A page's address is the API's with a slash after it."""

    alignment: str
    run: str
    run_id: int
    source_graph: str
    source: str
    target_graph: str
    target: str


def addresses(trial: Trial) -> Addresses:
    """The graphs are uploaded and aligned first, if that has not been done."""
    alignment = _alignment(trial)
    if alignment["current_run"] is None:
        run(trial)
        alignment = _alignment(trial)
    at, source, target = f"alignments/{alignment['id']}", alignment["source_graph"], alignment["target_graph"]
    return Addresses(
        alignment=at,
        run=f"{at}/runs/{alignment['current_run']}",
        run_id=alignment["current_run"],
        source_graph=f"graphs/{source}",
        source=f"graphs/{source}/versions/{alignment['source_version']}",
        target_graph=f"graphs/{target}",
        target=f"graphs/{target}/versions/{alignment['target_version']}",
    )


def _alignment(trial: Trial) -> Any:
    if not trial.rest.get("alignments").json()["results"]:
        versions = {
            "source_version": _upload(trial, "N-Triples", REST),
            "target_version": _upload(trial, "Turtle", PAGES),
        }
        with (trial.files / "seeds.tsv").open("rb") as seeds, trial.timing("new alignment with seeds", REST):
            trial.rest.post("alignments", data=versions | {"name": NAME}, files={"seeds": seeds})
    return trial.rest.get("alignments").json()["results"][0]


def _upload(trial: Trial, title: str, interface: str) -> int:
    """Until the graph is ready. Gives its version."""
    path = trial.files / GRAPHS[title]
    if title not in ("CSV", "xlsx"):
        trial.call(f"import {title}", parse_bare, path, interface=YARDSTICK)
    with path.open("rb") as file, trial.timing(f"import {title}", interface):
        if interface == REST:
            trial.rest.post("graphs", files={"file": file})
        else:
            trial.pages.submit("graphs/upload/", files={"source": file})
        trial.finish_jobs()
    return int(trial.rest.get("graphs").json()["results"][0]["versions"][0]["id"])


def upload(trial: Trial) -> None:
    _alignment(trial)
    _upload(trial, "CSV", REST)
    _upload(trial, "xlsx", PAGES)
    for title in ("N-Quads", "TriG", "RDF/XML", "JSON-LD") if trial.thorough else ():
        _upload(trial, title, REST)


def run(trial: Trial) -> None:
    at = f"alignments/{_alignment(trial)['id']}"
    with trial.timing("run", REST):
        trial.rest.post(f"{at}/runs", json={"voting": {"voter": "none"}})
        trial.finish_jobs(unless=lambda _, step: step in STORING)
        with trial.timing("store a run's results", REST):
            trial.finish_jobs()


def export(trial: Trial) -> None:
    exports = f"{addresses(trial).alignment}/exports"
    for format_ in FORMATS:
        with trial.timing(f"export {format_.title}", REST):
            receipt = trial.rest.post(exports, json={"suffix": format_.suffix}).json()
            trial.rest.get(f"{exports}/{receipt['id']}/file")
    with trial.timing("export changes", REST):
        trial.rest.post(f"{exports}/{receipt['id']}/changes", json={})
    with trial.timing("export with unconfirmed links", PAGES):
        trial.pages.submit(f"{exports}/new/", data={"suffix": ".tsv", "scope": "all"})
    trial.show("list exports", f"{exports}/", exports)


def reconcile(trial: Trial) -> None:
    at = addresses(trial)
    address = trial.rest.post(f"{at.target_graph}/reconciliation", json={"label": NAME}).json()["address"]
    service = address.removeprefix(f"{trial.site.url}/")
    names = [entity["name"] for entity in trial.rest.get(f"{at.source}/entities").json()["results"]]
    for batch in range(REPEATS + 1):
        queries = {f"q{n}": {"query": names[batch * QUERIES + n]} for n in range(QUERIES)}
        with trial.timing("reconciliation batch" if batch else "first reconciliation batch", REST):
            trial.pages.post(service, data={"queries": json.dumps(queries)})


def change_version(trial: Trial) -> None:
    at = addresses(trial)
    with (trial.files / "changed.nt").open("rb") as file, trial.timing("import a new version", REST):
        version = trial.rest.post(f"{at.source_graph}/versions", files={"file": file}).json()["id"]
        trial.finish_jobs(unless=lambda kind, _: kind == "compare_versions")
    with trial.timing("compare versions", REST):
        trial.finish_jobs()
    move = {"side": "source", "version": version}
    comparison = trial.rest.post(f"{at.alignment}/compare", json=move).json()["comparison"]["id"]
    graph = at.source_graph
    trial.show("list changes", f"{graph}/changes/{comparison}/", f"{graph}/comparisons/{comparison}/changes")
    trial.show("versions to move to", f"{at.alignment}/settings/versions/")
    with trial.timing("move to a new version", REST):
        trial.rest.post(f"{at.alignment}/move", json=move)


def delete(trial: Trial) -> None:
    alignment = _alignment(trial)
    with trial.timing("delete an alignment", PAGES):
        trial.pages.submit(f"alignments/{alignment['id']}/settings/delete/", data={"name": NAME})
        trial.finish_jobs()
    with trial.timing("delete a graph", REST):
        trial.rest.send("DELETE", f"graphs/{alignment['target_graph']}")
        trial.finish_jobs()

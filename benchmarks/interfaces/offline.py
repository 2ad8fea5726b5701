"""The operations that need no site: the command line and the Python API."""

import sys
from pathlib import Path

from benchmarks.interfaces.inputs import GRAPHS
from benchmarks.interfaces.trial import REPEATS, YARDSTICK, Trial
from reasoning.formats.links.writing import FORMATS
from reasoning.pipeline import align, read_graph, read_links, write_links

KGALIGN = Path(sys.executable).with_name("kgalign")


def start(trial: Trial) -> None:
    for _ in range(REPEATS):
        trial.command("python -c pass", [sys.executable, "-c", "pass"], YARDSTICK)
        trial.command("help", [KGALIGN, "--help"])


def read(trial: Trial) -> None:
    """Unless the trial is thorough, Python reads only the formats that are not uploaded."""
    trial.command("import N-Triples", [KGALIGN, "inspect", trial.files / GRAPHS["N-Triples"]])
    for title in GRAPHS if trial.thorough else ("N-Quads", "TriG", "RDF/XML", "JSON-LD"):
        trial.call(f"import {title}", _read, trial.files / GRAPHS[title])


def run(trial: Trial) -> None:
    source, target, seeds = (trial.files / name for name in (GRAPHS["N-Triples"], GRAPHS["Turtle"], "seeds.tsv"))
    with trial.scratch() as scratch:
        links = scratch / "links.tsv"
        trial.command("run", [KGALIGN, "align", source, target, "--seeds", seeds, "--llm", "none", "--out", links])
        trial.command("evaluate", [KGALIGN, "evaluate", trial.files / "reference.tsv", links])
        for format_ in FORMATS if trial.thorough else FORMATS[:1]:
            trial.call(f"read links, write {format_.title}", _rewrite, links, scratch / f"again{format_.suffix}")
        if trial.thorough:
            trial.call("run", _align, source, target, seeds, links)


def back_up(trial: Trial) -> None:
    with trial.scratch() as scratch:
        trial.command("back up", [KGALIGN, "backup", scratch / "backup.zip"])
        if trial.thorough:
            trial.command("restore", [KGALIGN, "restore", scratch / "backup.zip", "--data", scratch / "data"])


def _read(path: Path) -> None:
    read_graph(path)


def _rewrite(links: Path, out: Path) -> None:
    write_links(read_links(links), out)


def _align(source: Path, target: Path, seeds: Path, out: Path) -> None:
    write_links(align(read_graph(source).graph, read_graph(target).graph, seeds=read_links(seeds)).links(), out)

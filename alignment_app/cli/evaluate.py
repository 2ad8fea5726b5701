"""`kgalign evaluate`: measure files of links and candidates, or a method, against reference links."""

import argparse
import sys
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from alignment_app.cli.inputs import retrieval_settings
from alignment_app.cli.terminal import Commands, TerminalProgress, warn
from alignment_app.cli.trials import add_benchmark_flags, add_selector_flags, read_benchmark, read_proposals, show
from alignment_app.folders import cache_folder
from reasoning.errors import KgalignError
from reasoning.evaluation.tables import Row
lazy from reasoning.evaluation.metrics import AnswerKey, Evaluation, Pair, RankedPair, evaluate
lazy from reasoning.formats.candidates import read_candidates
lazy from reasoning.formats.links.reading import read_links
lazy from reasoning.retrieval.selector import Workspace
lazy from reasoning.review.outlook import LINKED
lazy from reasoning.studies.trial import run_trial

USAGE = """%(prog)s REFERENCE [LINKS ...] [--candidates FILE ...] [options]
       %(prog)s REFERENCE --graphs SOURCE TARGET [--method METHOD] [options]"""


def register(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="measure results, or a method, against reference links", usage=USAGE)
    parser.description = "Several results are shown side by side: the first LINKS goes with the first --candidates."
    add = parser.add_argument
    add("reference", type=Path, metavar="REFERENCE", help="the right answers, in any link format")
    add("links", type=Path, nargs="*", metavar="LINKS", help="the links that a run stands behind")
    add("--candidates", type=Path, action="append", default=[], metavar="FILE", help="its ranked candidates")
    add("--graphs", type=Path, nargs=2, metavar=("SOURCE", "TARGET"), help="run a selector on these, and time it")
    add_benchmark_flags(parser)
    add_selector_flags(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    if bool(arguments.graphs) == bool(arguments.links or arguments.candidates):
        raise KgalignError("give either results to measure (LINKS, --candidates) or --graphs to run a method on")
    if not arguments.graphs and (arguments.method or arguments.seed_share or arguments.candidates_from):
        raise KgalignError("--method, --seed-share and --candidates-from are for a run, which needs --graphs")
    show(list(_method_rows(arguments) if arguments.graphs else _file_rows(arguments)), arguments)


def _method_rows(arguments: argparse.Namespace) -> Iterator[Row]:
    settings = retrieval_settings(arguments)
    arguments.source, arguments.target = arguments.graphs
    with TerminalProgress() as progress:
        benchmark = read_benchmark(arguments, progress)
        trial = run_trial(benchmark, settings, Workspace(progress, cache_folder()), read_proposals(arguments))
    for note in trial.retrieval.notes:
        print(note, file=sys.stderr)
    for row in trial.evaluation.rows():
        yield {"run": str(settings.method), **row, "seconds": trial.seconds}


def _file_rows(arguments: argparse.Namespace) -> Iterator[Row]:
    if arguments.links and arguments.candidates and len(arguments.links) != len(arguments.candidates):
        raise KgalignError("give --candidates once for each file of links, in the same order, or not at all")
    key = AnswerKey(_pairs(arguments.reference), _pairs(arguments.seeds) if arguments.seeds else (), arguments.complete)
    for links, candidates in zip_longest(arguments.links, arguments.candidates):
        for row in _evaluate_files(key, links, candidates).rows():
            yield {"run": str(links or candidates), **row}


def _evaluate_files(key: AnswerKey, links: Path | None, candidates: Path | None) -> Evaluation:
    """Candidates alone stand behind the pairs that are more likely than not or, without probabilities, the first."""
    ranked = []
    if candidates:
        listed = read_candidates(candidates)
        for warning in listed.warnings:
            warn(warning)
        ranked = [RankedPair(*row[:3], row.score if listed.probabilities else None) for row in listed.rows]
    implied = [row[:2] for row in ranked if (row.rank == 1 if row.probability is None else row.probability > LINKED)]
    pairs = _pairs(links) if links else implied
    if key.sources.isdisjoint(row[0] for row in (*pairs, *ranked)):
        warn(f"{links or candidates}: none of its sources is in the reference; check the ids and the columns' order")
    return evaluate(key, pairs, ranked if candidates else None)


def _pairs(path: Path) -> list[Pair]:
    return [(link.source_id, link.target_id) for link in read_links(path, warn=warn) if link.status.positive]

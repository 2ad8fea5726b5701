"""What `train`, `evaluate` and `study` share: their flags, reading a benchmark, and printing figures."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from alignment_app.cli.align_flags import add_linking, add_published_methods
from alignment_app.cli.inputs import read_problem
from alignment_app.cli.read_flags import add_read_flags
from alignment_app.cli.terminal import warn
from reasoning.errors import KgalignError
from reasoning.evaluation.tables import Row, format_table
from reasoning.progress import Progress
lazy from reasoning.formats.candidates import read_candidates
lazy from reasoning.formats.links.reading import read_links
lazy from reasoning.formats.links.resolving import resolve_links
lazy from reasoning.proposals import Proposals
lazy from reasoning.studies.trial import Benchmark


def add_selector_flags(parser: argparse.ArgumentParser) -> None:
    add_linking(parser)
    add_published_methods(parser)
    add_read_flags(parser, sides=("source", "target"))


def add_benchmark_flags(parser: argparse.ArgumentParser) -> None:
    seeds = parser.add_mutually_exclusive_group().add_argument
    seeds("--seeds", type=Path, metavar="FILE", help="links that the selector is given, and that are not judged")
    seeds("--seed-share", type=float, metavar="SHARE", help="give it this share of the reference as seeds, such as 0.3")
    parser.add_argument("--complete", action="store_true", help="every pair that the reference lacks is wrong")
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the table")


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def read_benchmark(arguments: argparse.Namespace, progress: Progress) -> Benchmark:
    if arguments.seed_share is not None and not 0 < arguments.seed_share < 1:
        raise KgalignError("--seed-share must lie between 0 and 1")
    links = read_links(arguments.reference, warn=warn)
    problem = read_problem(arguments, progress)
    reference = resolve_links(links, problem.source, problem.target, str(arguments.reference))
    for warning in reference.warnings:
        warn(warning)
    benchmark = Benchmark(problem, reference.known.confirmed, arguments.complete)
    return benchmark.seeded(arguments.seed_share, arguments.random_seed) if arguments.seed_share else benchmark


def read_proposals(arguments: argparse.Namespace) -> Proposals | None:
    return read_candidates(arguments.candidates_from) if arguments.candidates_from else None


def show(rows: Sequence[Row], arguments: argparse.Namespace) -> None:
    print(json.dumps({"rows": rows}) if arguments.json else format_table(rows))

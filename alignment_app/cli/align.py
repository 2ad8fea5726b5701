"""`kgalign align`: read, retrieve and vote, without a database or a browser."""

import argparse
import os
import sys
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alignment_app.cli.align_flags import add_align_flags
from alignment_app.cli.read_flags import read_options
from alignment_app.cli.terminal import Commands, TerminalProgress, warn
from alignment_app.folders import cache_folder
from reasoning.errors import KgalignError
from reasoning.formats.links.options import LinkOptions
from reasoning.progress import Progress
from reasoning.settings import Cardinality, Method, RetrievalSettings
from reasoning.voting.settings import VotingSettings

if TYPE_CHECKING:
    from reasoning.graph import Graph
    from reasoning.llm.voter import Voter
    from reasoning.pipeline import Aligned
    from reasoning.problem import Problem

INPUTS = ("source", "target", "seeds", "candidates_from")
OUTPUTS = ("out", "candidates", "votes")


def register(commands: Commands) -> None:
    parser = commands.add_parser("align", help="align two files, without a database or browser")
    add_align_flags(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from reasoning.formats.candidates import read_candidates
    from reasoning.formats.links.writing import check_output
    from reasoning.pipeline import solve
    from reasoning.retrieval.selector import Workspace

    settings, voting = _retrieval_settings(arguments), _voting_settings(arguments)
    options = LinkOptions(**_given(arguments, LinkOptions))
    _check_paths(arguments, options)
    with TerminalProgress() as progress:
        problem = _read_problem(arguments, progress)
        check_output(arguments.out, options, problem.source, problem.target)
        proposals = read_candidates(arguments.candidates_from) if arguments.candidates_from else None
        voter = _voter(arguments, progress)
        aligned = solve(problem, settings, Workspace(progress, cache_folder()), voter, voting, proposals)
        progress("Writing")
        _write(aligned, arguments, options)
    sources = int(problem.linkable_sources.sum())
    summary = f"Wrote {int(aligned.candidates.linked.sum()):,} links to {arguments.out} for {sources:,} sources."
    print(*aligned.notes, summary, sep="\n", file=sys.stderr)


def _given(arguments: argparse.Namespace, settings: Any, prefix: str = "") -> dict[str, Any]:
    """The flags that were given for this dataclass's fields."""
    values = {field.name: getattr(arguments, prefix + field.name, None) for field in fields(settings)}
    return {name: value for name, value in values.items() if value is not None}


def _retrieval_settings(arguments: argparse.Namespace) -> RetrievalSettings:
    method = arguments.method or (Method.FILE if arguments.candidates_from else Method.DEFAULT)
    if (method == Method.FILE) != bool(arguments.candidates_from):
        raise KgalignError("--method file and --candidates-from FILE go together")
    return RetrievalSettings.from_json(_given(arguments, RetrievalSettings) | {"method": method})


def _voting_settings(arguments: argparse.Namespace) -> VotingSettings:
    preset = VotingSettings.preset(arguments.voting_preset).to_json() | {"random_seed": arguments.random_seed}
    return VotingSettings.from_json(preset | _given(arguments, VotingSettings, "voting_"))


def _check_paths(arguments: argparse.Namespace, options: LinkOptions) -> None:
    """Refuse now what would fail, or destroy an input, after minutes of work."""
    from reasoning.formats.links.output import check_writable
    from reasoning.formats.links.writing import check_output

    check_output(arguments.out, options)
    taken = {path.resolve() for name in INPUTS if (path := getattr(arguments, name))}
    for name in OUTPUTS:
        if path := getattr(arguments, name):
            if path.resolve() in taken:
                raise KgalignError(f"{path}: --{name} would overwrite another of this command's files")
            check_writable(path)
            taken.add(path.resolve())


def _read_problem(arguments: argparse.Namespace, progress: Progress) -> "Problem":
    from reasoning.formats.links.reading import read_links
    from reasoning.formats.links.resolving import resolve_links
    from reasoning.pipeline import class_ids
    from reasoning.problem import Known, Problem

    source, target = _read_graph(arguments, "source", progress), _read_graph(arguments, "target", progress)
    known = Known()
    if arguments.seeds:
        seeds = resolve_links(read_links(arguments.seeds, warn=warn), source, target, str(arguments.seeds))
        known = seeds.known
        for warning in seeds.warnings:
            warn(warning)
    types = class_ids(arguments.types, source, target)
    return Problem(source, target, known, Cardinality(arguments.cardinality), types)


def _read_graph(arguments: argparse.Namespace, side: str, progress: Progress) -> "Graph":
    from reasoning.formats.graphs import read_graph

    path: Path = getattr(arguments, side)
    reading = read_graph(path, read_options(arguments, side), progress=progress)
    for warning in reading.warnings:
        warn(f"{path}: {warning}")
    return reading.graph


def _voter(arguments: argparse.Namespace, progress: Progress) -> "Voter | None":
    from reasoning.llm import connect

    if arguments.llm.lower() == "none":
        return None
    key = os.environ.get("KGALIGN_LLM_KEY", "")
    return connect(arguments.llm, arguments.llm_model, key, concurrency=arguments.llm_concurrency, progress=progress)


def _write(aligned: "Aligned", arguments: argparse.Namespace, options: LinkOptions) -> None:
    from reasoning.formats.links.output import as_text, replacing
    from reasoning.formats.links.table_writers import write_candidates
    from reasoning.formats.links.writing import write_links
    from reasoning.voting.record import write_votes

    problem = aligned.problem
    with ExitStack() as drafts:
        if arguments.votes:
            with as_text(drafts.enter_context(replacing(arguments.votes))) as file:
                write_votes(file, problem, aligned.election.rounds if aligned.election else [])
        write_links(aligned.links(), arguments.out, options)
        if arguments.candidates:
            write_candidates(aligned.candidates, problem.source, problem.target, arguments.candidates)

"""`kgalign align`: read, retrieve and vote, without a database or a browser."""

import argparse
import os
import sys
from contextlib import ExitStack

from alignment_app.cli.align_flags import add_align_flags
from alignment_app.cli.inputs import given, read_problem, retrieval_settings
from alignment_app.cli.terminal import Commands, TerminalProgress
from alignment_app.folders import cache_folder
from reasoning.errors import KgalignError
from reasoning.formats.links.options import LinkOptions
from reasoning.progress import Progress
from reasoning.voting.settings import VotingSettings
lazy from reasoning.formats.candidates import read_candidates
lazy from reasoning.formats.links.output import as_text, check_writable, replacing
lazy from reasoning.formats.links.table_writers import write_candidates
lazy from reasoning.formats.links.writing import check_output, write_links
lazy from reasoning.llm import connect
lazy from reasoning.llm.voter import Voter
lazy from reasoning.pipeline import Aligned, solve
lazy from reasoning.retrieval.selector import Workspace
lazy from reasoning.voting.record import write_votes

INPUTS = ("source", "target", "seeds", "candidates_from")
OUTPUTS = ("out", "candidates", "votes")


def register(commands: Commands) -> None:
    parser = commands.add_parser("align", help="align two files, without a database or browser")
    add_align_flags(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    settings, voting = retrieval_settings(arguments), _voting_settings(arguments)
    options = LinkOptions(**given(arguments, LinkOptions))
    _check_paths(arguments, options)
    with TerminalProgress() as progress:
        problem = read_problem(arguments, progress)
        check_output(arguments.out, options, problem.source, problem.target)
        proposals = read_candidates(arguments.candidates_from) if arguments.candidates_from else None
        voter = _voter(arguments, progress)
        aligned = solve(problem, settings, Workspace(progress, cache_folder()), voter, voting, proposals)
        progress("Writing")
        _write(aligned, arguments, options)
    sources = int(problem.linkable_sources.sum())
    summary = f"Wrote {int(aligned.candidates.linked.sum()):,} links to {arguments.out} for {sources:,} sources."
    print(*aligned.notes, summary, sep="\n", file=sys.stderr)


def _voting_settings(arguments: argparse.Namespace) -> VotingSettings:
    changes = given(arguments, VotingSettings, "voting_") | {"random_seed": arguments.random_seed}
    return VotingSettings.preset(arguments.voting_preset).changed(changes)


def _check_paths(arguments: argparse.Namespace, options: LinkOptions) -> None:
    """Refuse now what would fail, or destroy an input, after minutes of work."""
    check_output(arguments.out, options)
    taken = {path.resolve() for name in INPUTS if (path := getattr(arguments, name))}
    for name in OUTPUTS:
        if path := getattr(arguments, name):
            if path.resolve() in taken:
                raise KgalignError(f"{path}: --{name} would overwrite another of this command's files")
            check_writable(path)
            taken.add(path.resolve())


def _voter(arguments: argparse.Namespace, progress: Progress) -> Voter | None:
    if arguments.llm.lower() == "none":
        return None
    key = os.environ.get("KGALIGN_LLM_KEY", "")
    return connect(arguments.llm, arguments.llm_model, key, concurrency=arguments.llm_concurrency, progress=progress)


def _write(aligned: Aligned, arguments: argparse.Namespace, options: LinkOptions) -> None:
    problem = aligned.problem
    with ExitStack() as drafts:
        if arguments.votes:
            with as_text(drafts.enter_context(replacing(arguments.votes))) as file:
                write_votes(file, problem, aligned.election.rounds if aligned.election else [])
        write_links(aligned.links(), arguments.out, options)
        if arguments.candidates:
            write_candidates(aligned.candidates, problem.source, problem.target, arguments.candidates)

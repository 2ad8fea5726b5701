"""`kgalign study`: run one of the papers' studies."""

import argparse
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from alignment_app.cli.inputs import retrieval_settings
from alignment_app.cli.terminal import Commands, TerminalProgress
from alignment_app.cli.trials import (
    add_benchmark_flags,
    add_selector_flags,
    positive,
    read_benchmark,
    read_proposals,
    show,
)
from alignment_app.folders import cache_folder
from reasoning.errors import KgalignError
from reasoning.evaluation.tables import Row
from reasoning.settings import Method
lazy from reasoning.llm import connect, is_server
lazy from reasoning.pipeline import describing, retrieve
lazy from reasoning.retrieval.selector import Workspace
lazy from reasoning.studies import scaling, voting

STUDIES = {
    "stages": "LLM-Align without its attribute stage, without its relation stage, and with names only",
    "rounds": "LLM-Align with 1, 3, 5 and 7 rounds of voting",
    "order": "candidates shown by similarity, at random, and reversed",
    "count": "10 to 50 candidates",
    "models": "LLM-Align with each --llm",
    "difficulty": "cases that the selector got right, against those that it got wrong",
    "channels": "ScaleEA without each of its channels, and with each alone",
    "growth": "time against the size of the graphs",
}


def register(commands: Commands) -> None:
    parser = commands.add_parser("study", help="run one of the papers' studies on graphs with reference links")
    parser.usage = "%(prog)s STUDY SOURCE TARGET REFERENCE [options]"
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.description = "studies:\n" + "\n".join(f"  {name:12}{what}" for name, what in STUDIES.items())
    add = parser.add_argument
    add("study", choices=list(STUDIES), metavar="STUDY")
    for name in ("source", "target", "reference"):
        add(name, type=Path, metavar=name.upper())
    add("--llm", action="append", metavar="MODEL|URL", help="the voter; repeat it to compare (default: a small model)")
    add("--llm-model", action="append", metavar="NAME", help="which of a server's models; repeat it to compare")
    add("--cases", type=positive, default=300, metavar="N", help="sampled for each row (default: %(default)s)")
    add("--repeats", type=positive, default=1, metavar="N", help="samples to average over (default: %(default)s)")
    add("--largest", type=positive, metavar="N", help="growth: source entities in the last sample (default: all)")
    add_benchmark_flags(parser)
    add_selector_flags(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    with TerminalProgress() as progress:
        study = _scaling_rows if arguments.study in ("channels", "growth") else _voting_rows
        rows = list(study(arguments, Workspace(progress, cache_folder())))
    show(rows, arguments)


def _scaling_rows(arguments: argparse.Namespace, workspace: Workspace) -> Iterator[Row]:
    arguments.method = arguments.method or Method.SCALEEA
    if arguments.candidates_from or arguments.method == Method.FILE:
        raise KgalignError(f"the study {arguments.study} runs a selector, so it cannot take candidates from a file")
    if arguments.study == "channels" and arguments.method != Method.SCALEEA:
        raise KgalignError("the study channels is about ScaleEA; leave --method out")
    settings, benchmark = retrieval_settings(arguments), read_benchmark(arguments, workspace.progress)
    if arguments.study == "channels":
        return scaling.channels(benchmark, settings, workspace)
    return scaling.growth(benchmark, settings, workspace, arguments.largest)


def _voting_rows(arguments: argparse.Namespace, workspace: Workspace) -> Iterator[Row]:
    if "none" in (arguments.llm or ()):
        raise KgalignError(f"the study {arguments.study} is about voting, so it needs a model")
    key = os.environ.get("KGALIGN_LLM_KEY", "")
    if key and len({llm for llm in arguments.llm or () if is_server(llm)}) > 1:
        raise KgalignError("KGALIGN_LLM_KEY would be sent to several servers; unset it, or study one server at a time")
    deepest = voting.COUNTS[-1 if arguments.study == "count" else 0]
    settings = replace(retrieval_settings(arguments), candidate_count=deepest)
    benchmark = read_benchmark(arguments, workspace.progress)
    voters = [
        connect(llm, model, key, progress=workspace.progress)
        for llm in arguments.llm or [""]
        for model in (arguments.llm_model if is_server(llm) and arguments.llm_model else [""])
    ]
    retrieval = retrieve(benchmark.problem, settings, describing(workspace, voters[0]), read_proposals(arguments))
    sample = voting.Sample(benchmark, retrieval, workspace, arguments.cases, arguments.repeats, settings.random_seed)
    while voters:
        voter = voters.pop(0)  # so that one model's weights are let go before the next are loaded
        yield from ({"model": voter.name, **row} for row in voting.STUDIES[arguments.study](sample, voter))

"""From parsed flags to a problem and its settings."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from alignment_app.cli.read_flags import read_options
from alignment_app.cli.terminal import warn
from reasoning.errors import InputError, KgalignError
from reasoning.progress import Progress
from reasoning.settings import Cardinality, Method, RetrievalSettings
lazy from reasoning.formats.graphs import Reading, read_graph, read_pair
lazy from reasoning.formats.links.reading import read_links
lazy from reasoning.formats.links.resolving import resolve_links
lazy from reasoning.graph import Graph
lazy from reasoning.links import Link
lazy from reasoning.pipeline import class_ids
lazy from reasoning.problem import Known, Problem

SIDES = ("source", "target")


def given(arguments: argparse.Namespace, settings: Any, prefix: str = "") -> dict[str, Any]:
    """The flags that were given for this dataclass's fields."""
    values = {field.name: getattr(arguments, prefix + field.name, None) for field in fields(settings)}
    return {name: value for name, value in values.items() if value is not None}


def retrieval_settings(arguments: argparse.Namespace) -> RetrievalSettings:
    method = arguments.method or (Method.FILE if arguments.candidates_from else Method.DEFAULT)
    if (method == Method.FILE) != bool(arguments.candidates_from):
        raise KgalignError("--method file and --candidates-from FILE go together")
    return RetrievalSettings.from_json(given(arguments, RetrievalSettings) | {"method": method})


def read_problem(arguments: argparse.Namespace, progress: Progress) -> Problem:
    source, target, seeds = _read_graphs(arguments, progress)
    if arguments.seeds:
        seeds = read_links(arguments.seeds, warn=warn)
    known = Known()
    if seeds or arguments.seeds:
        resolved = resolve_links(seeds, source, target, str(arguments.seeds or arguments.source))
        known = resolved.known
        for warning in resolved.warnings:
            warn(warning)
    return Problem(
        source, target, known, Cardinality(arguments.cardinality), class_ids(arguments.types, source, target)
    )


def _read_graphs(arguments: argparse.Namespace, progress: Progress) -> tuple[Graph, Graph, list[Link]]:
    """An archive that holds a pair, named as both source and target, brings its seeds too."""
    paths, options = (arguments.source, arguments.target), [read_options(arguments, side) for side in SIDES]
    whole = paths[0] == paths[1] and not any(side.member for side in options)
    if pair := read_pair(paths[0], options[0], progress=progress) if whole else None:
        return _usable(paths[0], pair.source), _usable(paths[1], pair.target), pair.seeds
    source, target = (_usable(p, read_graph(p, o, progress=progress)) for p, o in zip(paths, options, strict=True))
    return source, target, []


def _usable(path: Path, reading: Reading) -> Graph:
    if reading.graph.blank.all():
        raise InputError(str(path), "it holds no entity that could be linked")
    for warning in reading.warnings:
        warn(f"{path}: {warning}")
    return reading.graph

"""From parsed flags to a problem and its settings."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alignment_app.cli.read_flags import read_options
from alignment_app.cli.terminal import warn
from reasoning.errors import InputError, KgalignError
from reasoning.progress import Progress
from reasoning.settings import Cardinality, Method, RetrievalSettings

if TYPE_CHECKING:
    from reasoning.graph import Graph
    from reasoning.problem import Problem


def given(arguments: argparse.Namespace, settings: Any, prefix: str = "") -> dict[str, Any]:
    """The flags that were given for this dataclass's fields."""
    values = {field.name: getattr(arguments, prefix + field.name, None) for field in fields(settings)}
    return {name: value for name, value in values.items() if value is not None}


def retrieval_settings(arguments: argparse.Namespace) -> RetrievalSettings:
    method = arguments.method or (Method.FILE if arguments.candidates_from else Method.DEFAULT)
    if (method == Method.FILE) != bool(arguments.candidates_from):
        raise KgalignError("--method file and --candidates-from FILE go together")
    return RetrievalSettings.from_json(given(arguments, RetrievalSettings) | {"method": method})


def read_problem(arguments: argparse.Namespace, progress: Progress) -> "Problem":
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
    if reading.graph.blank.all():
        raise InputError(str(path), "it holds no entity that could be linked")
    for warning in reading.warnings:
        warn(f"{path}: {warning}")
    return reading.graph

"""`kgalign inspect`: what is read from a file."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from alignment_app.cli.read_flags import add_read_flags, read_options
from alignment_app.cli.terminal import Commands
lazy from reasoning.formats.graphs import Pair, Reading, read_graph, read_pair
lazy from reasoning.formats.summary import summarise

LISTED = 8


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "inspect", help="show what is read from a file", description="Show what is read from a file."
    )
    parser.add_argument("file", metavar="FILE", type=Path, help="a graph, a table, or an archive of two graphs")
    parser.add_argument("--json", action="store_true", help="print one JSON object, which lists every entity")
    add_read_flags(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    options = read_options(arguments)
    if not options.member and (pair := read_pair(arguments.file, options)):
        print(json.dumps(_pair_as_json(pair)) if arguments.json else "\n".join(_pair_as_lines(pair)))
    else:
        reading = read_graph(arguments.file, options)
        print(json.dumps(_as_json(reading)) if arguments.json else "\n".join(_as_lines(reading)))


def _as_json(reading: Reading) -> dict[str, Any]:
    graph, summary = reading.graph, summarise(reading)
    entities = zip(graph.ids, graph.names, graph.blank.tolist(), strict=True)
    return {
        "entities": [{"id": id_, "name": name} for id_, name, blank in entities if not blank],
        "blank_nodes": summary.blank,
        "relation_triples": len(graph.relations),
        "attribute_triples": len(graph.attributes),
        "type_triples": len(graph.types),
        "types": {use.id: use.uses for use in summary.types},
        "languages": dict(summary.languages),
        "name_properties": [use.id for use in summary.naming],
        "read_as": asdict(reading.used),
        "warnings": reading.warnings,
    }


def _pair_as_json(pair: Pair) -> dict[str, Any]:
    links = {"seeds": len(pair.seeds), "reference_links": len(pair.reference)}
    return _as_json(pair.source) | {"target": _as_json(pair.target)} | links


def _as_lines(reading: Reading) -> Iterator[str]:
    graph, summary = reading.graph, summarise(reading)
    used = ", ".join(f"{name.replace('_', ' ')} {value!r}" for name, value in asdict(reading.used).items() if value)
    facts = {
        "read as": used,
        "entities": f"{len(graph):,} ({summary.named:,} with a name, {summary.blank:,} blank nodes)",
        "relation triples": f"{len(graph.relations):,}",
        "attribute triples": f"{len(graph.attributes):,}",
        "names from": ", ".join(use.id for use in summary.naming),
        "types": ", ".join(f"{use.id} ({use.uses:,})" for use in summary.types[:LISTED]),
        "languages": ", ".join(f"{tag} ({uses:,})" for tag, uses in summary.languages[:LISTED]),
    }
    yield from (_printable(f"{label:19}{fact}") for label, fact in facts.items() if fact)
    yield ""
    yield from (_printable(f"  {sample.id}  {sample.name or '(no name)'}") for sample in summary.samples)
    yield from (_printable(f"warning: {warning}") for warning in reading.warnings)


def _pair_as_lines(pair: Pair) -> Iterator[str]:
    for side, reading in (("Source", pair.source), ("Target", pair.target)):
        yield from (side, *_as_lines(reading), "")
    yield f"{len(pair.seeds):,} seeds, {len(pair.reference):,} reference links"


def _printable(line: str) -> str:
    """A file's control characters must not drive the terminal."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in line)

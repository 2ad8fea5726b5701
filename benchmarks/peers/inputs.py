"""A data set in the form that the peers read. This work is not charged to their time."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.sets import DataSet, read_pairs
from reasoning.formats.files import InputFile
from reasoning.formats.graphs import read_graph
from reasoning.graph import Graph, Value

LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
Triple = tuple[str, str, str]


def prepare(data: DataSet, folder: Path) -> None:
    for side, path in ("source", data.source), ("target", data.target):
        if data.is_table:
            _write_table(path, folder / f"{side}.csv")
        else:
            graph = read_graph(path).graph
            _write(folder / f"{side}.relations", _relations(graph, side))
            _write(folder / f"{side}.attributes", _attributes(graph, side))
    if data.seeded:
        _write(folder / "seeds", ((f"<{source}>", f"<{target}>") for source, target in read_pairs(data.seeds)))


def _write_table(path: Path, copy: Path) -> None:
    """The same cells in UTF-8, with the columns of ids and of names called `id` and `name`."""
    used = read_graph(path).used
    header, *rows = csv.reader(io.StringIO(InputFile(path).text(), newline=""))
    renamed = {used.id_column: "id", used.name_column: "name"}
    with copy.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[renamed.get(column, column) for column in header], *rows])


def _write(path: Path, rows: Iterable[tuple[str, ...]]) -> None:
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")


def _nodes(graph: Graph, side: str) -> list[str]:
    return [f"_:{side}{number}" if graph.blank[number] else f"<{id_}>" for number, id_ in enumerate(graph.ids)]


def _relations(graph: Graph, side: str) -> Iterator[Triple]:
    nodes = _nodes(graph, side)
    for subject, predicate, neighbour in graph.relations.tolist():
        yield nodes[subject], f"<{graph.predicates[predicate].id}>", nodes[neighbour]
    for entity, class_ in graph.types.tolist():
        yield nodes[entity], TYPE, f"<{graph.classes[class_].id}>"


def _attributes(graph: Graph, side: str) -> Iterator[Triple]:
    """A name that stands only in the IRI becomes a label, as FLORA's own reader of DBP15K makes it."""
    nodes = _nodes(graph, side)
    for subject, predicate, value in graph.attributes.tolist():
        yield nodes[subject], f"<{graph.predicates[predicate].id}>", _literal(graph.values[value])
    labelled = set(graph.attributes[graph.naming[graph.attributes[:, 1]], 0].tolist())
    for entity, name in enumerate(graph.names):
        if name and entity not in labelled:
            yield nodes[entity], LABEL, _literal(Value(name))


def _literal(value: Value) -> str:
    """FLORA ends a literal at the first double quote, and a triple at the end of the line."""
    text = " ".join(value.text.replace('"', "'").split())
    return f'"{text}"' + (f"^^<{value.datatype}>" if value.datatype and not value.language else "")

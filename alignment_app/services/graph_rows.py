"""A graph as the rows and fields that pages read."""

import json
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

from alignment_app.models.bulk import insert_rows
from alignment_app.models.graphs import Entity, Triple
from reasoning.formats.reading import Reading
from reasoning.formats.summary import summarise
from reasoning.graph import Graph, Numbers
from reasoning.text import fold, split_iri

ROWS_A_BATCH = 40_000  # each batch rewrites much of two indexes, so smaller ones cost more the larger the graph
ENTITY_COLUMNS = ("version_id", "number", "identifier", "name", "blank", "classes", "folded", "folded_start")
TRIPLE_COLUMNS = ("version_id", "subject", "predicate", "object", "value", "language", "datatype")

Rows = list[tuple[Any, ...]]


def storable(value: Any) -> Any:
    """PostgreSQL takes no NUL, in text or in JSON. The snapshot keeps it."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")
    if isinstance(value, dict):
        return {key: storable(inner) for key, inner in value.items()}
    return [storable(inner) for inner in value] if isinstance(value, list | tuple) else value


def version_fields(reading: Reading) -> dict[str, Any]:
    graph = reading.graph
    fields: dict[str, Any] = storable(
        {
            "warnings": reading.warnings,
            "summary": asdict(summarise(reading)),
            "predicates": [
                (*term, naming) for term, naming in zip(graph.predicates, graph.naming.tolist(), strict=True)
            ],
            "classes": graph.classes,
            "absolute_ids": graph.absolute_ids,
            "entity_count": len(graph),
            "relation_count": len(graph.relations),
            "attribute_count": len(graph.attributes),
        }
    )
    return fields


def row_count(graph: Graph) -> int:
    return len(graph) + len(graph.attributes) + len(graph.relations)


def inserts(version_id: int, graph: Graph, done: int = 0) -> Iterator[tuple[int, Callable[[], None]]]:
    """Each batch after the first `done` rows: the count that it reaches, and the call that inserts it.

    The rows are made before the call, so that the database is not locked meanwhile.
    """
    before = 0
    for model, columns, count, rows in (
        (Entity, ENTITY_COLUMNS, len(graph), _entities),
        (Triple, TRIPLE_COLUMNS, len(graph.attributes), _attributes),
        (Triple, TRIPLE_COLUMNS, len(graph.relations), _relations),
    ):
        for first in range(max(done - before, 0), count, ROWS_A_BATCH):
            batch = range(first, min(first + ROWS_A_BATCH, count))
            yield before + batch.stop, partial(insert_rows, model, columns, rows(version_id, graph, batch))
        before += count


def _entities(version_id: int, graph: Graph, batch: range) -> Rows:
    classes: dict[int, list[int]] = {}
    for entity, class_ in _about(graph.types, batch).tolist():
        classes.setdefault(entity, []).append(class_)
    aliases: dict[int, list[str]] = {}
    attributes = _about(graph.attributes, batch)
    for entity, _, value in attributes[graph.naming[attributes[:, 1]]].tolist():
        if graph.values[value].text != graph.names[entity]:
            aliases.setdefault(entity, []).append(graph.values[value].text)
    return [_entity(version_id, graph, number, classes.get(number), aliases.get(number, [])) for number in batch]


def _about(rows: Numbers, batch: range) -> Numbers:
    # `np.searchsorted` would copy the whole column for each batch.
    first, last = (bisect_left(rows[:, 0], bound) for bound in (batch.start, batch.stop))
    return rows[first:last]


def _entity(
    version_id: int, graph: Graph, number: int, classes: list[int] | None, aliases: list[str]
) -> tuple[Any, ...]:
    id_, name, blank = graph.ids[number], storable(graph.names[number] or ""), bool(graph.blank[number])
    lines = [fold(name), *map(fold, aliases), fold(split_iri(id_)[1] if "://" in id_ else id_)]
    folded = "\n".join(dict.fromkeys(lines))
    return (
        version_id,
        number,
        id_,
        name,
        blank,
        json.dumps(classes) if classes else "[]",
        folded,
        lines[0][: Entity.FOLDED_START],
    )


def _attributes(version_id: int, graph: Graph, batch: range) -> Rows:
    rows = graph.attributes[batch.start : batch.stop].tolist()
    return [
        (version_id, subject, predicate, None, *map(storable, graph.values[value]))
        for subject, predicate, value in rows
    ]


def _relations(version_id: int, graph: Graph, batch: range) -> Rows:
    return [(version_id, *row, "", "", "") for row in graph.relations[batch.start : batch.stop].tolist()]

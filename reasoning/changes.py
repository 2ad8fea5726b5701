"""What changed between two versions of a graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reasoning.graph import Graph, Numbers


@dataclass(frozen=True)
class Changes:
    """Entities by their ids, in order. Blank nodes are not listed: a change in one is a change in its owner."""

    added: list[str]
    removed: list[str]
    changed: list[str]
    unchanged: int


def compare(old: Graph, new: Graph) -> Changes:
    """An entity has changed if its name, types, values or outgoing relations have. What points at it does not count."""
    entity, predicate = _moved(old.ids, new.ids), _moved(*([term.id for term in g.predicates] for g in (old, new)))
    class_ = _moved(*([term.id for term in graph.classes] for graph in (old, new)))
    differing = {
        *_differing(old.attributes, new.attributes, entity, predicate, _moved(old.values, new.values)),
        *_differing(old.relations, new.relations, entity, predicate, entity),
        *_differing(old.types, new.types, entity, class_),
    }
    before, after = _names(old), _names(new)
    kept = [id_ for id_ in after if id_ in before]
    changed = [id_ for id_ in kept if before[id_] != after[id_] or new.numbers[id_] in differing]
    added, removed = [id_ for id_ in after if id_ not in before], [id_ for id_ in before if id_ not in after]
    return Changes(added, removed, changed, len(kept) - len(changed))


def _names(graph: Graph) -> dict[str, str | None]:
    return {
        id_: name for id_, name, blank in zip(graph.ids, graph.names, graph.blank.tolist(), strict=True) if not blank
    }


def _moved(old: Sequence[Any], new: Sequence[Any]) -> Numbers:
    """Each old thing's new number. Those that are gone are numbered after the others."""
    numbers = {key: number for number, key in enumerate(new)}
    return np.array([numbers.setdefault(key, len(numbers)) for key in old], np.int32)


def _differing(old: Numbers, new: Numbers, *moved: Numbers) -> list[int]:
    """The subjects of the rows that only one version has."""
    rows = np.concatenate([np.stack([place[old[:, column]] for column, place in enumerate(moved)], axis=1), new])
    rows = rows[np.lexsort(rows.T)]
    twin = np.zeros(len(rows) + 1, bool)
    twin[1:-1] = (rows[1:] == rows[:-1]).all(axis=1)
    subjects: list[int] = np.unique(rows[~(twin[1:] | twin[:-1]), 0]).tolist()
    return subjects

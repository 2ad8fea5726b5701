"""What changed between two versions of a graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reasoning.graph import Graph, Mask, Numbers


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
    count = len(new) + len(old)  # room for the entities that are gone
    was, is_now, differs = np.zeros((3, count), bool)
    was[entity], is_now[: len(new)] = ~old.blank, ~new.blank
    differs[_differing(old.attributes, new.attributes, entity, predicate, _moved(old.values, new.values))] = True
    differs[_differing(old.relations, new.relations, entity, predicate, entity)] = True
    differs[_differing(old.types, new.types, entity, class_)] = True
    kept = was & is_now
    stayed = np.flatnonzero(kept[entity])
    differs[entity[stayed]] |= np.array(old.names, object)[stayed] != np.array(new.names, object)[entity[stayed]]
    added, changed = _ids(new, is_now & ~was), _ids(new, kept & differs)
    return Changes(added, _ids(old, ~old.blank & ~kept[entity]), changed, len(stayed) - len(changed))


def _ids(graph: Graph, chosen: Mask) -> list[str]:
    return [graph.ids[number] for number in np.flatnonzero(chosen).tolist()]


def _moved(old: Sequence[Any], new: Sequence[Any]) -> Numbers:
    """Each old thing's new number. Those that are gone are numbered after the others."""
    numbers = {key: number for number, key in enumerate(new)}
    return np.array([numbers.setdefault(key, len(numbers)) for key in old], np.int32)


def _differing(old: Numbers, new: Numbers, *moved: Numbers) -> Numbers:
    """The subjects of the rows that only one version has."""
    rows = np.concatenate([np.stack([place[old[:, column]] for column, place in enumerate(moved)], axis=1), new])
    # Big-endian rows sort as their bytes do, and a stable sort has little more to do than merge the two halves.
    rows = rows[np.argsort(rows.astype(">u4").view(f"S{4 * len(moved)}").ravel(), kind="stable")]
    twin = np.zeros(len(rows) + 1, bool)
    twin[1:-1] = (rows[1:] == rows[:-1]).all(axis=1)
    return np.asarray(rows[~(twin[1:] | twin[:-1]), 0], np.int32)

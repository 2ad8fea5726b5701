"""A graph as the engine sees it: in the order that `numbering` gives it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reasoning.graph import Graph, Mask
from reasoning.retrieval.default.arrays import Array, distinct, pair_keys, places, ranks, split_keys, starts_of
from reasoning.retrieval.default.bags import Sparse, matrix
from reasoning.retrieval.default.literals import is_missing
from reasoning.text import unescaped

NAMES_AN_ENTITY = 6
LONGEST_NAME = 300
BLANK_DEPTH = 4
MOST_OWNERS = 8  # a blank node with more is a shared thing, not a part of its owners


@dataclass(frozen=True, eq=False)
class Side:
    graph: Graph
    order: Array  # the graph's number for each of ours
    number: Array  # ours for each of the graph's
    linkable: Mask
    names: list[str]  # each entity's name and then its aliases
    name_owners: Array
    edges: Array  # rows of (entity, role, neighbour): role 2p for a subject of predicate p, 2p + 1 for an object
    facts: Array  # rows of (entity, predicate, value), with the values behind its blank nodes

    def __len__(self) -> int:
        return len(self.order)

    @cached_property
    def name_starts(self) -> Array:
        return starts_of(self.name_owners, len(self))

    @cached_property
    def named(self) -> Mask:
        return np.diff(self.name_starts) > 0

    @cached_property
    def degree(self) -> Array:
        return np.bincount(self.edges[:, 0], minlength=len(self))

    @property
    def role_count(self) -> int:
        return 2 * len(self.graph.predicates) + 2

    def adjacency(self) -> Sparse:
        return matrix(self.edges[:, 0], self.edges[:, 2], (len(self), len(self)))


def side_of(graph: Graph, linkable: Mask, order: Array) -> Side:
    number = np.empty_like(order)
    number[order] = np.arange(len(order))
    names, owners = _names(graph, order, number)
    return Side(graph, order, number, linkable[order], names, owners, _edges(graph, number), _facts(graph, number))


def _names(graph: Graph, order: Array, number: Array) -> tuple[list[str], Array]:
    names = [graph.names[entity] or "" for entity in order.tolist()]
    owners = [entity for entity, name in enumerate(names) if name.strip()]
    texts = [names[entity] for entity in owners]
    naming = graph.attributes[graph.naming[graph.attributes[:, 1]]]
    aliased, values = split_keys(distinct(pair_keys(number[naming[:, 0]], naming[:, 2])))
    for entity, value in zip(aliased.tolist(), values.tolist(), strict=True):
        alias = graph.values[value].text
        if alias != names[entity] and alias.strip():
            owners.append(entity)
            texts.append(alias)
    owner = np.array(owners, np.int32)
    rows = np.argsort(owner, kind="stable")
    rows = rows[places(owner[rows]) < NAMES_AN_ENTITY]
    return [unescaped(texts[row][:LONGEST_NAME]) for row in rows.tolist()], owner[rows]


def _edges(graph: Graph, number: Array) -> Array:
    subjects, predicates, objects = graph.relations[graph.relations[:, 0] != graph.relations[:, 2]].T
    entity, neighbour = number[np.r_[subjects, objects]], number[np.r_[objects, subjects]]
    role = np.r_[2 * predicates, 2 * predicates + 1]
    rows = np.lexsort((role, pair_keys(entity, neighbour)))
    return np.column_stack([entity, role, neighbour]).astype(np.int32)[rows]


def _facts(graph: Graph, number: Array) -> Array:
    has_text = np.fromiter((not is_missing(value.text) for value in graph.values), bool, len(graph.values))
    facts = graph.attributes[has_text[graph.attributes[:, 2]]]
    owners, rows = facts[:, 0], np.arange(len(facts))
    if graph.blank.any():
        owned = (_ownership(graph) @ matrix(owners, rows, (len(graph), len(facts)))).tocoo()
        owners, rows = np.r_[owners, owned.row], np.r_[rows, owned.col]
    facts = np.column_stack([number[owners], facts[rows, 1:]]).astype(np.int32)
    facts = facts[~graph.blank[owners]]
    return np.asarray(facts[np.lexsort((facts[:, 2], pair_keys(facts[:, 0], facts[:, 1])))])


def _ownership(graph: Graph) -> Sparse:
    """Which blank nodes lie behind each entity."""
    subjects, _, objects = graph.relations.T
    is_part = graph.blank & (np.bincount(objects, minlength=len(graph)) <= MOST_OWNERS)
    step = matrix(subjects[is_part[objects]], objects[is_part[objects]], (len(graph), len(graph)))
    reach = step
    for _ in range(BLANK_DEPTH - 1):
        reach = step + reach @ step
    return reach


def strongest_edges(side: Side, most: int) -> Array:
    """A hub's rarest neighbours say enough about it, and all of them would cost too much."""
    crowded = np.flatnonzero(side.degree[side.edges[:, 0]] > most)
    keep = np.ones(len(side.edges), bool)
    keep[crowded] = ranks(side.edges[crowded, 0], -np.log(side.degree[side.edges[crowded, 2]])) < most
    return np.asarray(side.edges[keep])

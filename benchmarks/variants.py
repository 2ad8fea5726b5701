"""Altered copies of a graph, for checks that need no new data."""

from dataclasses import replace

import numpy as np

from reasoning.graph import Graph, Numbers


def without_entities(graph: Graph, gone: Numbers) -> Graph:
    """The graph without these entities and their triples."""
    return _renumbered(graph, np.setdiff1d(np.arange(len(graph), dtype=np.int32), gone))[0]


def with_new_ids(graph: Graph, prefix: str, random_seed: int) -> tuple[Graph, Numbers]:
    """The same graph under opaque ids in a random order, and each old entity's new number."""
    order = np.random.default_rng(random_seed).permutation(len(graph)).astype(np.int32)
    renamed, number = _renumbered(graph, order)
    return replace(renamed, ids=[f"{prefix}{place:09}" for place in range(len(graph))]), number


def _renumbered(graph: Graph, kept: Numbers) -> tuple[Graph, Numbers]:
    number = np.full(len(graph), -1, np.int32)
    number[kept] = np.arange(len(kept))

    def moved(rows: Numbers, entity_columns: list[int]) -> Numbers:
        rows = rows.copy()
        rows[:, entity_columns] = number[rows[:, entity_columns]]
        return np.unique(rows[(rows >= 0).all(1)], axis=0)

    changed = replace(
        graph,
        ids=[graph.ids[entity] for entity in kept],
        names=[graph.names[entity] for entity in kept],
        blank=graph.blank[kept],
        relations=moved(graph.relations, [0, 2]),
        attributes=moved(graph.attributes, [0]),
        types=moved(graph.types, [0]),
    )
    return changed, number

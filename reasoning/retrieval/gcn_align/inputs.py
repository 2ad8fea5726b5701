"""What GCN-Align's networks read: weighted edges, and which attributes each entity has."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from reasoning.graph import Graph, Numbers
from reasoning.problem import Problem
from reasoning.retrieval.learning.ranking import pair_keys

LIGHTEST_EDGE = 0.3
MOST_ATTRIBUTES = 2000


@dataclass(frozen=True, eq=False)
class View:
    """What one of the two networks reads. The target's entities are numbered after the source's."""

    name: str
    inputs: sparse.csr_array  # an entity a row; the first layer's weights have a row for each column
    width: int
    share: float  # of the distance between two entities


def edge_weights(graph: Graph) -> sparse.csr_array:
    """Entry (a, b) is how much a hears of b: a relation's functionality along its arrow, its inverse against."""
    subject, predicate, object_ = graph.relations[graph.relations[:, 0] != graph.relations[:, 2]].T
    uses = np.bincount(predicate)

    def weight(ends: Numbers) -> Any:
        distinct = np.bincount(np.unique(pair_keys(predicate, ends)) >> 32)
        return np.maximum(distinct[predicate] / uses[predicate], LIGHTEST_EDGE)

    places = np.concatenate([object_, subject]), np.concatenate([subject, object_])
    return sparse.csr_array((np.concatenate([weight(subject), weight(object_)]), places), shape=(len(graph),) * 2)


def adjacency(graph: Graph) -> sparse.csr_array:
    """With a loop at each entity, and scaled on both sides by the root of the degree."""
    edges = edge_weights(graph) + sparse.eye_array(len(graph))
    scale = sparse.diags_array(edges.sum(axis=1) ** -0.5)
    return sparse.csr_array(scale @ edges @ scale, dtype=np.float32)


def views(problem: Problem) -> list[View]:
    entities = len(problem.source) + len(problem.target)
    structure = View("structure", sparse.eye_array(entities, dtype=np.float32, format="csr"), 200, 0.9)
    source, target = _attribute_names(problem.source, 0), _attribute_names(problem.target, len(problem.source))
    if not source or not target:
        return [structure]
    columns = {
        id_: n for n, (id_, _) in enumerate(Counter(id_ for _, id_ in source + target).most_common(MOST_ATTRIBUTES))
    }
    places = np.array([(entity, columns[id_]) for entity, id_ in source + target if id_ in columns], np.int32).T
    has = sparse.csr_array((np.ones(places.shape[1], np.float32), tuple(places)), shape=(entities, len(columns)))
    return [structure, View("attributes", has, 100, 0.1)]


def _attribute_names(graph: Graph, offset: int) -> list[tuple[int, str]]:
    rows = np.unique(graph.attributes[~graph.naming[graph.attributes[:, 1]], :2], axis=0)
    return [(entity + offset, graph.predicates[predicate].id) for entity, predicate in rows.tolist()]

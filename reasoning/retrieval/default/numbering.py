"""An order of each graph's entities that depends on content alone, so that no id can break a tie.

Samples and rounding follow the order, and the rounds magnify any difference. So entities that look alike are told
apart too, by what is known of them, until those that are left can trade places without changing anything.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components

from reasoning.colours import mixed, refined
from reasoning.graph import Graph, Mask
from reasoning.problem import Problem
from reasoning.retrieval.default.arrays import Array, distinct, places
from reasoning.retrieval.default.bags import matrix
from reasoning.retrieval.default.tokens import checksum

MOST_STEPS = 40  # bounds the work on long chains of nameless entities


def signatures(graph: Graph, random_seed: int) -> Array:
    """A hash of each entity's name, values and surroundings."""
    value_codes = np.fromiter((checksum(value.text) for value in graph.values), np.uint64, len(graph.values))
    codes = np.fromiter((checksum(name or "") for name in graph.names), np.uint64, len(graph))
    codes = mixed(codes + np.uint64(checksum(str(random_seed))))
    np.add.at(codes, graph.attributes[:, 0], mixed(value_codes[graph.attributes[:, 2]]))
    subjects, predicates, objects = graph.relations.T
    uses = np.bincount(predicates).astype(np.uint64)[predicates]
    for _ in range(4):
        codes = refined(codes, subjects, uses, objects)
    return codes


def orders(problem: Problem, mine: Array, theirs: Array) -> list[Array]:
    """The source's entities and the target's, each sorted by its signatures and then by what else sets them apart."""
    codes = np.r_[_details(problem.source, mine), mixed(_details(problem.target, theirs))]
    codes[problem.known.unmatched] += np.uint64(1)
    edges = [
        problem.source.relations + np.array([0, 2, 0]),
        problem.target.relations + np.array([len(mine), 2, len(mine)]),
    ]
    for label, pairs in enumerate((problem.known.confirmed, problem.known.rejected)):
        edges.append(np.column_stack([pairs[:, 0], np.full(len(pairs), label), pairs[:, 1] + len(mine)]))
    tied = _tied(codes)
    apart = _told_apart(codes, tied, np.vstack([rows[tied[rows[:, 0]] | tied[rows[:, 2]]] for rows in edges]))
    return [
        np.lexsort(keys).astype(np.int32) for keys in zip(np.split(apart, [len(mine)]), (mine, theirs), strict=True)
    ]


def _details(graph: Graph, signature: Array) -> Array:
    codes = mixed(signature + graph.blank)
    np.add.at(codes, graph.types[:, 0], mixed(~graph.types[:, 1].astype(np.uint64)))
    predicates, values = graph.attributes[:, 1:].astype(np.uint64).T
    np.add.at(codes, graph.attributes[:, 0], mixed(mixed(~predicates) + values))
    return codes


def _told_apart(codes: Array, tied: Mask, edges: Array) -> Array:
    """Refine until no tie between neighbours is left. Where refining stalls, single out one of each cluster."""
    for _ in range(MOST_STEPS):
        edges = edges[tied[edges[:, 0]] | tied[edges[:, 2]]]
        before = len(distinct(codes[tied]))
        codes[tied] = refined(codes, edges[:, 0], ~edges[:, 1].astype(np.uint64), edges[:, 2])[tied]
        if len(distinct(codes[tied])) == before:
            inner = edges[tied[edges[:, 0]] & tied[edges[:, 2]] & (edges[:, 0] != edges[:, 2])]
            if not len(inner):
                break
            _single_out(codes, inner)
        tied[np.flatnonzero(tied)] = _tied(codes[tied])
    return codes


def _single_out(codes: Array, inner: Array) -> None:
    _, cluster = connected_components(matrix(inner[:, 0], inner[:, 2], (len(codes), len(codes))), directed=False)
    members = distinct(inner[:, [0, 2]].ravel())
    members = members[np.argsort(codes[members])]
    chosen = members[np.sort(np.unique(cluster[members], return_index=True)[1])]
    alike = np.unique(codes[chosen], return_inverse=True)[1]
    codes[chosen] = mixed(codes[chosen] + places(alike).astype(np.uint64) + np.uint64(1))


def _tied(codes: Array) -> Mask:
    _, which, counts = np.unique(codes, return_inverse=True, return_counts=True)
    return np.asarray(counts[which] > 1)

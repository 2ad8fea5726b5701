"""Whether two entities are the same kind of thing, judged by their classes, predicates and common name words."""

import numpy as np
import scipy.sparse as sp

from reasoning.retrieval.default.arrays import Array, Features, ranks
from reasoning.retrieval.default.bags import Sparse, column_counts, matrix, row_sums, scale_rows
from reasoning.retrieval.default.links import Links
from reasoning.retrieval.default.sides import Side

TRAITS = 300
CLASSES = 200
DIRECTIONS = 32
UNIT = 127
ROWS_A_PASS = 8192
LINKS_TO_LEARN_FROM = 20_000
FEWEST_LINKS = 200


def traits(side: Side, name_words: Sparse) -> Sparse:
    """The commonest traits of a graph's entities. Rarer ones cannot be learned."""
    graph, size = side.graph, len(side)
    parts = [
        matrix(side.edges[:, 0], side.edges[:, 1], (size, side.role_count)),
        matrix(side.facts[:, 0], side.facts[:, 1], (size, len(graph.predicates))),
        matrix(side.number[graph.types[:, 0]], graph.types[:, 1], (size, len(graph.classes))),
        matrix(side.name_owners, np.arange(len(side.names)), (size, len(side.names))) @ name_words,
    ]
    bag = sp.hstack(parts, "csr").sign()
    counts = column_counts(bag)
    least = max(np.sort(counts)[::-1][: TRAITS + 1][-1] if len(counts) > TRAITS else 0, 9)
    bag = bag[:, counts > least]
    return scale_rows(bag, np.maximum(row_sums(bag), 1) ** -0.5)


class Kinds:
    """Canonical correlation over the links finds which traits of one graph go with which of the other."""

    def __init__(self, mine: Sparse, theirs: Sparse) -> None:
        self.traits = mine, theirs
        self._learned_from = 0
        self.vectors = [np.zeros((bag.shape[0], 0), np.int8) for bag in self.traits]

    def learn(self, links: Links) -> None:
        links = links.sure(LINKS_TO_LEARN_FROM)
        if len(links) < max(FEWEST_LINKS, 1.05 * self._learned_from) or not all(bag.shape[1] for bag in self.traits):
            return
        self._learned_from = len(links)
        left, right = self.traits[0][links.source], self.traits[1][links.target]
        means = [np.asarray(bag.mean(0), np.float64).ravel() for bag in (left, right)]
        whiten = [_whitening(bag, mean) for bag, mean in zip((left, right), means, strict=True)]
        cross = (left.T @ right).toarray() / len(links) - np.outer(*means)
        mine, correlation, theirs = np.linalg.svd(whiten[0] @ cross @ whiten[1], full_matrices=False)
        axes = (
            whiten[0] @ (mine * correlation**2)[:, :DIRECTIONS],
            whiten[1] @ (theirs.T * correlation**2)[:, :DIRECTIONS],
        )
        self.vectors = [_project(*parts) for parts in zip(self.traits, means, axes, strict=True)]

    def features(self, sources: Array, targets: Array) -> Features:
        cosine = np.zeros(len(sources), np.float32)
        for start in range(0, len(sources), ROWS_A_PASS):
            part = slice(start, start + ROWS_A_PASS)
            mine, theirs = (
                vectors.take(some[part], 0).astype(np.float32)
                for vectors, some in zip(self.vectors, (sources, targets), strict=True)
            )
            cosine[part] = np.einsum("ij,ij->i", mine, theirs) / UNIT**2
        return {"kinds differ": 1 - cosine if self.vectors[0].shape[1] else cosine}


class Classes:
    """How surprising it is that an entity of one class has a partner of another, going by the links so far."""

    def __init__(self, source: Side, target: Side) -> None:
        self.mine, self.theirs = _main_classes(source), _main_classes(target)
        self.usual = np.bincount(self.theirs, minlength=CLASSES + 1) / len(target)
        self.surprise = np.zeros((CLASSES + 1, CLASSES + 1), np.float32)

    def learn(self, links: Links) -> None:
        counts = np.zeros(self.surprise.shape)
        np.add.at(counts, (self.mine[links.source], self.theirs[links.target]), links.probability)
        counts = np.maximum(counts - 1, 0)  # one may be the very pair that is being judged
        expected = (counts + 0.5 * self.usual) / (counts.sum(1, keepdims=True) + 0.5)
        self.surprise = np.clip(-np.log((expected + 1e-9) / (self.usual + 1e-9)), 0, 6)
        self.surprise[CLASSES] = self.surprise[:, CLASSES] = 0

    def features(self, sources: Array, targets: Array) -> Features:
        return {"classes differ": self.surprise[self.mine[sources], self.theirs[targets]] / 3}


def _main_classes(side: Side) -> Array:
    """Each entity's commonest class among those that not nearly everyone has; `CLASSES` where it has none."""
    entities, classes = side.graph.types.T
    counts = np.bincount(classes)
    counts[counts > 0.95 * len(side)] = 0
    place = np.where(counts > 0, np.minimum(ranks(np.zeros_like(counts), np.log1p(counts)), CLASSES), CLASSES)
    main = np.full(len(side), CLASSES)
    np.minimum.at(main, side.number[entities], place[classes])
    return main


def _whitening(bag: Sparse, mean: Array) -> Array:
    covariance = (bag.T @ bag).toarray() / bag.shape[0] - np.outer(mean, mean)
    variance, axes = np.linalg.eigh(covariance)
    return np.asarray(axes / np.sqrt(np.maximum(variance, 0) + 10 / bag.shape[0]) @ axes.T)


def _project(bag: Sparse, mean: Array, axes: Array) -> Array:
    """Unit vectors, in a byte a number."""
    parts = []
    for start in range(0, bag.shape[0], ROWS_A_PASS):
        vectors = bag[start : start + ROWS_A_PASS] @ axes.astype(np.float32) - (mean @ axes).astype(np.float32)
        # A shared constant makes entities with no telling trait look alike rather than random.
        vectors = np.column_stack([vectors, np.full(len(vectors), 0.5, np.float32)])
        parts.append(np.rint(UNIT * vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.int8))
    return np.concatenate(parts)

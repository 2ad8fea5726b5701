"""Whether two entities are the same kind of thing, judged by their classes, predicates and common name words."""

import numpy as np
import scipy.sparse as sp

from reasoning.retrieval.default.arrays import Array, Features
from reasoning.retrieval.default.bags import Sparse, column_counts, matrix, row_sums, scale_rows
from reasoning.retrieval.default.links import Links
from reasoning.retrieval.default.sides import Side

TRAITS = 300
DIRECTIONS = 32
LINKS_TO_LEARN_FROM = 20_000
FEWEST_LINKS = 50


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
        self.vectors = [np.zeros((bag.shape[0], 0), np.float16) for bag in self.traits]

    def learn(self, links: Links) -> None:
        links = links.sure(LINKS_TO_LEARN_FROM)
        if len(links) < FEWEST_LINKS or not all(bag.shape[1] for bag in self.traits):
            return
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
        for start in range(0, len(sources), 8192):
            part = slice(start, start + 8192)
            cosine[part] = np.einsum("ij,ij->i", self.vectors[0][sources[part]], self.vectors[1][targets[part]])
        return {"kinds differ": 1 - cosine if self.vectors[0].shape[1] else cosine}


def _whitening(bag: Sparse, mean: Array) -> Array:
    covariance = (bag.T @ bag).toarray() / bag.shape[0] - np.outer(mean, mean)
    variance, axes = np.linalg.eigh(covariance)
    return np.asarray(axes / np.sqrt(np.maximum(variance, 0) + 10 / bag.shape[0]) @ axes.T)


def _project(bag: Sparse, mean: Array, axes: Array) -> Array:
    vectors = bag @ axes.astype(np.float32) - (mean @ axes).astype(np.float32)
    # A shared constant makes entities with no telling trait look alike rather than random.
    vectors = np.column_stack([vectors, np.full(len(vectors), 0.5, np.float32)])
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

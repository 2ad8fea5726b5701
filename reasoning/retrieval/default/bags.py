"""Sparse descriptions of both graphs in one space: how much two rows share, and which rows are nearest."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from sparse_dot_topn import sp_matmul_topn

from reasoning.retrieval.default.arrays import Array, ratio

Sparse = Any  # a SciPy CSR matrix of float32

# The work for one row is bounded, so that search time grows linearly. Each step costs more in a larger index.
MOST_POSTINGS, FEWEST_POSTINGS, POSTINGS_IN_ALL = 1500, 300, 80_000_000
ENTRIES_A_PASS = 2_000_000
ROWS_A_PASS = 32_768


def matrix(rows: Array, columns: Array, shape: tuple[int, int], data: Array | None = None) -> Sparse:
    """Repeated entries add up; without `data`, each entry is 1."""
    values = np.ones(len(rows), np.float32) if data is None else data.astype(np.float32)
    result = sp.csr_matrix((values, (rows, columns)), shape)
    if data is None:
        result.data[:] = 1
    return result


def with_data(bag: Sparse, data: Array) -> Sparse:
    return sp.csr_matrix((data.astype(np.float32, copy=False), bag.indices, bag.indptr), bag.shape)


def scale_rows(bag: Sparse, factors: Array) -> Sparse:
    return with_data(bag, bag.data * np.repeat(factors.astype(np.float32), np.diff(bag.indptr)))


def keep_entries(bag: Sparse, keep: Array) -> Sparse:
    starts = np.concatenate([[0], np.cumsum(keep)])[bag.indptr]
    return sp.csr_matrix((bag.data[keep], bag.indices[keep], starts), bag.shape)


def row_sums(bag: Sparse) -> Array:
    return np.asarray(bag @ np.ones(bag.shape[1], np.float32))


def column_counts(bag: Sparse) -> Array:
    return np.bincount(bag.indices, minlength=bag.shape[1])


def rarity(left: Sparse, right: Sparse) -> Array:
    """Each column's inverse document frequency. The added rows keep it meaningful for a handful of entities."""
    rows = left.shape[0] + right.shape[0] + 200
    return np.asarray(np.log(rows / np.maximum(column_counts(left) + column_counts(right), 2)), np.float32)


def shared(left: Sparse, right: Sparse, rows: Array, columns: Array, weights: Array) -> Array:
    """For each pair of rows, the weighted sum of their products; one sum for each column of `weights`."""
    result = np.zeros((len(rows), *weights.shape[1:]), np.float32)
    mine, theirs = np.diff(left.indptr)[rows], np.diff(right.indptr)[columns]
    useful = np.flatnonzero((mine > 0) & (theirs > 0))
    work = np.cumsum(mine[useful] + theirs[useful], dtype=np.int64)
    cuts = np.searchsorted(work, np.arange(ENTRIES_A_PASS, work[-1] if len(work) else 0, ENTRIES_A_PASS))
    for part in np.split(useful, cuts):
        result[part] = left[rows[part]].multiply(right[columns[part]]) @ weights
    return result


class Overlap(NamedTuple):
    """The weight that each pair shares, and that each of its two sides has."""

    shared: Array
    mine: Array
    theirs: Array

    @property
    def cosine(self) -> Array:
        return np.minimum(ratio(self.shared, np.sqrt(self.mine * self.theirs)), 1)

    @property
    def coverage(self) -> Array:
        """How much of the poorer side the other has."""
        return np.minimum(ratio(self.shared, np.minimum(self.mine, self.theirs)), 1)

    @property
    def conflict(self) -> Array:
        """The weight that each side has and the other lacks, whichever is less."""
        return np.asarray(np.maximum(np.minimum(self.mine, self.theirs) - self.shared, 0))

    @property
    def surplus(self) -> Array:
        return np.asarray(np.maximum(np.maximum(self.mine, self.theirs) - self.shared, 0))

    @property
    def present(self) -> Array:
        return np.asarray((self.mine > 0) & (self.theirs > 0))


@dataclass(frozen=True, eq=False)
class Bags:
    """A row for each source and each target, over the same weighted columns."""

    left: Sparse
    right: Sparse
    weights: Array

    @classmethod
    def by_rarity(cls, left: Sparse, right: Sparse, power: float = 1) -> Self:
        left.sort_indices()
        right.sort_indices()
        return cls(left, right, rarity(left, right) ** np.float32(power))

    @cached_property
    def sizes(self) -> tuple[Array, Array]:
        left, right = (with_data(bag, bag.data**2) @ self.weights for bag in (self.left, self.right))
        return left, right

    def overlap(self, rows: Array, columns: Array) -> Overlap:
        both = shared(self.left, self.right, rows, columns, self.weights)
        return Overlap(both, self.sizes[0][rows], self.sizes[1][columns])

    def nearest(self, rows: Array, columns: Array, top: int, backwards: int = 0) -> tuple[Array, Array]:
        """Among the given rows of each side: each left row's nearest, and each right row's if `backwards`."""
        mine, theirs, _ = self.search(rows, columns, top)
        if not backwards:
            return mine, theirs
        more_theirs, more_mine, _ = self.mirrored().search(columns, rows, backwards)
        return np.concatenate([mine, more_mine]), np.concatenate([theirs, more_theirs])

    def mirrored(self) -> Bags:
        mirror = Bags(self.right, self.left, self.weights)
        vars(mirror)["sizes"] = self.sizes[::-1]
        return mirror

    def search(self, rows: Array, columns: Array, top: int) -> tuple[Array, Array, Array]:
        """Pairs and their cosines, counted over each left row's rarest columns alone."""
        rows, columns = _filled(self.left, rows), _filled(self.right, columns)
        found = [(rows[:0], columns[:0], np.empty(0, np.float32))]
        if len(rows) and len(columns):
            postings = scale_rows(self.right[columns], ratio(np.ones(1), np.sqrt(self.sizes[1][columns]))).T.tocsr()
            lengths = np.diff(postings.indptr)
            budget = int(np.clip(POSTINGS_IN_ALL // len(rows), FEWEST_POSTINGS, MOST_POSTINGS))
            for start in range(0, len(rows), ROWS_A_PASS):
                some = rows[start : start + ROWS_A_PASS]
                queries = _affordable(self.left[some], lengths, budget)
                queries.data *= self.weights[queries.indices]
                best = sp_matmul_topn(queries, postings, top_n=top, threshold=0.0).tocoo()
                cosine = ratio(best.data, np.sqrt(self.sizes[0][some[best.row]]))
                found.append((some[best.row], columns[best.col], cosine))
        mine, theirs, cosines = map(np.concatenate, zip(*found, strict=True))
        return mine, theirs, cosines


def _filled(bag: Sparse, rows: Array) -> Array:
    return np.asarray(rows[np.diff(bag.indptr)[rows] > 0], np.int32)


def _affordable(queries: Sparse, lengths: Array, budget: int) -> Sparse:
    """Each row's rarest columns, as many as its budget of postings pays for."""
    classes = 32
    cost = lengths[queries.indices]
    size_class = (2 * np.log2(np.clip(cost, 1, 2**15).astype(np.float32))).astype(np.int32)
    cell = np.repeat(np.arange(queries.shape[0]) * classes, np.diff(queries.indptr)) + size_class
    spent = np.bincount(cell, cost, queries.shape[0] * classes).reshape(-1, classes).cumsum(1).ravel()
    # A row of common columns only, such as a frequent name, may overspend on its very rarest.
    affordable = (spent <= budget) | ((np.roll(spent, 1) == 0) & (spent <= 10 * budget))
    return keep_entries(queries, affordable[cell] & (cost > 0))

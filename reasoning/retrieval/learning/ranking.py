"""A method's own lists, before they are made into probabilities."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from reasoning.graph import Floats, Numbers

if TYPE_CHECKING:
    import faiss

SEARCH_CHUNK = 1024
PAIR_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class Ranking:
    """One row a pair, sorted by source and then in the method's order."""

    source: Numbers
    target: Numbers
    features: Floats  # what calibration may weigh; the first column is the method's own closeness
    evidence: Floats  # as in `Candidates`
    channels: tuple[str, ...]

    @property
    def rank(self) -> Numbers:
        return places(self.source) + np.int32(1)

    def take(self, rows: NDArray[Any]) -> Self:
        return replace(
            self,
            source=self.source[rows],
            target=self.target[rows],
            features=self.features[rows],
            evidence=self.evidence[rows],
        )

    def first(self, count: int) -> Self:
        return self.take(self.rank <= count)


class Ranker(Protocol):
    """Lists up to `count` of the given targets for each of the given sources, which are sorted."""

    def __call__(self, sources: Numbers, targets: Numbers, count: int) -> Ranking: ...


def places(groups: Numbers) -> Numbers:
    """Each row's place in its group, from 0. The groups are sorted."""
    return (np.arange(len(groups)) - np.searchsorted(groups, groups)).astype(np.int32)


def pair_keys(source: Numbers, target: Numbers) -> NDArray[np.int64]:
    return source.astype(np.int64) << 32 | target


def paired(
    compare: Callable[[Floats, Floats], Floats], left: Floats, right: Floats, source: Numbers, target: Numbers
) -> Floats:
    """Compares the two vectors of each pair, without holding all of them at once."""
    results = np.empty(len(source), np.float32)
    for start in range(0, len(source), PAIR_CHUNK):
        rows = slice(start, start + PAIR_CHUNK)
        results[rows] = compare(left[source[rows]], right[target[rows]])
    return results


def closeness(cosine: Floats) -> Floats:
    """Spreads out the cosines near 1, where right and wrong pairs part."""
    return np.asarray(-np.log(np.maximum(1 - cosine, 0) + 0.01), np.float32)


def unit(vectors: Floats) -> Floats:
    """Rows of length 1. A row of zeros, which stands for nothing known, stays as it is."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12), np.float32)


def search(
    index: "faiss.Index", queries: Floats, keys: Floats, count: int, report: Callable[[int, int], None]
) -> tuple[Numbers, Numbers, Floats]:
    """Fills an empty index, and gives (query, key, the index's measure) for each query's nearest keys, in order."""
    count = min(count, len(keys))
    measures, found = np.empty((len(queries), count), np.float32), np.empty((len(queries), count), np.int32)
    index.add(keys)
    for start in range(0, len(queries) if count else 0, SEARCH_CHUNK):
        report(start, len(queries))
        chunk = slice(start, start + SEARCH_CHUNK)
        measures[chunk], found[chunk] = index.search(queries[chunk], count)
    return np.arange(len(queries), dtype=np.int32).repeat(count), found.ravel(), measures.ravel()

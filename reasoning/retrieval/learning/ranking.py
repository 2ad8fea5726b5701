"""A method's own lists, before they are made into probabilities."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from reasoning.candidates import places
from reasoning.graph import Floats, Numbers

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

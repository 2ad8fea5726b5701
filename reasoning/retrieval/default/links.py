"""The engine's current beliefs, as the channels that learn from them see them."""

from dataclasses import dataclass

import numpy as np

from reasoning.retrieval.default.arrays import Array, find, pair_keys, split_keys


@dataclass(frozen=True, eq=False)
class Links:
    """Pairs that are at least plausible, sorted by source."""

    source: Array
    target: Array
    probability: Array

    @classmethod
    def of(cls, keys: Array, probability: Array) -> Links:
        order = np.argsort(keys)
        return cls(*split_keys(keys[order]), probability[order])

    def probability_of(self, keys: Array) -> Array:
        position, found = find(self.keys, keys)
        return np.asarray(found * np.r_[self.probability, 0][position])

    def __len__(self) -> int:
        return len(self.source)

    @property
    def keys(self) -> Array:
        return pair_keys(self.source, self.target)

    def sure(self, most: int | None = None, above: float = 0.6) -> Links:
        """Entities are numbered by a hash, so the first links are a random sample."""
        rows = np.flatnonzero(self.probability > above)[:most]
        return Links(self.source[rows], self.target[rows], self.probability[rows])

"""What is known beforehand, in the engine's own numbers, and which pairs it leaves open."""

import numpy as np

from reasoning.graph import Mask
from reasoning.problem import Problem
from reasoning.retrieval.default.arrays import Array, distinct, find, pair_keys, split_keys
from reasoning.retrieval.default.sides import Side
from reasoning.settings import Cardinality


class Answers:
    def __init__(self, problem: Problem, source: Side, target: Side) -> None:
        known, self.sides = problem.known, (source, target)
        self.confirmed, self.rejected = (
            distinct(pair_keys(source.number[pairs[:, 0]], target.number[pairs[:, 1]]))
            for pairs in (known.confirmed, known.rejected)
        )
        self.eligible = [~side.graph.blank[side.order] for side in self.sides]
        self.linked = [np.zeros(len(side), bool) for side in self.sides]
        for linked, entities in zip(self.linked, split_keys(self.confirmed), strict=True):
            linked[entities] = True
        self.link_count = int(self.linked[0].sum())
        self.decided = self.linked[0] & (problem.cardinality != Cardinality.MANY_TO_MANY)
        self.decided[source.number[known.unmatched]] = True
        self.taken = self.linked[1] & (problem.cardinality == Cardinality.ONE_TO_ONE)
        self.narrowed = all((side.linkable != ok).any() for side, ok in zip(self.sides, self.eligible, strict=True))

    def sensible(self, keys: Array) -> Array:
        """Without the pairs of an entity of a chosen class and one of another class."""
        sources, targets = split_keys(keys)
        keep = self.eligible[0][sources] & self.eligible[1][targets]
        if self.narrowed:
            keep &= self.sides[0].linkable[sources] == self.sides[1].linkable[targets]
        return np.asarray(keys[keep])

    def is_confirmed(self, keys: Array) -> Mask:
        return find(self.confirmed, keys)[1]

    def is_rejected(self, keys: Array) -> Mask:
        return find(self.rejected, keys)[1]

    def is_open(self, keys: Array) -> Mask:
        sources, targets = split_keys(keys)
        return np.asarray(
            ~(self.decided[sources] | self.taken[targets] | self.is_confirmed(keys) | self.is_rejected(keys))
        )

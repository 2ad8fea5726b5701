"""How many entities have a partner, and what that does to the odds of every pair."""

from dataclasses import dataclass

import numpy as np

from reasoning.matching import marginals
from reasoning.retrieval.default.arrays import Array
from reasoning.settings import Cardinality

SPARE = 0.015  # the share of each graph that is always taken to be without a partner
UNSEEN = 8  # more entities taken to be without one, so that a handful of links proves little
STEPS = 4


@dataclass(frozen=True)
class Population:
    """The entities that may be linked."""

    sources: int
    targets: int
    cardinality: Cardinality

    def shift(self, links: float) -> float:
        """Log-odds to add to every pair: the fewer entities are left over, the less likely is "no counterpart"."""
        free_sources = max(1 - links / (self.sources + UNSEEN), SPARE)
        free_targets = (
            max(1 - links / (self.targets + UNSEEN), SPARE) if self.cardinality == Cardinality.ONE_TO_ONE else 1
        )
        return self.rate(links) - float(np.log(free_sources * free_targets))

    def final_shift(self, links: float) -> float:
        """Where most sources have a partner, some partners never show; where few have, look-alikes stand in."""
        excess = links / (self.sources + UNSEEN) - 0.6
        return self.shift(links) + float(np.clip(excess * (3.5 if excess > 0 else 5.5), -1.7, 1))

    def rate(self, links: float) -> float:
        """Scores are kept as if the smaller graph were wholly matched; this corrects them for another count."""
        return float(np.log((links + 1) / (min(self.sources, self.targets) + 1)))

    def count_links(self, score: Array, source: Array, target: Array, guess: float, given: int = 0) -> float:
        """The expected number of links, by expectation-maximisation (Saerens, Latinne and Decaestecker, 2002)."""
        for _ in range(STEPS):
            before = guess
            guess = given + float(
                marginals(score + np.float32(self.shift(guess)), source, target, self.cardinality).sum()
            )
            if abs(self.shift(guess) - self.shift(before)) < 0.1:
                break
        return guess

"""How many entities have a partner, and what that does to the odds of every pair."""

from dataclasses import dataclass

import numpy as np

from reasoning.matching import marginals
from reasoning.retrieval.default.arrays import Array
from reasoning.retrieval.default.decoys import shift_by_decoys
from reasoning.settings import Cardinality

SPARE = 0.015  # the share of each graph that is always taken to be without a partner
UNSEEN = 8  # more entities taken to be without one, so that a handful of links proves little
STEPS = 4
# Decoys count from the first figure, and fully from the second. Among fewer links, too many may be look-alikes.
LINKS_FOR_DECOYS, SHARE_FOR_DECOYS = (20, 60), (0.005, 0.03)
LARGEST_RAISE, HIGHEST_RAISED = 4.5, 1.5  # how far decoys may lift a low shift, and to what
MOSTLY_MATCHED = 0.55, 0.7  # shares of the sources, from not at all to fully
FEWEST_DUPLICATES = 0.1  # whoever chooses many-to-one expects some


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

    def usual_shift(self, links: float) -> float:
        """Where most entities have a partner, some partners never show; where few have, look-alikes stand in."""
        excess = links / (max(min(self.sources, self.targets), links) + UNSEEN) - 0.6
        return self.shift(links) + float(np.clip(excess * (3.5 if excess > 0 else 5.5), -1.7, 1))

    def final_shift(self, score: Array, source: Array, target: Array, links: float, given: int, decided: int) -> float:
        """Measured on the open pairs if enough of them are links to supply decoys, and otherwise the usual one."""
        usual, shift, found = self.usual_shift(links), self.shift(links), links - given
        share = found / max(min(self.sources, self.targets) - given, 1)
        trust = float(np.interp(found, LINKS_FOR_DECOYS, (0, 1)) * np.interp(share, SHARE_FOR_DECOYS, (0, 1)))
        if not trust or not len(score):
            return usual
        most = max(shift + 1, min(shift + LARGEST_RAISE, HIGHEST_RAISED))
        # While many sources have no partner, a target that is left over attracts look-alikes, and proves little.
        most = float(np.interp(links / self.sources, MOSTLY_MATCHED, (min(most, HIGHEST_RAISED), most)))
        measured = shift_by_decoys(score, source, target, self.cardinality, self.sources - decided, shift, most)
        return usual + trust * (measured - usual)

    def claim_odds(self, links: float, claimed: float) -> tuple[float, float]:
        """Under many-to-one, the factors on the odds of a target's first link and of each further one."""
        links, claimed = links + 1, claimed + 1
        first = claimed / links / max(1 - claimed / (self.targets + UNSEEN), SPARE)
        duplicates = max(links / claimed - claimed / links, FEWEST_DUPLICATES)  # about the rate of a Poisson count
        return first, min(duplicates * self.targets / links, first)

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

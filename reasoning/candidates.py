"""What a selector proposes: the one shape that voting, review and evaluation all take."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from reasoning.graph import Floats, Mask, Numbers

LINKED = 0.5 + 1e-3  # the probability above which a pair is a link; two rivals at even odds are not links


def places(groups: Numbers) -> Numbers:
    """Each row's place in its group, from 0. The groups are sorted."""
    return (np.arange(len(groups)) - np.searchsorted(groups, groups)).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Candidates:
    """One row a pair, sorted by source and then by rank."""

    source: Numbers
    target: Numbers
    score: Floats  # log-odds of the pair against "no counterpart", before rivals compete
    probability: Floats  # `matching.marginals` of the scores, so rivals have competed
    evidence: Floats  # a column a channel, on a 0 to 1 scale of agreement; NaN where it has nothing to say
    channels: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.source)

    @property
    def rank(self) -> Numbers:
        """Each pair's place in its source's list, from 1."""
        return places(self.source) + np.int32(1)

    @property
    def linked(self) -> Mask:
        """The pairs that the engine stands behind."""
        return self.probability > LINKED

    def rows_of(self, source: int) -> slice:
        first, last = np.searchsorted(self.source, np.array([source, source + 1], self.source.dtype))
        return slice(int(first), int(last))

    def take(self, rows: NDArray[Any] | slice) -> Self:
        return replace(
            self,
            source=self.source[rows],
            target=self.target[rows],
            score=self.score[rows],
            probability=self.probability[rows],
            evidence=self.evidence[rows],
        )

    def ranked(self) -> Self:
        """The same pairs, each source's most probable first."""
        return self.take(np.lexsort((-self.score, -self.probability, self.source)))


class PredicateMatch(NamedTuple):
    """A source predicate and the target predicate that says the same thing."""

    source: int
    target: int
    strength: float  # 0 to 1
    inverse: bool = False  # the two relations point in opposite directions


@dataclass(frozen=True, eq=False)
class Retrieval:
    """A selector's whole answer.

    `candidates` obeys what is known: it holds no confirmed or rejected pair, no source without a counterpart,
    and no entity whose only place a confirmed link has taken.
    """

    candidates: Candidates
    # Lists for some confirmed sources, scored as if their answers were unknown: the material of a voter's exam.
    practice: Candidates | None = None
    predicate_map: tuple[PredicateMatch, ...] = ()
    matched_share: float | None = None  # the estimated share of undecided sources that have a partner
    notes: tuple[str, ...] = ()  # what a user should know about how the run went

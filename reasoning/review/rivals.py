"""Rivals compete again, in one corner of the problem, after a decision has changed it.

Belief propagation passes a *bid* from each source to each target that it might take: the odds of the pair, given the
source's other choices. The bids of the sources outside a corner are all that the corner needs to know about them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reasoning.graph import Numbers
from reasoning.matching import LARGEST_SCORE, offers
from reasoning.settings import Cardinality

Doubles = NDArray[np.float64]

CERTAIN_BID = 1e30  # of a confirmed link: no score can outbid it
NEGLIGIBLE_BID = 1e-3


@dataclass(frozen=True, eq=False)
class Balance:
    probability: Doubles
    bid: Doubles


def compete(score: Doubles, source: Numbers, target: Numbers, outside: Doubles, cardinality: Cardinality) -> Balance:
    """Balance these pairs. `outside` is, for each, the sum of the bids on its target from sources not among them."""
    source, target = dense(source), dense(target)
    score = np.minimum(score, LARGEST_SCORE)
    lessened = score - np.log1p(outside) if cardinality == Cardinality.ONE_TO_ONE else score
    offer = offers(lessened.astype(np.float32), source, target, cardinality)
    if cardinality == Cardinality.MANY_TO_MANY:
        return Balance(offer / (1 + offer), np.zeros(len(offer)))
    total = 1 + np.bincount(source, offer)[source]
    return Balance(offer / total, np.exp(score) / np.maximum(total - offer, 1))


def dense(numbers: Numbers) -> Numbers:
    """Renumbered from 0, so that the work follows the size of the corner and not of the graph."""
    return np.unique(numbers, return_inverse=True)[1].astype(np.int32)

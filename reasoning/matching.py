"""Scores become probabilities when rivals compete for a partner."""

import numpy as np

from reasoning.graph import Floats, Numbers
from reasoning.settings import Cardinality

SWEEPS = 30
LARGEST_SCORE = 25.0  # beyond this, a sum of odds loses its smaller terms


def marginals(score: Floats, source: Numbers, target: Numbers, cardinality: Cardinality) -> Floats:
    """Each pair's probability, given its log-odds against "no counterpart".

    One-to-one is solved by belief propagation (Williams and Lau, 2014); the other two are exact.
    """
    odds = np.exp(np.minimum(score, LARGEST_SCORE), dtype=np.float64)
    if cardinality == Cardinality.MANY_TO_MANY:
        return np.asarray(odds / (1 + odds), np.float32)
    offer = odds
    for _ in range(SWEEPS if cardinality == Cardinality.ONE_TO_ONE else 0):
        bid = odds / (1 + np.bincount(source, offer)[source] - offer)
        offer = odds / (1 + np.bincount(target, bid)[target] - bid)
    return np.asarray(offer / (1 + np.bincount(source, offer)[source]), np.float32)

"""Where links end and look-alikes begin, measured on the graphs at hand.

The runner-up of a source that has a partner is what that source would be offered if it had none. So runners-up show how
the best offers of unmatched sources are spread, however well or badly the scores are calibrated.
"""

import numpy as np
from scipy.special import expit

from reasoning.matching import offers
from reasoning.retrieval.default.arrays import Array, ranks
from reasoning.settings import Cardinality

NO_OFFER, HIGHEST, BINS = -16.0, 16.0, 640
MOVES = np.arange(-4, 4.01, 0.125)
PASSES = 2  # rivalry depends on the shift, so the first answer is checked again


def shift_by_decoys(
    score: Array, source: Array, target: Array, cardinality: Cardinality, sources: int, start: float, most: float
) -> float:
    """The log-odds to add to every pair, at which right links outnumber wrong ones most."""
    shift = start
    for _ in range(PASSES):
        best, decoys = _two_best(offers(score + np.float32(shift), source, target, cardinality), source)
        matched = expit(best)
        wrong_share = _above_each_move(decoys, matched) / matched.sum()
        unmatched = (sources - matched.sum()) / (1 - matched @ expit(decoys) / matched.sum())
        shift += MOVES[np.argmax(_above_each_move(best) - 2 * unmatched * wrong_share)]
        if shift >= most:
            return most
    return float(shift)


def _two_best(offer: Array, source: Array) -> Array:
    """The log-odds of each source's best offer, and of its next."""
    log_odds = np.log(np.clip(offer, np.exp(NO_OFFER), np.exp(HIGHEST)))
    rank, two = ranks(source, log_odds), np.full((2, source.max() + 1), NO_OFFER)
    two[rank[rank < 2], source[rank < 2]] = log_odds[rank < 2]
    return two


def _above_each_move(log_odds: Array, weights: Array | None = None) -> Array:
    """How many would be links after each move, counted softly so that no single pair decides."""
    counts, edges = np.histogram(log_odds, BINS, (NO_OFFER - 1, HIGHEST + 1), weights=weights)
    return np.asarray(expit(MOVES[:, None] + (edges[1:] + edges[:-1]) / 2) @ counts)

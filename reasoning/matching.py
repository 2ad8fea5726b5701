"""Scores become probabilities when rivals compete for a partner."""

import numpy as np
from numpy.typing import NDArray

from reasoning.graph import Floats, Mask, Numbers
from reasoning.settings import Cardinality

Odds = NDArray[np.float64]

CYCLES, SWEEPS_A_CYCLE = 3, 10
LARGEST_SCORE = 30.0  # beyond this, a sum of odds loses its smaller terms
NEGLIGIBLE = 1e-4


def marginals(score: Floats, source: Numbers, target: Numbers, cardinality: Cardinality) -> Floats:
    """Each pair's probability, given its log-odds against "no counterpart".

    One-to-one is solved by belief propagation (Williams and Lau, 2014); the other two are exact.
    """
    odds = _odds(score)
    if cardinality == Cardinality.MANY_TO_MANY or not len(score):
        return np.asarray(odds / (1 + odds), np.float32)
    offer = offers(score, source, target, cardinality)
    probability = offer / (1 + np.bincount(source, offer)[source])
    if cardinality == Cardinality.ONE_TO_ONE:
        _allow_for_swaps(probability, odds, source, target)
    return np.asarray(probability, np.float32)


def offers(score: Floats, source: Numbers, target: Numbers, cardinality: Cardinality) -> Odds:
    """Each pair's odds times the chance that no other source takes its target."""
    odds = offer = _odds(score)
    if cardinality != Cardinality.ONE_TO_ONE or not len(score):
        return offer
    for _ in range(CYCLES):
        bid = _discounted(odds, offer, source)
        offer = _discounted(odds, bid, target)
        # Most pairs are soon out of the running, and need no part in the next sweeps.
        live = np.flatnonzero((bid > NEGLIGIBLE) | (offer > NEGLIGIBLE))
        some_odds, some_offer, sources, targets = odds[live], offer[live], source[live], target[live]
        sources, targets = sources.astype(np.intp), targets.astype(np.intp)
        for _ in range(SWEEPS_A_CYCLE):
            some_offer = _discounted(some_odds, _discounted(some_odds, some_offer, sources), targets)
        offer[live] = some_offer
    return _discounted(odds, _discounted(odds, offer, source), target)


def contenders(score: Floats, source: Numbers, target: Numbers, cardinality: Cardinality) -> Mask:
    """The pairs that have a chance, or that would have one if their source or their target lost its partner."""
    offer = offers(score, source, target, cardinality)
    return np.asarray(np.maximum(offer, _discounted(_odds(score), offer, source)) > NEGLIGIBLE)


def _odds(score: Floats) -> Odds:
    return np.exp(np.minimum(score, LARGEST_SCORE), dtype=np.float64)


def _discounted(odds: Odds, claims: Odds, entity: Numbers) -> Odds:
    """Odds, less likely for the other claims on the same entity."""
    others = np.bincount(entity, claims).astype(np.float64, copy=False)[entity]
    others -= claims
    others += 1
    return np.divide(odds, others, out=others)


def _allow_for_swaps(probability: Odds, odds: Odds, source: Numbers, target: Numbers) -> None:
    """Where two links could trade partners, belief propagation makes a certainty of the slightest preference.

    The crossed pairs get back what the odds of the trade give them, and every entity's total stays as it was.
    """
    links = np.flatnonzero(probability > 0.5 + 1e-9)
    of_source, of_target = np.full(source.max() + 1, -1), np.full(target.max() + 1, -1)
    of_source[source[links]], of_target[target[links]] = links, links
    pairs = np.flatnonzero((odds > NEGLIGIBLE) & (probability < 0.5))
    first, second = of_source[source[pairs]], of_target[target[pairs]]
    crossing = (first >= 0) & (second >= 0) & (first != second)
    pairs, first, second = pairs[crossing], first[crossing], second[crossing]
    keys = np.minimum(first, second) * len(odds) + np.maximum(first, second)
    order = np.argsort(keys, kind="stable")
    twins = np.flatnonzero(np.diff(keys[order]) == 0)
    one, other = pairs[order[twins]], pairs[order[twins + 1]]
    first, second = first[order[twins]], second[order[twins]]
    trade = np.minimum(odds[one] * odds[other] / (odds[first] * odds[second]), 1)
    trades = np.bincount(np.r_[first, second], np.r_[trade, trade], len(odds))
    due = np.minimum(probability[first], probability[second]) * trade / (1 + np.maximum(trades[first], trades[second]))
    moved = np.maximum(due - np.maximum(probability[one], probability[other]), 0)
    np.add.at(probability, np.r_[one, other, first, second], np.r_[moved, moved, -moved, -moved])

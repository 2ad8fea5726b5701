"""Turning a method's scores into log-odds against "no counterpart", by the lists of held-back seeds.

The model is a conditional logit: each list is a choice between its candidates and none. A seed always has a
partner, so each list is also shown with its partner taken out, at the weight that such sources have in the run.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

from reasoning.graph import Floats, Mask, Numbers
from reasoning.matching import LARGEST_SCORE, marginals, offers
from reasoning.retrieval.learning.ranking import Ranking
from reasoning.settings import Cardinality

Doubles = NDArray[np.float64]

PRIOR_WIDTH = 3.0  # of each weight, for features of unit spread: a few lists cannot claim certainty
STEPS = 12
ADAPTING_STEPS = 100
SHARE_LIMITS = (0.02, 0.98)


@dataclass(frozen=True)
class Calibration:
    """Plain JSON, so that a saved encoder can take it to graphs without seeds."""

    weights: tuple[float, ...]  # of the columns of `_describe`
    matched_share: float
    found: float  # the share of held-back seeds whose partner was listed

    def scores(self, ranking: Ranking) -> Floats:
        return np.asarray(_describe(ranking) @ np.array(self.weights), np.float32)

    def adapted(self, ranking: Ranking, sources: int) -> Calibration:
        """For other graphs, where far fewer sources may have a partner (Saerens, Latinne and Decaestecker, 2002).

        Only a calibration that was made without rivals can travel, since rivalry depends on that share too.
        """
        odds = _log_totals(self.scores(ranking).astype(np.float64), ranking.source, none=-np.inf)
        share, shift = self.matched_share, 0.0
        for _ in range(ADAPTING_STEPS):
            share = _matched_share(expit(odds + shift).sum(), self.found, sources)
            shift = float(logit(share * self.found) - logit(self.matched_share * self.found))
        return replace(self, weights=(*self.weights[:-1], self.weights[-1] + shift), matched_share=share)


@dataclass(frozen=True, eq=False)
class Choices:
    """Lists with known answers, their features standardised."""

    columns: Doubles
    rivalry: Doubles  # the log of the chance that no other source takes the target
    choice: Numbers  # the list that each row belongs to, from 0
    right: Mask

    def loss(self, weights: Doubles) -> tuple[float, Doubles]:
        """The negative log-likelihood and its gradient."""
        scores = self.columns @ weights + self.rivalry
        log_total = _log_totals(scores, self.choice)
        shares = self.right / np.maximum(np.bincount(self.choice, self.right), 1)[self.choice]
        return log_total.sum() - scores @ shares, (np.exp(scores - log_total[self.choice]) - shares) @ self.columns


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """Every source's list as it would be if the held-back seeds were unknown."""

    ranking: Ranking
    held: Mask  # the rows of held-back sources
    right: Mask  # the rows of their partners
    held_sources: int  # those with an empty list too
    open_sources: int  # the others


def calibrate(rehearsal: Rehearsal, cardinality: Cardinality) -> Calibration:
    """The weights, what rivals take from each pair and the matched share depend on each other: settle them in turn."""
    ranking, held, right = rehearsal.ranking, rehearsal.held, rehearsal.right
    columns, rest = _describe(ranking), held & ~right
    scale, without_partner = _standardiser(columns), _describe(ranking.take(rest))
    # Where a source may have many partners, each pair is a choice of its own.
    lists = np.arange(len(held)) if cardinality == Cardinality.MANY_TO_MANY else ranking.source

    def choices(rows: Mask, described: Doubles, rivalry: Doubles) -> Choices:
        choice = np.unique(lists[rows], return_inverse=True)[1].astype(np.int32)
        return Choices(described @ scale, rivalry[rows], choice, right[rows])

    def fit(rivalry: Doubles, share: float, start: Doubles) -> Doubles:
        return _fit(choices(held, columns[held], rivalry), choices(rest, without_partner, rivalry), share, start)

    found = len(np.unique(lists[right])) / rehearsal.held_sources
    weights, rivalry, share = np.zeros(len(scale)), np.zeros(len(held)), 0.5
    for _ in range(STEPS):
        weights = fit(rivalry, share, weights)
        score = (columns @ (scale @ weights)).clip(-LARGEST_SCORE, LARGEST_SCORE).astype(np.float32)
        rivalry = np.log(offers(score, ranking.source, ranking.target, cardinality)) - score
        if rehearsal.open_sources:
            expected = marginals(score, ranking.source, ranking.target, cardinality)[~held].sum()
            share = _matched_share(float(expected), found, rehearsal.open_sources)
    if cardinality == Cardinality.MANY_TO_MANY:
        # In the real run the held-back sources stay open, with their partners already taken off their lists.
        share *= rehearsal.open_sources / (rehearsal.open_sources + rehearsal.held_sources)
        weights = fit(rivalry, share, weights)
    return Calibration(tuple((scale @ weights).tolist()), share, found)


def _matched_share(expected_links: float, found: float, sources: int) -> float:
    return float(np.clip(expected_links / found / max(sources, 1), *SHARE_LIMITS))


def _fit(present: Choices, absent: Choices, share: float, start: Doubles) -> Doubles:
    def loss(weights: Doubles) -> tuple[float, Doubles]:
        (with_loss, with_slope), (without_loss, without_slope) = present.loss(weights), absent.loss(weights)
        pull = weights / PRIOR_WIDTH**2
        return (
            share * with_loss + (1 - share) * without_loss + float(pull @ weights) / 2,
            share * with_slope + (1 - share) * without_slope + pull,
        )

    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B").x)


def _log_totals(scores: Doubles, choice: Numbers, none: float = 0.0) -> Doubles:
    """For each list, the log of its summed odds, those of "none" among them."""
    totals = np.full(choice.max(initial=-1) + 1, none)
    np.logaddexp.at(totals, choice, scores)
    return totals


def _describe(ranking: Ranking) -> Doubles:
    """The method's features, how close the rest of the list is, and a constant.

    Rank is left out, so that candidates which the method cannot tell apart stay equally probable.
    """
    own = ranking.features[:, 0].astype(np.float64)
    _, starts, lists, sizes = np.unique(ranking.source, return_index=True, return_inverse=True, return_counts=True)
    by_closeness = own[np.lexsort((-own, lists))]
    best, second = by_closeness[starts][lists], by_closeness[starts + (sizes > 1)][lists]
    others = np.where(sizes[lists] > 1, (np.bincount(lists, own)[lists] - own) / np.maximum(sizes[lists] - 1, 1), 0)
    rival = np.where(sizes[lists] > 1, np.where(own == best, second, best), 0)
    return np.column_stack([ranking.features, rival, others, sizes[lists] == 1, np.ones(len(own))])


def _standardiser(columns: Doubles) -> Doubles:
    """The matrix that gives each column but the last, the constant, no mean and unit spread."""
    mean, spread = columns.mean(axis=0), np.where(columns.std(axis=0) > 1e-6, columns.std(axis=0), 1)
    scale = np.diag(1 / spread)
    scale[-1, :-1] = -mean[:-1] / spread[:-1]
    return scale

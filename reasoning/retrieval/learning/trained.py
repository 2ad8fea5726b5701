"""From a trained method to the answer that every selector gives."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np

from reasoning.candidates import Candidates, Retrieval
from reasoning.graph import Floats, Mask, Numbers
from reasoning.matching import marginals
from reasoning.problem import Problem, no_pairs
from reasoning.retrieval.learning.calibration import Calibration, Rehearsal, calibrate
from reasoning.retrieval.learning.ranking import Ranker, Ranking, pair_keys
from reasoning.retrieval.learning.seeds import FEW_HELD, MOST_HELD
from reasoning.retrieval.selector import Workspace
from reasoning.settings import Cardinality, RetrievalSettings

UNDECIDED = 0.45  # the probability that an uncalibrated list shares out: too little for a link


@dataclass(frozen=True, eq=False)
class Trained:
    """A method that is ready to rank any sources among any targets."""

    rank: Ranker
    held_back: Numbers = field(default_factory=no_pairs)  # seeds that `rehearse` has not learned from
    rehearse: Ranker | None = None  # if it is not `rank` itself
    calibration: Calibration | None = None  # from elsewhere, for when too few seeds are held back
    notes: tuple[str, ...] = ()
    encoder: Path | None = None  # a newly tuned one; it lasts only if the workspace has a cache


class Trainer(Protocol):
    def __call__(self, problem: Problem, settings: RetrievalSettings, workspace: Workspace) -> Trained: ...


def usable_seeds(problem: Problem) -> Numbers:
    """The confirmed links between entities of the kind that is being linked."""
    seeds = problem.known.confirmed
    return seeds[problem.linkable_sources[seeds[:, 0]] & problem.linkable_targets[seeds[:, 1]]]


def some_seeds(seeds: Numbers, random_seed: int) -> Numbers:
    """Enough to calibrate a method that has learned from none of them."""
    sources = np.random.default_rng(random_seed).permutation(np.unique(seeds[:, 0]))
    return seeds[np.isin(seeds[:, 0], sources[:MOST_HELD])]


def answer(trained: Trained, problem: Problem, count: int) -> Retrieval:
    """The method's own order is kept as the rank, whatever the probabilities are."""
    return calibrated_answer(trained, problem, count)[0]


def calibrated_answer(trained: Trained, problem: Problem, count: int) -> tuple[Retrieval, Calibration | None]:
    real = open_lists(trained.rank, problem, open_sources(problem), count)
    rehearsal = _rehearse(trained, problem, count)
    calibration, note = _calibration(trained, rehearsal, real, problem)
    practice = rehearsal.ranking.take(rehearsal.held)
    retrieval = Retrieval(
        scored(real, scores_of(real, calibration), problem),
        scored(practice, scores_of(practice, calibration), problem) if len(practice.source) else None,
        matched_share=calibration.matched_share if calibration else None,
        notes=(*trained.notes, note),
    )
    return retrieval, calibration


def portable_calibration(trained: Trained, problem: Problem, count: int) -> Calibration | None:
    """What a saved encoder takes with it to graphs that have no seeds."""
    rehearsal = _rehearse(trained, problem, count)
    return calibrate(rehearsal, Cardinality.MANY_TO_ONE) if rehearsal.right.any() else None


def _rehearse(trained: Trained, problem: Problem, count: int) -> Rehearsal:
    """The open sources take part too, since they compete for the held-back seeds' targets."""
    held = np.unique(trained.held_back[:, 0])
    others = np.setdiff1d(open_sources(problem), held) if len(held) else held
    ranking = practice_lists(trained, problem, count, others)
    return Rehearsal(ranking, np.isin(ranking.source, held), _among(ranking, trained.held_back), len(held), len(others))


def _calibration(
    trained: Trained, rehearsal: Rehearsal, real: Ranking, problem: Problem
) -> tuple[Calibration | None, str]:
    few = rehearsal.held_sources < FEW_HELD
    if trained.calibration and few:
        adapted = trained.calibration.adapted(real, len(open_sources(problem)))
        return adapted, "The probabilities were calibrated when the encoder was trained, not in this run."
    if not rehearsal.right.any():
        return None, "No seed's partner was among its candidates, so nothing could be calibrated: no link is claimed."
    note = f"The probabilities were calibrated on {rehearsal.held_sources:,} held-back seeds"
    return calibrate(rehearsal, problem.cardinality), note + (", which is too few to rely on." if few else ".")


def scores_of(ranking: Ranking, calibration: Calibration | None) -> Floats:
    """Without a calibration, odds that halve with each place."""
    if calibration:
        return calibration.scores(ranking)
    return np.asarray(np.log(UNDECIDED / (1 - UNDECIDED)) - np.log(2) * ranking.rank, np.float32)


def scored(ranking: Ranking, score: Floats, problem: Problem) -> Candidates:
    probability = marginals(score, ranking.source, ranking.target, problem.cardinality)
    return Candidates(ranking.source, ranking.target, score, probability, ranking.evidence, ranking.channels)


def open_sources(problem: Problem) -> Numbers:
    is_open = problem.linkable_sources.copy()
    is_open[problem.known.unmatched] = False
    if problem.cardinality != Cardinality.MANY_TO_MANY:
        is_open[problem.known.confirmed[:, 0]] = False
    return np.flatnonzero(is_open).astype(np.int32)


def open_lists(rank: Ranker, problem: Problem, sources: Numbers, count: int) -> Ranking:
    return _lists(rank, problem, sources, problem.known.confirmed, count)


def practice_lists(trained: Trained, problem: Problem, count: int, others: Numbers | None = None) -> Ranking:
    """The held-back sources' lists, and any others', as if nobody had confirmed the held-back links."""
    held, confirmed = np.unique(trained.held_back[:, 0]), problem.known.confirmed
    sources = held if others is None else np.union1d(held, others)
    rank = trained.rehearse or trained.rank
    return _lists(rank, problem, sources, confirmed[~np.isin(confirmed[:, 0], held)], count)


def _lists(rank: Ranker, problem: Problem, sources: Numbers, confirmed: Numbers, count: int) -> Ranking:
    is_open = problem.linkable_targets.copy()
    if problem.cardinality == Cardinality.ONE_TO_ONE:
        is_open[confirmed[:, 1]] = False
    decided = np.concatenate([confirmed, problem.known.rejected])
    decided = decided[np.isin(decided[:, 0], sources)]
    spare = int(np.bincount(decided[:, 0]).max(initial=0))
    ranking = rank(sources, np.flatnonzero(is_open).astype(np.int32), count + spare)
    return ranking.take(~_among(ranking, decided)).first(count)


def _among(ranking: Ranking, pairs: Numbers) -> Mask:
    return np.isin(pair_keys(ranking.source, ranking.target), pair_keys(pairs[:, 0], pairs[:, 1]))

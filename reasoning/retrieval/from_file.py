"""Another tool's candidates as a selector's answer."""

from dataclasses import dataclass, replace

import numpy as np

from reasoning.candidates import Candidates, Retrieval
from reasoning.errors import InputError
from reasoning.graph import Floats, Numbers
from reasoning.problem import Problem
from reasoning.proposals import Proposals
from reasoning.retrieval.learning.ranking import Ranking
from reasoning.retrieval.learning.trained import (
    Trained,
    answer,
    open_lists,
    open_sources,
    practice_lists,
    scored,
    some_seeds,
    usable_seeds,
)
from reasoning.retrieval.selector import Workspace
from reasoning.settings import Cardinality, RetrievalSettings

CHANNEL = "file"
SMALLEST = 1e-6  # the least probability that is believed, of a pair or of "none"


@dataclass(frozen=True, eq=False)
class Listed:
    whole: Ranking

    def __call__(self, sources: Numbers, targets: Numbers, count: int) -> Ranking:
        return self.whole.take(np.isin(self.whole.source, sources) & np.isin(self.whole.target, targets)).first(count)


def retrieve(problem: Problem, proposals: Proposals, settings: RetrievalSettings, workspace: Workspace) -> Retrieval:
    """Probabilities are taken at their word. Other scores, and bare ranks, are calibrated on the seeds' lists."""
    workspace.progress("Matching the candidates to the graphs")
    trained, count = train(problem, proposals, settings), settings.candidate_count
    if not proposals.probabilities:
        retrieval = answer(trained, problem, count)
        caution = "If the tool learned from those seeds, the probabilities are too high."
        return replace(retrieval, notes=(*retrieval.notes, caution)) if retrieval.practice else retrieval
    practice = practice_lists(trained, problem, count)
    return Retrieval(
        _believed(open_lists(trained.rank, problem, open_sources(problem), count), problem),
        _believed(practice, problem) if len(practice.source) else None,
        notes=(*trained.notes, f"The probabilities are those of {proposals.file}, after rivals have competed."),
    )


def train(problem: Problem, proposals: Proposals, settings: RetrievalSettings) -> Trained:
    ranking, notes = _resolve(proposals, problem)
    seeds = usable_seeds(problem)
    return Trained(
        Listed(ranking), some_seeds(seeds[np.isin(seeds[:, 0], ranking.source)], settings.random_seed), notes=notes
    )


def _resolve(proposals: Proposals, problem: Problem) -> tuple[Ranking, tuple[str, ...]]:
    sources, targets, rows = problem.source.numbers, problem.target.numbers, proposals.rows
    source = np.array([sources.get(row.source_id, -1) for row in rows], np.int32)
    target = np.array([targets.get(row.target_id, -1) for row in rows], np.int32)
    fits = (source >= 0) & (target >= 0)
    if sum(row.source_id in targets and row.target_id in sources for row in rows) > 2 * fits.sum():
        raise InputError(proposals.file, "the columns look swapped: put the source graph's ids under source_id")
    notes = tuple(f"{proposals.file}: {warning}" for warning in proposals.warnings)
    if not fits.all():
        first = int(fits.argmin())
        side, id_ = ("source", rows[first].source_id) if source[first] < 0 else ("target", rows[first].target_id)
        example = f"the {side} graph has no {id_[:200]!r}, for one"
        if not fits.any():
            raise InputError(proposals.file, f"none of its candidates matches the two graphs: {example}")
        notes += (f"{proposals.file}: left out {(~fits).sum():,} of {len(rows):,} candidates; {example}.",)
    score = np.array([-np.log(row.rank) if row.score is None else row.score for row in rows], np.float32)[:, None]
    ranking = Ranking(source, target, score, _unit_range(score), (CHANNEL,))
    return ranking.take(np.flatnonzero(fits)[np.argsort(source[fits], kind="stable")]), notes


def _unit_range(score: Floats) -> Floats:
    """Scores that already lie between 0 and 1 are shown as they are."""
    if score.min() >= 0 and score.max() <= 1:
        return score
    return np.asarray((score - score.min()) / (np.ptp(score) or 1), np.float32)


def _believed(ranking: Ranking, problem: Problem) -> Candidates:
    """A list that sums to more than 1 judged each pair alone. Otherwise what it lacks of 1 belongs to "none"."""
    probability = ranking.features[:, 0].astype(np.float64)
    total = np.bincount(ranking.source, probability)[ranking.source]
    alone = (total > 1.01) | (problem.cardinality == Cardinality.MANY_TO_MANY)
    against = 1 - np.where(alone, probability, total)
    return scored(ranking, np.log(probability.clip(SMALLEST) / against.clip(SMALLEST)).astype(np.float32), problem)

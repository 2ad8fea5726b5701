"""What verdicts do to the selector's scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from reasoning.candidates import Candidates
from reasoning.graph import Floats
from reasoning.matching import LARGEST_SCORE, marginals
from reasoning.settings import Cardinality
from reasoning.voting.ballots import Outcome, Verdict
from reasoning.voting.exam import ExamResult

TRUSTED_LEAD = 5.0  # log-odds by which a winner that is taken on trust leads everything else


def shifts(verdict: Verdict, scores: Floats, exam: ExamResult | None, cardinality: Cardinality) -> Floats:
    """What a verdict adds to the score of each of its ballot's candidates. With no exam, it is taken on trust."""
    if verdict.ballot.exam or verdict.outcome not in (Outcome.WON, Outcome.NONE):
        return np.zeros(len(scores), np.float32)
    won = np.array([target == verdict.winner for target in verdict.ballot.candidates])
    shift: NDArray[np.floating]
    if exam is None:
        lead = min(max(float(scores.max()), TRUSTED_LEAD), LARGEST_SCORE)
        shift = np.where(won, lead, np.minimum(scores, -TRUSTED_LEAD)) - scores
    elif verdict.outcome == Outcome.NONE:
        shift = np.full(len(scores), -exam.for_none * verdict.margin)
    else:
        shift = np.where(won, exam.for_winner, exam.for_winner - exam.against_rivals) * verdict.margin
    if verdict.outcome == Outcome.WON and cardinality == Cardinality.MANY_TO_MANY:
        shift = shift * won  # one partner says nothing against another
    return np.asarray(shift, np.float32)


def weigh(
    candidates: Candidates, verdicts: Sequence[Verdict], exam: ExamResult | None, cardinality: Cardinality
) -> Candidates:
    """The candidates after the vote: rescored, with rivals competing anew, and ranked."""
    score = candidates.score.copy()
    elected = np.zeros(len(candidates), bool)
    for verdict in verdicts:
        if not verdict.ballot.exam:
            rows = _rows(candidates, verdict)
            score[rows] += shifts(verdict, candidates.score[rows], exam, cardinality)
            elected[rows] = [target == verdict.winner for target in verdict.ballot.candidates]
    if np.array_equal(score, candidates.score):
        return candidates
    probability = marginals(score, candidates.source, candidates.target, cardinality)
    weighed = replace(candidates, score=score, probability=probability)
    if exam is not None:
        return weighed.ranked()
    # As published, a source's answer is its ballot's winner, even if another source elected the same target.
    return weighed.take(np.lexsort((candidates.rank, ~elected, candidates.source)))


def _rows(candidates: Candidates, verdict: Verdict) -> list[int]:
    rows = candidates.rows_of(verdict.ballot.source)
    targets = candidates.target[rows].tolist()
    return [rows.start + targets.index(target) for target in verdict.ballot.candidates]

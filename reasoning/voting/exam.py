"""Grading a voter on cases whose answers are known, and the weight that its votes earn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scipy.special import betaincinv

from reasoning.voting.ballots import NONE_OF_THESE, Outcome, Verdict
from reasoning.voting.plan import SMALLEST_EXAM

DOUBT = 0.05  # the chance that a voter which is no better than the pass mark passes
PASS_MARK, EASY_PASS_MARK = 0.5, 0.75
# An exam is as hard as real cases when the selector had this share of its answerable cases wrong.
HARD_SHARE = 0.3
# On an exam with no hard case, a voter's odds of erring are taken to be this many times what it showed.
EASY_DISCOUNT = 4.0


@dataclass(frozen=True)
class ExamResult:
    """Every field is plain JSON. Weights are log-odds that a clear win adds to or takes from a score."""

    answerable: int = 0  # cases with the answer among the options
    hard: int = 0  # of those, the ones that the selector had wrong
    right: int = 0
    wrong: int = 0
    declined: int = 0  # "none of these" won although the answer was there
    unanswerable: int = 0  # cases with the answer taken out
    noticed: int = 0
    fooled: int = 0
    passed: bool = False
    for_winner: float = 0.0  # the winner against "no counterpart"
    against_rivals: float = 0.0  # the winner against the other candidates
    for_none: float = 0.0  # "no counterpart" against every candidate shown

    @property
    def cases(self) -> int:
        return self.answerable + self.unanswerable

    @property
    def correct(self) -> int:
        return self.right + self.noticed

    @property
    def mistaken(self) -> int:
        return self.wrong + self.declined + self.fooled

    @property
    def undecided(self) -> int:
        return self.cases - self.correct - self.mistaken

    @property
    def failed(self) -> bool:
        """It sat a whole exam, and did not pass."""
        return self.cases >= SMALLEST_EXAM and not self.passed

    @property
    def easiness(self) -> float:
        """0 for an exam as hard as real cases, 1 for one that the selector had all right."""
        return max(0.0, 1 - self.hard / max(self.answerable, 1) / HARD_SHARE)

    @property
    def summary(self) -> str:
        if self.cases < SMALLEST_EXAM:
            return (
                "The model sat no exam, for want of known answers, budget or uncertain cases. Its votes move no link."
            )
        marks = f"{self.correct} right, {self.mistaken} wrong and {self.undecided} undecided of {self.cases} cases"
        if not self.passed:
            return f"The model failed its exam ({marks}). Its votes are shown, but move no link."
        odds = math.exp(max(self.against_rivals, self.for_none))
        return f"The model passed its exam ({marks}). A clear vote multiplies the odds by up to {odds:.3g}."


def grade(verdicts: Sequence[Verdict]) -> ExamResult:
    """Only exam ballots count, and a failed request is no answer."""
    sat = [verdict for verdict in verdicts if verdict.ballot.exam and verdict.outcome != Outcome.FAILED]
    answerable = [verdict for verdict in sat if verdict.ballot.answer != NONE_OF_THESE]
    unanswerable = [verdict for verdict in sat if verdict.ballot.answer == NONE_OF_THESE]
    right = sum(verdict.winner == verdict.ballot.answer for verdict in answerable)
    marks = ExamResult(
        answerable=len(answerable),
        hard=sum(verdict.ballot.answer != verdict.ballot.candidates[0] for verdict in answerable),
        right=right,
        wrong=_count(answerable, Outcome.WON) - right,
        declined=_count(answerable, Outcome.NONE),
        unanswerable=len(unanswerable),
        noticed=_count(unanswerable, Outcome.NONE),
        fooled=_count(unanswerable, Outcome.WON),
    )
    return _with_weights(marks) if _passes(marks) else marks


def _count(verdicts: Sequence[Verdict], outcome: Outcome) -> int:
    return sum(verdict.outcome == outcome for verdict in verdicts)


def _passes(marks: ExamResult) -> bool:
    """Its verdicts must be right more often than the pass mark, by the exact binomial bound."""
    if marks.cases < SMALLEST_EXAM or not marks.right:
        return False
    least_accuracy = float(betaincinv(marks.correct, marks.mistaken + 1, DOUBT))
    return least_accuracy > PASS_MARK + (EASY_PASS_MARK - PASS_MARK) * marks.easiness


def _with_weights(marks: ExamResult) -> ExamResult:
    """Each weight is a likelihood ratio: how much oftener a verdict comes when it is true than when it is false.

    A model's mistakes are not spread evenly but fall on the likeliest decoy, so all are counted against one.
    """

    def weight(true: int, of_true: int, false: int, of_false: int) -> float:
        ratio = ((true + 0.5) / (of_true + 1)) / ((false + 0.5) / (of_false + 1))
        return max(0.0, math.log(ratio) - marks.easiness * math.log(EASY_DISCOUNT)) if true else 0.0

    against_rivals = weight(marks.right, marks.answerable, marks.wrong, marks.answerable)
    for_winner = weight(marks.right, marks.answerable, marks.fooled, marks.unanswerable) if marks.unanswerable else 0
    for_none = weight(marks.noticed, marks.unanswerable, marks.declined, marks.answerable)
    weights = {"for_winner": min(for_winner, against_rivals), "against_rivals": against_rivals, "for_none": for_none}
    return replace(marks, passed=any(weights.values()), **weights)  # type: ignore[arg-type]

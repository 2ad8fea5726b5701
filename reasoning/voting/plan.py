"""Which ballots to hold, in what order, and how many of them a budget allows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reasoning.candidates import Candidates, Retrieval
from reasoning.graph import Floats, Numbers
from reasoning.problem import Problem
from reasoning.settings import Cardinality
from reasoning.voting.ballots import NONE_OF_THESE, Ballot
from reasoning.voting.settings import VotingSettings

LEAST_DOUBT = 0.01  # below this, a vote would hardly ever change the answer
FEWEST_BALLOTS = 8  # held even when nothing is in doubt, as a spot check
OPENING = 24  # real ballots that go before the exam, so that curators have votes to read at once
SMALLEST_EXAM, LARGEST_EXAM = 12, 150
REQUESTS_PER_EXAM_CASE = 15  # of the budget; a case costs about a third of that
ANSWER_REMOVED = 0.3  # the share of exam cases whose right answer is "none of these"
SURE = 0.98
SERVER_CHUNK, LOCAL_CHUNK = 48, 6


def plan_ballots(problem: Problem, retrieval: Retrieval, settings: VotingSettings) -> list[Ballot]:
    """Every ballot worth holding, in the order of asking. `settings` are those suited to the voter."""
    candidates = retrieval.candidates
    sources, doubt = doubts(candidates, problem.cardinality)
    doubtful = int((doubt >= LEAST_DOUBT).sum())
    chosen = sources if settings.every_entity else sources[: max(doubtful, FEWEST_BALLOTS)]
    count = settings.candidate_count
    real = [Ballot(source, tuple(_targets(candidates, source)[:count])) for source in chosen.tolist()]
    exam = set_exam(problem, retrieval, settings) if settings.exam and (doubtful or settings.every_entity) else []
    opening = min(OPENING, 1 + settings.budget // (2 * settings.most_requests)) if settings.budget else OPENING
    return real[:opening] + exam + real[opening:]


def doubts(candidates: Candidates, cardinality: Cardinality) -> tuple[Numbers, Floats]:
    """The sources, most doubtful first, each with the chance that its likeliest answer is wrong."""
    sources, starts = np.unique(candidates.source, return_index=True)
    if not len(sources):
        return sources, np.empty(0, np.float32)
    probability = candidates.probability
    if cardinality == Cardinality.MANY_TO_MANY:
        doubt = np.maximum.reduceat(np.minimum(probability, 1 - probability), starts)
    else:
        doubt = 1 - np.maximum(np.maximum.reduceat(probability, starts), 1 - np.add.reduceat(probability, starts))
    order = np.argsort(-doubt, kind="stable")
    return sources[order], doubt[order]


def next_chunk(waiting: Sequence[Ballot], requests_left: int | None, settings: VotingSettings, served: bool) -> int:
    """How many of the waiting ballots to hold together: all of the exam or all real, and affordable at worst."""
    size = SERVER_CHUNK if served else LOCAL_CHUNK
    if requests_left is not None:
        size = min(size, max(0, requests_left) // settings.most_requests)
    chunk = waiting[:size]
    return next((place for place, ballot in enumerate(chunk) if ballot.exam != chunk[0].exam), len(chunk))


def set_exam(problem: Problem, retrieval: Retrieval, settings: VotingSettings) -> list[Ballot]:
    """Cases whose answers are known, the hardest that can be found, some with the answer taken out."""
    size = min(LARGEST_EXAM, settings.budget // REQUESTS_PER_EXAM_CASE) if settings.budget else LARGEST_EXAM
    cases = _practice_cases(problem, retrieval.practice, settings, size)
    cases += _sure_cases(retrieval.candidates, size - len(cases))
    if len(cases) < SMALLEST_EXAM:
        return []
    # The cases that the selector got wrong are too scarce to spend on "none of these".
    removable = [place for place, case in enumerate(cases) if case.answer == case.candidates[0]]
    wanted = int(len(cases) * ANSWER_REMOVED) if settings.offer_none else 0
    step = max(1, len(removable) // max(wanted, 1))
    removed = set(removable[::step][:wanted])
    exam = [_trimmed(case, settings.candidate_count, place in removed) for place, case in enumerate(cases)]
    return sorted(exam, key=lambda ballot: ballot.source)


def _trimmed(case: Ballot, count: int | None, remove_answer: bool) -> Ballot:
    if not remove_answer:
        return Ballot(case.source, case.candidates[:count], case.answer)
    decoys = [target for target in case.candidates if target != case.answer]
    return Ballot(case.source, tuple(decoys[:count]), NONE_OF_THESE)


def _practice_cases(problem: Problem, practice: Candidates | None, settings: VotingSettings, size: int) -> list[Ballot]:
    """Confirmed sources that the selector doubted. Up to half of those with an answer are ones that it got wrong."""
    if practice is None:
        return []
    partners: dict[int, set[int]] = {}
    for source, target in problem.known.confirmed.tolist():
        partners.setdefault(source, set()).add(target)
    missed: list[Ballot] = []
    found: list[Ballot] = []
    for source in doubts(practice, problem.cardinality)[0].tolist():
        case = _case(source, _targets(practice, source), partners.get(source, set()))
        if case and case.answer in case.candidates[: settings.candidate_count]:
            (found if case.answer == case.candidates[0] else missed).append(case)
    missed = missed[: int(size * (1 - ANSWER_REMOVED) / 2)]
    return missed + found[: size - len(missed)]


def _sure_cases(candidates: Candidates, size: int) -> list[Ballot]:
    """The selector's surest links, those with the strongest runner-up first."""
    rows: NDArray[np.intp] = np.flatnonzero((candidates.rank[1:] == 2) & (candidates.probability[:-1] >= SURE))
    rows = rows[candidates.probability[rows + 1] < 1 - SURE]
    hardest = rows[np.argsort(-candidates.score[rows + 1], kind="stable")[:size]]
    return [
        Ballot(source, tuple(_targets(candidates, source)), target)
        for source, target in zip(candidates.source[hardest].tolist(), candidates.target[hardest].tolist(), strict=True)
    ]


def _case(source: int, targets: list[int], partners: set[int]) -> Ballot | None:
    """A question with one right answer and at least one wrong one."""
    answer = next((target for target in targets if target in partners), None)
    options = tuple(target for target in targets if target == answer or target not in partners)
    return Ballot(source, options, answer) if answer is not None and len(options) > 1 else None


def _targets(candidates: Candidates, source: int) -> list[int]:
    return list(candidates.target[candidates.rows_of(source)].tolist())

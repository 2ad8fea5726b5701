"""Whole votes with simulated voters."""

import io
import json
import math
from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks import simulated
from benchmarks.simulated import SimulatedVoter, knowing
from reasoning.candidates import Retrieval
from reasoning.settings import Cardinality
from reasoning.voting.ballots import NONE_OF_THESE, Ballot, Outcome, Verdict
from reasoning.voting.election import vote
from reasoning.voting.exam import grade
from reasoning.voting.plan import OPENING, plan_ballots
from reasoning.voting.record import write_votes
from reasoning.voting.settings import PAPER, VotingSettings
from reasoning.voting.weights import weigh
from tests.reasoning.voting.graphs import candidates_of, noisy_trial, problem_of

DEFAULT = VotingSettings()
trial = cache(noisy_trial)
with_and_without_seeds = pytest.mark.parametrize("seeds", [600, 0])


def errors(candidates):
    true = (candidates.source == candidates.target) & (candidates.source % 10 != 0)
    return int((true != candidates.linked).sum())


@with_and_without_seeds
@pytest.mark.parametrize("habit", ["always_a", "always_last", "at_random", "rambling", "echoing"])
def test_a_useless_voter_moves_nothing_is_still_shown_and_is_soon_dropped(habit, seeds):
    problem, retrieval, _ = trial(seeds)
    answer = simulated.echoing(retrieval) if habit == "echoing" else getattr(simulated, habit)
    election = vote(problem, retrieval, DEFAULT, SimulatedVoter(habit, answer))
    assert election.exam.failed
    assert np.array_equal(election.candidates.probability, retrieval.candidates.probability)
    assert sum(not verdict.ballot.exam for verdict in election.verdicts) == OPENING


@with_and_without_seeds
@pytest.mark.parametrize("stubborn", [False, True])
def test_a_good_voter_removes_a_third_of_the_errors(stubborn, seeds):
    problem, retrieval, links = trial(seeds)
    election = vote(problem, retrieval, DEFAULT, SimulatedVoter("good", knowing(links, 0.95, stubborn)))
    assert errors(election.candidates) < errors(retrieval.candidates) * 2 / 3


def test_the_plan_opens_with_the_most_doubtful_cases_and_its_exam_is_hard():
    problem, retrieval, _ = trial(600)
    plan = plan_ballots(problem, retrieval, DEFAULT.suited_to(served=True))
    assert [ballot.exam for ballot in plan[: OPENING + 1]] == [False] * OPENING + [True]
    assert retrieval.candidates.probability[retrieval.candidates.rows_of(plan[0].source)].max() < 0.5
    exam = [ballot for ballot in plan if ballot.exam]
    removed = [ballot for ballot in exam if ballot.answer == NONE_OF_THESE]
    assert (len(exam), len(removed)) == (150, 45)
    assert all(ballot.source not in ballot.candidates for ballot in removed)
    assert sum(ballot.answer in ballot.candidates[1:] for ballot in exam) > 15


@pytest.mark.parametrize("budget", [10, 55, 400])
def test_the_budget_is_never_passed(budget):
    problem, retrieval, _ = trial(600)
    voter = SimulatedVoter("random", simulated.at_random)
    vote(problem, retrieval, VotingSettings(budget=budget), voter)
    assert 0 < len(voter.asked) <= budget


def test_a_second_run_is_free_and_the_same(tmp_path):
    problem, retrieval, links = trial(600)
    voter, voting = SimulatedVoter("good", knowing(links, 0.9)), VotingSettings(budget=300)
    first, second = (vote(problem, retrieval, voting, voter, tmp_path) for _ in range(2))
    assert (first.usage.requests, second.usage.requests, second.usage.prompt_tokens) == (len(voter.asked), 0, 0)
    assert np.array_equal(first.candidates.probability, second.candidates.probability)


def test_the_file_of_votes():
    problem, retrieval, _ = trial(600)
    election = vote(problem, retrieval, VotingSettings(budget=300), SimulatedVoter("random", simulated.at_random))
    file, ballots = io.StringIO(), defaultdict(list)
    write_votes(file, problem, election.rounds)
    for line in map(json.loads, file.getvalue().splitlines()):
        ballots[line["source_id"], line["stage"]].append(line)
        assert line["pick"] == [*line["order"], None]["ABCDEFG".index(line["answer"])]
        assert f'Source: "s {problem.source.numbers[line["source_id"]]}"' in line["prompt"]
    assert {stage for _, stage in ballots} == {"exam", "knowledge"}
    for lines in ballots.values():
        assert [line["round"] for line in lines] == list(range(1, len({tuple(line["order"]) for line in lines}) + 1))


def test_the_paper_preset_asks_about_everyone_and_puts_each_winner_first():
    problem = problem_of({"r": {}, "s": {}}, {name: {} for name in "wxyz"})
    retrieval = Retrieval(candidates_of([0] * 4 + [1] * 4, [0, 1, 2, 3] * 2, [20, 0, 0, -9, 0, 20, 0, -9]))
    election = vote(problem, retrieval, PAPER, SimulatedVoter("sure", knowing([(0, 3), (1, 3)], 1)))
    assert (len(election.rounds), election.exam) == (14, None)
    assert election.candidates.target[election.candidates.rank == 1].tolist() == [3, 3]
    assert election.candidates.linked.sum() <= 1


def test_no_candidates_no_requests():
    voter = SimulatedVoter("idle", simulated.always_a)
    election = vote(problem_of({"s": {}}, {"t": {}}), Retrieval(candidates_of([], [], [])), DEFAULT, voter)
    assert (voter.asked, len(election.candidates)) == ([], 0)


def sat(answer, outcome, winner, count):
    return [Verdict(Ballot(0, (1, 2), answer), outcome, winner, 1.0)] * count


def test_weights_worked_out_on_paper():
    unanswerable = sat(NONE_OF_THESE, Outcome.NONE, None, 17) + sat(NONE_OF_THESE, Outcome.WON, 1, 2)
    hard = grade(
        sat(2, Outcome.WON, 2, 37) + sat(2, Outcome.WON, 1, 2) + unanswerable + sat(2, Outcome.FAILED, None, 9)
    )
    odds = [math.exp(weight) for weight in (hard.against_rivals, hard.for_winner, hard.for_none)]
    assert odds == pytest.approx([37.5 / 2.5, (37.5 / 40) / (2.5 / 20), (17.5 / 20) / (0.5 / 40)])
    easy = grade(sat(1, Outcome.WON, 1, 37) + sat(1, Outcome.WON, 2, 2) + unanswerable)
    assert math.exp(easy.against_rivals) == pytest.approx(15 / 4)
    assert not grade(sat(2, Outcome.WON, 2, 11)).passed


@pytest.mark.parametrize(("cardinality", "rival"), [(Cardinality.ONE_TO_ONE, 0.5), (Cardinality.MANY_TO_MANY, 1)])
def test_a_win_shifts_scores_by_its_margin(cardinality, rival):
    exam = replace(grade([]), for_winner=2, against_rivals=3)
    candidates = candidates_of([0, 0, 0], [1, 2, 3], [1, 0.5, 0], cardinality)
    after = weigh(candidates, [Verdict(Ballot(0, (1, 2)), Outcome.WON, 2, 0.5)], exam, cardinality)
    assert (after.target.tolist(), after.score.tolist()) == ([2, 1, 3], [1.5, rival, 0])

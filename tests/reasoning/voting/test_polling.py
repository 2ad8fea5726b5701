"""Orders, counts and stages."""

import math
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulated import SimulatedVoter, always_a, knowing, rambling
from reasoning.errors import KgalignError
from reasoning.llm.voter import Failure
from reasoning.voting.ballots import Ballot, Outcome
from reasoning.voting.polling import PollingStation
from reasoning.voting.settings import PAPER, Order, Stage, VotingSettings
from reasoning.voting.tally import Tally, draw_orders
from tests.reasoning.voting.graphs import problem_of

DEFAULT = VotingSettings(rounds=5)
BALLOT = Ballot(0, (0, 1, 2, 3, 4))
TARGETS = {name: {"size": "1", "near": ">v"} for name in "vwxyz"}
RICH = problem_of({"s": {"size": "1", "near": ">n"}, "n": {}}, TARGETS)
RIGHT = knowing([(0, 3)], 1.0)


class Faulty(SimulatedVoter):
    """Its habit may give a Failure in place of a text."""

    def ask(self, questions):
        for index, reply in super().ask(questions):
            yield index, reply.text if isinstance(reply.text, Failure) else reply


def hold(habit, voting=DEFAULT, problem=RICH, earlier=()):
    rounds = []
    [verdict] = PollingStation(problem, (), voting, Faulty("v", habit)).hold([BALLOT], rounds.append, earlier)
    return verdict, rounds


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(1, 50), st.integers(1, 25), st.sampled_from(Order))
def test_a_stage_s_orders_are_distinct_permutations(size, rounds, order):
    voting, ballot = VotingSettings(rounds=rounds, order=order), Ballot(7, tuple(range(size)))
    for orders in draw_orders(ballot, voting, 2):
        assert len(set(orders)) == len(orders) == min(rounds, math.factorial(size))
        assert {tuple(sorted(drawn)) for drawn in orders} == {ballot.candidates}
    in_exam = [drawn for orders in draw_orders(replace(ballot, answer=0), voting, 2) for drawn in orders]
    assert len(set(in_exam)) == len(in_exam)


def test_the_first_order_can_be_the_selector_s_or_its_reverse():
    first = [draw_orders(BALLOT, VotingSettings(order=order), 1)[0][0] for order in (Order.SIMILARITY, Order.REVERSED)]
    assert first == [(0, 1, 2, 3, 4), (4, 3, 2, 1, 0)]


@pytest.mark.parametrize(
    ("picks", "by_paper", "by_majority"),
    [("1111222", 1, 1), ("1112234", 1, None), ("1112223", None, None), ("1123456", None, None), ("111----", 1, None)],
)
def test_winners_of_seven_rounds(picks, by_paper, by_majority):
    votes = [None if pick == "-" else int(pick) for pick in picks]
    assert Tally(votes, 7, PAPER.votes_to_win(7)).winner == by_paper
    assert Tally(votes, 7, VotingSettings(rounds=7).votes_to_win(7)).winner == by_majority


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from([0, 0, 1, 2, None]), min_size=1, max_size=9), st.integers(1, 9))
def test_stopping_early_never_changes_the_winner(picks, needed):
    asked = 0
    while more := Tally(picks[:asked], len(picks), needed).rounds_to_settle:
        asked += more
    assert Tally(picks[:asked], len(picks), needed).winner == Tally(picks, len(picks), needed).winner


def test_a_unanimous_ballot_stops_at_a_majority_unless_it_is_the_paper_s():
    verdict, rounds = hold(RIGHT)
    assert (verdict.outcome, verdict.winner, verdict.margin, len(rounds)) == (Outcome.WON, 3, 1, 3)
    verdict, rounds = hold(RIGHT, PAPER)
    assert Counter(held.stage for held in rounds) == {Stage.ATTRIBUTE: 7}
    assert "None of these" not in rounds[0].prompt


def test_by_default_two_against_two_is_a_split():
    picks = iter([3, 1, 3, 1] * 2)
    verdict, rounds = hold(lambda question: question.labels[question.order.index(next(picks))], VotingSettings())
    assert (verdict.outcome, len(rounds)) == (Outcome.UNRESOLVED, 8)


def test_the_relation_stage_follows_a_split_and_stages_are_not_added():
    verdict, rounds = hold(lambda question: RIGHT(question) if "relations" in question.prompt else "A")
    assert (verdict.winner, rounds[0].stage, rounds[-1].stage) == (3, Stage.ATTRIBUTE, Stage.RELATION)
    twice = {Stage.ATTRIBUTE: iter([3, 3, 1, 2, 0]), Stage.RELATION: iter([3, 3, 1, 2, 0])}

    def two_a_stage(question):
        stage = Stage.RELATION if "relations" in question.prompt else Stage.ATTRIBUTE
        return question.labels[question.order.index(next(twice[stage]))]

    assert hold(two_a_stage)[0].outcome == Outcome.UNRESOLVED


@pytest.mark.parametrize(
    ("source", "targets", "stages"),
    [
        ({"s": {"near": ">n"}, "n": {}}, TARGETS, {Stage.RELATION}),
        ({"s": {}}, TARGETS, {Stage.ATTRIBUTE, Stage.RELATION}),
        ({"s": {}}, {name: {} for name in TARGETS}, {Stage.KNOWLEDGE}),
    ],
)
def test_stages_without_triples_are_skipped(source, targets, stages):
    verdict, rounds = hold(always_a, problem=problem_of(source, targets))
    assert verdict.outcome == Outcome.UNRESOLVED
    assert {held.stage for held in rounds} == stages


def test_rambling_is_stored_as_it_came_and_elects_nobody():
    verdict, rounds = hold(rambling)
    assert verdict.outcome == Outcome.UNRESOLVED
    assert {(held.pick, held.reply.text) for held in rounds} == {(None, rambling(None))}


def test_a_failed_request_is_no_vote_and_a_retry_asks_only_for_it():
    results = iter([None, Failure("down"), None])
    verdict, rounds = hold(lambda question: next(results) or RIGHT(question))
    assert (verdict.outcome, verdict.error, [held.number for held in rounds]) == (Outcome.FAILED, "down", [1, 3])
    verdict, more = hold(RIGHT, earlier=rounds)
    assert (verdict.winner, [held.number for held in more]) == (3, [2])


def test_a_prompt_that_is_always_too_long_fails_its_case():
    verdict, rounds = hold(lambda question: Failure("too long", too_long=True))
    assert (verdict.outcome, rounds) == (Outcome.FAILED, [])


@pytest.mark.parametrize(
    "bad",
    [
        {"candidate_count": 51},
        {"rounds": 0},
        {"rounds": "3"},
        {"threshold": 6},
        {"budget": 9},
        {"stages": []},
        {"order": "x"},
        {"exam": "no"},
    ],
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(KgalignError):
        DEFAULT.changed(bad)


def test_settings_survive_json_and_the_paper_s_threshold_follows_its_rounds():
    assert VotingSettings.from_json(PAPER.to_json() | {"voter": 3}) == PAPER
    assert [PAPER.changed({"rounds": rounds}).threshold for rounds in (1, 7, 10)] == [1, 3, 5]

import numpy as np
import pytest

from alignment_app.models.cases import Case, Claim
from alignment_app.queries.cases import Selection, select_cases
from alignment_app.services.batches import record_batch, undo_batch
from alignment_app.services.cases import VoteResult, apply_votes
from alignment_app.services.decisions import undo
from benchmarks.prepared import alignment_of, user_called
from reasoning.links import Link
from reasoning.matching import marginals
from reasoning.settings import Cardinality
from tests.alignment_app.reviewing import SCORES, case, graph_of, number, probability, propose, say, towns


@pytest.fixture
def alignment(db):
    return towns()


def probabilities(alignment):
    return {(c.source, c.target): c.probability for c in Claim.objects.filter(run=alignment.current_run)}


def queue(alignment, name="unresolved"):
    return [each.source for each in select_cases(alignment.current_run, Selection(name))]


def test_a_rival_loses_the_target_and_its_case_is_worth_less(alignment):
    before = case(alignment, "north").priority
    assert number(alignment, "north") in queue(alignment, "contested")
    say(alignment, "ada", "confirmed", "south", "Port")
    assert probability(alignment, "north", "Port") < 1e-9
    assert probability(alignment, "north", "Harbour") == pytest.approx(np.e / (1 + np.e))
    assert queue(alignment, "contested") == []
    assert case(alignment, "north").priority < before


def test_neighbours_follow_a_surprising_decision_and_ignore_an_expected_one(alignment):
    before = probability(alignment, "bank", "City")
    say(alignment, "ada", "confirmed", "sure", "Sydney")
    assert probability(alignment, "bank", "City") == pytest.approx(before)
    assert case(alignment, "mill").target == number(alignment, "Mill")
    say(alignment, "ada", "confirmed", "bank", "Town")
    assert case(alignment, "mill").target == number(alignment, "Mill2")


@pytest.mark.parametrize(
    "decision", [("confirmed", "bank", "Town"), ("rejected", "north", "Port"), ("no counterpart", "south")]
)
def test_undo_restores_every_probability(alignment, decision):
    before = probabilities(alignment)
    made = say(alignment, "ada", *decision)
    assert probabilities(alignment) != pytest.approx(before, abs=0.1)
    undo(made, user_called("ada"))
    assert probabilities(alignment) == pytest.approx(before, abs=1e-3)


def test_undo_flags_the_proposals_that_leaned_on_the_decision(alignment):
    undo(say(alignment, "ada", "confirmed", "bank", "Town"), user_called("ada"))
    assert queue(alignment, "flagged") == [number(alignment, "mill")]
    say(alignment, "ada", "confirmed", "mill", "Mill")
    assert queue(alignment, "flagged") == []


def test_undoing_a_seed_flags_the_proposals_that_the_run_built_on_it(alignment):
    seeds = record_batch(alignment, user_called("admin"), [Link("bank", "City")], "Seeds")
    propose(alignment, {"mill": {"Mill": 3.0}, "north": SCORES["north"]})
    assert case(alignment, "mill").state == "confident"
    undo_batch(seeds, user_called("admin"))
    assert queue(alignment, "flagged") == [number(alignment, "mill")]


def test_partners_found_by_search_bring_up_the_cases_that_no_candidate_fits(alignment):
    propose(alignment, {"bank": {"City": -5.0}, "mill": {"Mill": 1.5}})
    assert case(alignment, "bank").state == "confident"
    for source, target in ("lone", "Zurich"), ("odd", "Far"), ("sure", "Off"):
        say(alignment, "ada", "confirmed", source, target)
    assert queue(alignment).index(number(alignment, "bank")) < queue(alignment).index(number(alignment, "mill"))


def test_votes_move_undecided_cases_only_and_replace_earlier_votes(alignment):
    bank, town, sure = (number(alignment, name) for name in ("bank", "Town", "sure"))
    say(alignment, "ada", "confirmed", "sure", "Sydney")
    before, run = probabilities(alignment), alignment.current_run
    against = VoteResult(sure, Case.Vote.WON, None, {number(alignment, "Sydney"): -20})
    apply_votes(run, [VoteResult(bank, Case.Vote.WON, town, {town: 5.0}), against])
    assert (case(alignment, "bank").target, queue(alignment, "disputed")) == (town, [bank])
    assert case(alignment, "sure").decided
    apply_votes(run, [VoteResult(bank, Case.Vote.FAILED)])
    assert (queue(alignment, "disputed"), queue(alignment, "failed")) == ([], [bank])
    assert probabilities(alignment) == pytest.approx(before, abs=1e-3)


@pytest.mark.parametrize(("winner", "disputed"), [("x", False), ("y", False), ("z", True)])
def test_a_vote_that_breaks_a_tie_disputes_nothing(db, winner, disputed):
    alignment = alignment_of(graph_of({"s": None}), graph_of(dict.fromkeys("xyz")), "Tie")
    propose(alignment, {"s": {"x": 6, "y": 6, "z": -3}})
    apply_votes(alignment.current_run, [VoteResult(0, Case.Vote.WON, number(alignment, winner))])
    assert case(alignment, "s").disputed == disputed


@pytest.mark.parametrize("seed", range(2))
def test_local_updates_stay_close_to_solving_everything_again(db, seed):
    random, size = np.random.default_rng(seed), 60
    sources, targets = [f"s{n:02}" for n in range(size)], [f"t{n:02}" for n in range(size)]
    alignment = alignment_of(graph_of(dict.fromkeys(sources)), graph_of(dict.fromkeys(targets)), "Random")
    scores = {s: {t: random.normal(0, 3) for t in random.choice(targets, 4, replace=False)} for s in sources}
    propose(alignment, scores)
    for source in sources[:15]:
        target = next(iter(scores.pop(source)), None)
        say(alignment, "ada", *(("confirmed", source, target) if target else ("no counterpart", source)))
        for listed in scores.values():
            listed.pop(target, None)
    pairs = np.array([(int(s[1:]), int(t[1:])) for s, listed in scores.items() for t in listed], np.int32)
    score = np.array([value for listed in scores.values() for value in listed.values()], np.float32)
    live = probabilities(alignment)
    exact = marginals(score, pairs[:, 0], pairs[:, 1], Cardinality.ONE_TO_ONE)
    assert [live[source, target] for source, target in pairs] == pytest.approx(exact, abs=0.03)

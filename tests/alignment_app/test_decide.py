from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from alignment_app.models.alignments import Alignment
from alignment_app.models.decisions import Decision
from alignment_app.queries.cases import open_links
from alignment_app.queries.decisions import last_undoable, standing_links
from alignment_app.services.batches import reopen
from alignment_app.services.decisions import Conflict, TargetTaken, undo
from benchmarks.prepared import stored, user_called
from reasoning.errors import KgalignError
from reasoning.links import Status
from tests.alignment_app.reviewing import (
    SCORES,
    SOURCES,
    TARGETS,
    case,
    graph_of,
    in_force,
    number,
    propose,
    say,
    towns,
)


@pytest.fixture
def alignment(db):
    return towns()


def test_a_confirmed_link_carries_its_author_names_and_probability(alignment):
    proposed = case(alignment, "bank").probability
    say(alignment, "ada", "confirmed", "bank", "City")
    say(alignment, "bob", "confirmed", "lone", "Zurich")
    bank, lone = standing_links(alignment, [Status.CONFIRMED])
    assert (bank.source_name, bank.target_name, bank.author) == ("宾士镇市", "City of Bankstown", "ada")
    assert (bank.probability, bank.by_search) == (proposed, False)
    assert (lone.probability, lone.by_search) == (None, True)
    assert case(alignment, "lone").target == number(alignment, "Zurich")
    assert "bank" not in {link.source_id for link in open_links(alignment.current_run)}


def test_rejecting_a_pair_leaves_the_case_open_on_the_next_candidate(alignment):
    say(alignment, "ada", "rejected", "bank", "City")
    assert not case(alignment, "bank").decided
    assert case(alignment, "bank").target == number(alignment, "Town")
    say(alignment, "ada", "rejected", "sure", "Sydney")
    assert (case(alignment, "sure").state, case(alignment, "sure").target) == ("unresolved", None)


def test_undo_is_another_entry_and_a_repeat_adds_none(alignment):
    decision = say(alignment, "ada", "no counterpart", "bank")
    assert not undo(decision, user_called("ada")).repeated
    assert undo(decision, user_called("ada")).repeated
    with pytest.raises(Conflict, match="ada has already undone"):
        undo(decision, user_called("bob"))
    assert [entry.kind for entry in alignment.decisions.order_by("pk")] == ["no counterpart", "undone"]
    assert case(alignment, "bank").state == "unresolved"


def test_the_undo_key_walks_back_through_the_users_own_decisions(alignment):
    mine = [say(alignment, "ada", "skipped", "mill"), say(alignment, "ada", "confirmed", "bank", "City")]
    say(alignment, "ada", "note", "bank", note="Checked on a map")
    say(alignment, "bob", "confirmed", "sure", "Sydney")
    for decision in reversed(mine):
        assert last_undoable(alignment, user_called("ada")) == decision
        undo(decision, user_called("ada"))
    assert last_undoable(alignment, user_called("ada")) is None


def test_a_repeated_key_records_one_decision_even_after_an_undo(alignment):
    first = say(alignment, "ada", "confirmed", "bank", "City", key="k")
    undo(first, user_called("ada"))
    assert say(alignment, "ada", "confirmed", "bank", "City", key="k") == first
    assert in_force(alignment) == set()
    with pytest.raises(Conflict, match="key"):
        say(alignment, "ada", "confirmed", "bank", "Town", key="k")


@pytest.mark.parametrize("second", [("confirmed", "bank", "Town"), ("rejected", "bank", "City"), ("skipped", "bank")])
def test_nothing_overwrites_a_standing_decision(alignment, second):
    say(alignment, "ada", "confirmed", "bank", "City")
    with pytest.raises(Conflict, match="ada already decided"):
        say(alignment, "bob", *second)


def test_any_change_since_the_case_was_seen_is_a_conflict_but_a_note_is_not(alignment):
    say(alignment, "bob", "note", "bank", note="Hard")
    rejection = say(alignment, "ada", "rejected", "bank", "Town", seen=0)
    with pytest.raises(Conflict, match="ada changed this case"):
        say(alignment, "bob", "confirmed", "bank", "City", seen=0)
    say(alignment, "bob", "confirmed", "bank", "City", seen=rejection.pk)


def test_a_taken_target_moves_only_when_asked_and_moves_back_on_undo(alignment):
    first = say(alignment, "ada", "confirmed", "north", "Port")
    with pytest.raises(TargetTaken) as refusal:
        say(alignment, "bob", "confirmed", "south", "Port")
    assert refusal.value.claim == first
    moved = say(alignment, "bob", "confirmed", "south", "Port", take_from=first.pk)
    assert in_force(alignment) == {("confirmed", "south", "Port")}
    assert not case(alignment, "north").decided
    undo(moved, user_called("bob"))
    assert in_force(alignment) == {("confirmed", "north", "Port")}
    assert case(alignment, "north").decision.author.username == "ada"


@pytest.mark.parametrize(("side", "names"), [("source", SOURCES), ("target", TARGETS)])
def test_a_displaced_link_does_not_return_once_a_graph_has_changed(alignment, side, names):
    first = say(alignment, "ada", "confirmed", "north", "Port")
    moved = say(alignment, "bob", "confirmed", "south", "Port", take_from=first.pk)
    Alignment.objects.filter(pk=alignment.pk).update(current_run=None, **{side: stored(graph_of(names), "Newer")})
    undo(moved, user_called("bob"))
    assert in_force(alignment) == set()


def test_many_to_one_lets_sources_share_a_target(db):
    alignment = towns(cardinality="many-to-one")
    say(alignment, "ada", "confirmed", "north", "Port")
    assert case(alignment, "south").target == number(alignment, "Port")
    say(alignment, "ada", "confirmed", "south", "Port")
    with pytest.raises(Conflict):
        say(alignment, "ada", "confirmed", "south", "Harbour")


def test_many_to_many_keeps_a_case_open_while_it_proposes_more(db):
    alignment = towns(cardinality="many-to-many")
    say(alignment, "ada", "confirmed", "bank", "City")
    assert not case(alignment, "bank").decided
    assert {link.target_id for link in open_links(alignment.current_run) if link.source_id == "bank"} == {"Town"}
    rejection = say(alignment, "ada", "rejected", "bank", "Town")
    assert case(alignment, "bank").decided
    undo(rejection, user_called("ada"))
    assert not case(alignment, "bank").decided


@pytest.mark.parametrize(
    "arguments",
    [
        ("confirmed", "nobody", "City"),
        ("confirmed", "bank", "Nowhere"),
        ("confirmed", "bank"),
        ("confirmed", "ba\0nk", "City"),
        ("no counterpart", "bank", "City"),
        ("seed", "bank", "City"),
        ("note", "bank"),
    ],
)
def test_a_malformed_decision_is_refused(alignment, arguments):
    with pytest.raises(KgalignError):
        say(alignment, "ada", *arguments)
    assert not alignment.decisions.exists()


def test_a_new_run_overwrites_nothing_and_undo_brings_back_the_old_candidates(alignment):
    link = say(alignment, "ada", "confirmed", "bank", "Town")
    say(alignment, "ada", "rejected", "north", "Port")
    say(alignment, "ada", "skipped", "mill")
    propose(alignment, {source: scores for source, scores in SCORES.items() if source != "bank"})
    assert case(alignment, "bank").decision == link
    assert case(alignment, "north").target == number(alignment, "Harbour")
    assert case(alignment, "mill").state == "skipped"
    undo(link, user_called("ada"))
    assert case(alignment, "bank").target == number(alignment, "City")


def test_no_counterpart_holds_for_one_version_of_the_target(alignment):
    say(alignment, "ada", "no counterpart", "lone")
    say(alignment, "ada", "confirmed", "sure", "Sydney")
    changed = say(alignment, "ada", "confirmed", "bank", "City")
    alignment.target, alignment.current_run = stored(graph_of(TARGETS | {"Atlantis": "Atlantis"}), "Newer"), None
    alignment.save()
    reopen(alignment, user_called("admin"), [changed.pk], "New version")
    propose(alignment, {"lone": {"Atlantis": 1.0}, "bank": {"City": 9.0}})
    assert in_force(alignment) == {("confirmed", "sure", "Sydney")}
    assert (case(alignment, "bank").state, case(alignment, "bank").flag) == ("unresolved", "changed")
    say(alignment, "ada", "confirmed", "lone", "Atlantis")


def test_of_two_curators_who_race_for_a_target_one_gets_it(transactional_db):
    alignment = towns()

    def attempt(name, source):
        try:
            return say(alignment, name, "confirmed", source, "Port")
        except TargetTaken as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        outcomes = pool.map(attempt, ["ada", "bob"], ["north", "south"])
    assert {type(outcome) for outcome in outcomes} == {Decision, TargetTaken}

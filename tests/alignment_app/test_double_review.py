import pytest
from django.urls import reverse

from alignment_app.queries.cases import Selection, cases_for
from alignment_app.services.decisions import Conflict, undo
from benchmarks.prepared import user_called
from tests.alignment_app.reviewing import case, in_force, number, probability, say, towns


@pytest.fixture
def alignment(db):
    return towns(double_review=True)


def is_queued_for(alignment, name):
    return case(alignment, "bank") in cases_for(user_called(name), alignment.current_run, Selection())


def test_one_answer_counts_for_nothing_until_a_second_agrees(alignment):
    before = probability(alignment, "mill", "Mill2")
    say(alignment, "ada", "confirmed", "bank", "Town")
    assert (in_force(alignment), probability(alignment, "mill", "Mill2")) == (set(), pytest.approx(before))
    assert (is_queued_for(alignment, "ada"), is_queued_for(alignment, "bob")) == (False, True)
    with pytest.raises(Conflict, match="You already"):
        say(alignment, "ada", "confirmed", "bank", "Town")
    say(alignment, "bob", "confirmed", "bank", "Town", seen=0)
    assert in_force(alignment) == {("confirmed", "bank", "Town")}


def test_the_second_curator_is_not_shown_the_first_answer(alignment, client):
    say(alignment, "ada", "confirmed", "bank", "Zurich", note="By the lake")
    client.force_login(user_called("bob"))
    page = client.get(reverse("review", args=[alignment.pk]), {"case": number(alignment, "bank")}).text
    assert "second, independent answer" in page
    assert not any(text in page for text in ("Zurich", "Zürich", "By the lake"))


@pytest.mark.parametrize("adjudicator", ["cy", "admin"])
def test_a_disagreement_is_settled_by_somebody_else(alignment, adjudicator):
    say(alignment, "ada", "confirmed", "bank", "Town")
    say(alignment, "bob", "no counterpart", "bank")
    assert (case(alignment, "bank").state, in_force(alignment)) == ("disagreed", set())
    with pytest.raises(Conflict, match="third curator"):
        say(alignment, "ada", "confirmed", "bank", "Town")
    ruling = say(alignment, adjudicator, "confirmed", "bank", "City")
    assert in_force(alignment) == {("confirmed", "bank", "City")}
    undo(ruling, user_called(adjudicator))
    assert case(alignment, "bank").state == "disagreed"


def test_a_rejection_needs_two_curators_as_well(alignment):
    say(alignment, "ada", "rejected", "bank", "City")
    assert (in_force(alignment), is_queued_for(alignment, "ada")) == (set(), True)
    say(alignment, "bob", "rejected", "bank", "City")
    assert in_force(alignment) == {("rejected", "bank", "City")}


def test_an_answer_is_withdrawn_only_by_its_author_and_only_while_it_waits(alignment):
    first = say(alignment, "ada", "confirmed", "bank", "Town")
    with pytest.raises(Conflict, match="Only its author"):
        undo(first, user_called("bob"))
    second = say(alignment, "bob", "confirmed", "bank", "Town")
    with pytest.raises(Conflict, match="settled"):
        undo(first, user_called("ada"))
    undo(second, user_called("bob"))
    undo(first, user_called("ada"))
    assert is_queued_for(alignment, "ada")

"""A batch of several pieces is all or nothing, although others may write between the pieces."""

import pytest
from django.utils import timezone

from alignment_app.models.jobs import Job
from alignment_app.queries.decisions import standing, standing_links
from alignment_app.services import batches
from alignment_app.services.decisions import Conflict, decide
from alignment_app.services.exports import create_export
from alignment_app.services.link_imports import import_links, undo_import
from reasoning.errors import KgalignError
from reasoning.links import Link, Status
from tests.alignment_app.linking import PAIRS, demo_alignment, table
from tests.alignment_app.working import drain

pytestmark = pytest.mark.django_db
FIVE = PAIRS[:5]


class Killed(BaseException):
    pass


@pytest.fixture
def between(monkeypatch):
    """Takes what is to happen between a batch's first two transactions."""
    monkeypatch.setattr(batches, "ROWS_A_PIECE", 2)
    locked = batches.locked

    def arrange(event):
        calls = []

        def lock(alignment_id):
            calls.append(alignment_id)
            if len(calls) == 2:
                event()
            return locked(alignment_id)

        monkeypatch.setattr(batches, "locked", lock)

    return arrange


def kill():
    raise Killed


def exported(alignment):
    return {(link.source_id, link.target_id) for link in standing_links(alignment, [Status.SEED, Status.CONFIRMED])}


def let_leases_run_out():
    Job.objects.update(due_at=timezone.now())
    drain()


def test_a_curator_decides_between_the_pieces_and_prevails(between):
    alignment, user = demo_alignment()

    def meanwhile():
        assert (standing(alignment).count(), exported(alignment)) == (2, set())
        decide(alignment, user, "rejected", *FIVE[4])

    between(meanwhile)
    record = import_links(alignment, user, table(*FIVE), "seeds")
    assert (record.count, exported(alignment)) == (4, set(FIVE[:4]))
    assert "1 left out because the opposite was decided" in record.warnings[0]
    assert not Job.objects.exists()


def test_an_interrupted_import_is_taken_back_and_can_be_repeated(between):
    alignment, user = demo_alignment()
    between(kill)
    with pytest.raises(Killed):
        import_links(alignment, user, table(*FIVE), "seeds")
    drain()
    assert (standing(alignment).count(), create_export(alignment, user).total) == (2, 0)
    with pytest.raises(Conflict, match="Try again"):
        import_links(alignment, user, table(*FIVE), "seeds")
    let_leases_run_out()
    assert not standing(alignment).exists()
    assert import_links(alignment, user, table(*FIVE), "seeds").count == 5


def test_an_interrupted_undo_is_finished(between):
    alignment, user = demo_alignment()
    record = import_links(alignment, user, table(*FIVE), "seeds")
    between(kill)
    with pytest.raises(Killed):
        undo_import(record, user)
    assert (standing(alignment).count(), exported(alignment)) == (3, set())
    let_leases_run_out()
    assert (standing(alignment).count(), alignment.decisions.filter(kind="undone").count()) == (0, 5)
    assert not alignment.batches.filter(complete=False).exists()


def test_a_batch_that_was_taken_for_dead_goes_no_further(between):
    alignment, user = demo_alignment()
    between(let_leases_run_out)
    with pytest.raises(Conflict, match="held up"):
        import_links(alignment, user, table(*FIVE), "seeds")
    assert (standing(alignment).count(), alignment.link_imports.count()) == (0, 0)


def test_a_refusal_at_the_end_takes_back_the_earlier_pieces(between):
    alignment, user = demo_alignment()

    def refuse(batch):
        raise KgalignError("No.")

    with pytest.raises(KgalignError, match="No"):
        batches.record_batch(alignment, user, [Link(*pair) for pair in FIVE], "Five", conclude=refuse)
    assert (standing(alignment).count(), Job.objects.count()) == (0, 0)

import pytest
from django.urls import reverse

from alignment_app.queries.cases import open_links
from alignment_app.services import cases
from alignment_app.services.batches import record_batch, undo_batch
from alignment_app.services.decisions import undo
from benchmarks.prepared import user_called
from reasoning.links import Link, Status
from tests.alignment_app.reviewing import case, in_force, number, say, towns
from tests.alignment_app.working import drain


@pytest.fixture
def alignment(db):
    return towns()


def test_a_batch_leaves_out_what_clashes_and_says_why(alignment):
    say(alignment, "ada", "rejected", "bank", "City")
    say(alignment, "ada", "no counterpart", "lone")
    before = in_force(alignment)
    pairs = ["bank City", "lone Zurich", "north Port", "north Port", "north Harbour", "south Port", "x Mill", "mill X"]
    batch = record_batch(alignment, user_called("admin"), [Link(*pair.split()) for pair in pairs], "Seeds")
    assert in_force(alignment) == before | {("seed", "north", "Port")}
    assert (batch.recorded, len(batch.warnings)) == (1, 7)
    assert "1 left out because the opposite was decided (the first is bank)." in batch.warnings


def test_a_batch_is_undone_as_one_act_that_spares_later_decisions(alignment):
    admin = user_called("admin")
    batch = record_batch(alignment, admin, [Link("bank", "City", Status.AUDITED), Link("sure", "Sydney")], "Audit")
    undo(case(alignment, "bank").decision, admin)
    say(alignment, "ada", "confirmed", "bank", "Town")
    undo_batch(batch, admin)
    undo_batch(batch, admin)
    assert in_force(alignment) == {("confirmed", "bank", "Town")}
    assert case(alignment, "sure").state == "confident"
    assert alignment.decisions.filter(kind="undone").count() == 2


def test_a_large_batch_stands_at_once_and_a_worker_updates_its_cases(alignment, monkeypatch):
    monkeypatch.setattr(cases, "FOLLOWED_AT_ONCE", 1)
    record_batch(alignment, user_called("admin"), [Link("south", "Port"), Link("sure", "Sydney")], "Import")
    links = {(link.source_id, link.target_id) for link in open_links(alignment.current_run)}
    assert not links & {("sure", "Sydney"), ("north", "Port")}
    drain("follow-batch")
    assert case(alignment, "south").decided
    assert case(alignment, "north").target == number(alignment, "Harbour")


def post_rows(client, alignment, action, *pairs):
    rows = [f"{number(alignment, source)}:{number(alignment, target)}" for source, target in pairs]
    data = {"key": "k", "run": alignment.current_run_id, "action": action, "case": rows}
    return client.post(reverse("bulk_decide", args=[alignment.pk]), data, follow=True)


def test_ticked_rows_are_decided_once_as_shown_and_can_be_undone(alignment, client):
    client.force_login(user_called("ada"))
    for _ in range(2):
        post_rows(client, alignment, "confirmed", ("bank", "Town"), ("sure", "Sydney"))
    assert in_force(alignment) == {("confirmed", "bank", "Town"), ("confirmed", "sure", "Sydney")}
    client.post(reverse("bulk_undo", args=[alignment.pk, alignment.batches.get().pk]))
    assert in_force(alignment) == set()


def test_the_list_cannot_undo_an_import(alignment, client):
    client.force_login(user_called("ada"))
    seeds = record_batch(alignment, user_called("admin"), [Link("sure", "Sydney")], "Seeds")
    assert client.post(reverse("bulk_undo", args=[alignment.pk, seeds.pk])).status_code == 404


def test_bulk_actions_are_no_way_round_double_review(db, client):
    alignment = towns(double_review=True)
    client.force_login(user_called("ada"))
    assert "only an admin" in post_rows(client, alignment, "no counterpart", ("bank", "City")).text
    client.force_login(user_called("admin"))
    post_rows(client, alignment, "no counterpart", ("bank", "City"))
    assert in_force(alignment) == {("no counterpart", "bank", "")}

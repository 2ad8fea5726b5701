import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from alignment_app.models.alignments import Alignment
from alignment_app.models.decisions import Decision
from alignment_app.models.graphs import GraphVersion
from alignment_app.models.runs import Candidate, Run
from alignment_app.queries import overview
from alignment_app.queries.cases import open_links
from alignment_app.services.alignments import change_alignment, delete_run
from alignment_app.services.audits import judge, start_audit
from alignment_app.services.decisions import decide
from alignment_app.services.exports import create_export
from alignment_app.services.runs import start_run
from reasoning.errors import KgalignError
from tests.alignment_app.conftest import NO_ENCODER, demo_file
from tests.alignment_app.working import drain


def create(client, source, target, seeds):
    form = {"source": source.pk, "target": target.pk, "cardinality": "one-to-one", "seeds": seeds}
    return client.post(reverse("alignment_new"), form, follow=True)


def test_swapped_seeds_are_named_and_leave_no_alignment(admin_client, alignment):
    page = create(admin_client, alignment.target, alignment.source, demo_file("seeds.tsv"))
    assert "swapped" in page.text
    assert list(Alignment.objects.all()) == [alignment]


def test_seeds_with_unknown_ids_are_reported(admin_client, alignment):
    seeds = ContentFile(demo_file("seeds.tsv").read() + b"nowhere\tnothing\n", "seeds.tsv")
    page = create(admin_client, alignment.source, alignment.target, seeds)
    assert "Seed links read: 12." in page.text
    assert "nowhere" in page.text


def test_cardinality_cannot_be_tightened_against_standing_links(run, alignment, admin):
    settings = {"name": "Islands", "types": [], "double_review": False}
    change_alignment(alignment, cardinality="many-to-one", **settings)
    first, second = list(open_links(run))[:2]
    for link in (first, second):
        decide(alignment, admin, "confirmed", link.source_id, first.target_id)
    with pytest.raises(KgalignError, match=f"{first.target_id} has 2 links"):
        change_alignment(alignment, cardinality="one-to-one", **settings)


def test_chosen_types_narrow_the_next_run(admin_client, run, alignment, admin):
    form = {"name": "Islands", "cardinality": "one-to-one", "types": [alignment.source.classes[0][0]]}
    admin_client.post(reverse("alignment_settings", args=[alignment.pk]), form)
    second = start_run(alignment, admin, NO_ENCODER)
    drain()
    assert 0 < second.cases.count() < run.cases.count()


def test_deleting_says_how_many_decisions_go_and_asks(admin_client, run, alignment, admin):
    judge(start_audit(alignment, admin, 0.5, 1, 2), admin, 1, "right")
    create_export(alignment, admin)
    address = reverse("alignment_delete", args=[alignment.pk])
    assert "13 decisions" in admin_client.post(address, {"name": "something else"}).text
    assert Decision.objects.count() == 13
    admin_client.post(address, {"name": "Islands"})
    assert not any(model.objects.exists() for model in (Alignment, Run, Candidate, Decision))
    assert GraphVersion.objects.count() == 2


def test_deleting_an_old_run_keeps_the_decisions_made_on_it(run, alignment, admin):
    link = next(open_links(run))
    decide(alignment, admin, "confirmed", link.source_id, link.target_id)
    with pytest.raises(KgalignError, match="under review"):
        delete_run(run)
    start_run(alignment, admin, NO_ENCODER)
    drain()
    delete_run(run)
    assert (alignment.runs.count(), alignment.decisions.count()) == (1, 13)


def test_the_overview_counts_progress_and_agreement(admin_client, run, alignment, admin):
    before = overview.case_standing(run)
    *agreed, overruled = list(open_links(run))[:3]
    for link in agreed:
        decide(alignment, admin, "confirmed", link.source_id, link.target_id)
    decide(alignment, admin, "no counterpart", overruled.source_id)
    after = overview.case_standing(run)
    assert (before.by_state["decided"], after.by_state["decided"]) == (12, 15)
    assert sum(after.undecided_by_probability) == after.total - 15
    assert [(row.agreed, row.of) for row in overview.agreement(run)] == [(2, 3), (0, 0)]
    assert overview.pace(alignment).decided[-1] == 3
    assert "2 of 3" in admin_client.get(reverse("overview", args=[alignment.pk])).text

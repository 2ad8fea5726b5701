from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.http import QueryDict
from django.urls import reverse
from django.utils.html import escape
from django.utils.http import urlencode

from alignment_app.jobs import cancel
from alignment_app.models.jobs import Job
from alignment_app.queries.cases import open_links
from alignment_app.queries.votes import voting_with
from alignment_app.services import evaluation
from alignment_app.services.link_imports import import_links, undo_import
from alignment_app.services.runs import start_run
from benchmarks.simulated import SimulatedVoter, always_last
from reasoning.settings import Method, RetrievalSettings
from reasoning.voting.settings import VotingSettings
from tests.alignment_app.conftest import NO_ENCODER, demo_file
from tests.alignment_app.working import drain

REFERENCE = Path(__file__).parents[1] / "data" / "demo_reference.tsv"


@pytest.fixture
def reference(alignment, admin):
    return import_links(alignment, admin, ContentFile(REFERENCE.read_bytes(), name="<b>answers.tsv"), "reference")


@pytest.fixture
def show(admin_client, alignment):
    def load(**query):
        page = admin_client.get(
            address := reverse("evaluation", args=[alignment.pk], query=QueryDict(urlencode(query, doseq=True)))
        )
        return admin_client.post(address) if f'hx-post="{escape(address)}"' in page.text else page

    return load


def figures(response):
    return [result.evaluation.whole_graph for result in response.context["results"]]


def test_the_page_says_what_is_missing(show, alignment, admin, reference):
    assert "No finished run" in show().text
    undo_import(reference, admin)
    assert "No reference links" in show().text


def test_the_figures_are_those_of_the_runs_links(run, reference, show):
    answers = {tuple(line.split("\t")[:2]) for line in REFERENCE.read_text(encoding="utf-8").splitlines()[1:]}
    links = {(link.source_id, link.target_id) for link in open_links(run)}
    response = show(complete="on")
    (found,) = figures(response)
    assert (found.precision, found.recall) == (len(links & answers) / len(links), len(links & answers) / len(answers))
    assert f"{found.f1:.3f}" in response.text
    assert response.text.count('<svg class="plot"') == 3
    assert "<b>answers" not in response.text


def test_a_get_stores_nothing(run, reference, admin_client):
    assert admin_client.get(reverse("evaluation", args=[run.alignment_id])).context["waiting"]
    assert admin_client.get(f"/api/v1/alignments/{run.alignment_id}/runs/{run.pk}/evaluation").status_code == 404
    assert not run.measurements.exists()


def test_runs_stand_side_by_side(run, reference, show, alignment, admin):
    start_run(alignment, admin, RetrievalSettings(Method.GCN_ALIGN, epochs=5))
    drain()
    first, second = figures(show())
    assert first.f1 > second.f1
    assert figures(show(run=[2, "x", "9" * 30])) == [second]


def test_votes_get_a_column_of_their_own(reference, show, alignment, admin, monkeypatch):
    for module in ("voting", "ballots"):
        monkeypatch.setattr(f"alignment_app.services.{module}.connect", lambda *_: SimulatedVoter("last", always_last))
    trusting = VotingSettings(exam=False, every_entity=True, offer_none=False, rounds=1)
    start_run(alignment, admin, NO_ENCODER, voting_with(None, trusting))
    drain()
    before, after = figures(show())
    assert before.hits_at(1) > after.hits_at(1)


def test_a_large_run_is_measured_once_by_a_worker(run, reference, show, monkeypatch, django_assert_max_num_queries):
    monkeypatch.setattr(evaluation, "SMALL", 0)
    assert show().context["waiting"]
    assert show().context["waiting"]
    assert Job.objects.filter(kind="evaluate").count() == 1
    drain()
    with django_assert_max_num_queries(12) as asked:
        assert figures(show())
    assert not any("alignment_app_candidate" in query["sql"] for query in asked.captured_queries)


def test_a_cancelled_evaluation_waits_to_be_asked_again(run, reference, show, admin_client, monkeypatch):
    monkeypatch.setattr(evaluation, "SMALL", 0)
    show()
    cancel(Job.objects.filter(kind="evaluate"))
    assert "was cancelled" in show().text
    assert admin_client.post(reverse("evaluate_again", args=[run.alignment_id, run.pk]), follow=True).context["waiting"]


def test_a_new_reference_is_measured_anew(run, reference, show, alignment, admin):
    assert figures(show())
    import_links(alignment, admin, demo_file("seeds.tsv"), "reference")
    assert "no link beyond the seeds" in show().text


def test_strangers_see_nothing(run, reference, admin_client, show):
    admin_client.force_login(User.objects.create(username="eve"), backend="django.contrib.auth.backends.ModelBackend")
    assert show().status_code == 404

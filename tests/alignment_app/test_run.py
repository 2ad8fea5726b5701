import numpy as np
import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse

from alignment_app.jobs import Work
from alignment_app.models.jobs import Job, Worker
from alignment_app.models.runs import Run
from alignment_app.queries.cases import open_links
from alignment_app.queries.decisions import standing
from alignment_app.queries.runs import load_problem, load_retrieval
from alignment_app.services import encoding, runs
from alignment_app.services.alignments import create_alignment
from alignment_app.services.decisions import decide
from reasoning.errors import KgalignError
from reasoning.pipeline import retrieve
from reasoning.retrieval.selector import Workspace
from reasoning.settings import Method, RetrievalSettings
from tests.alignment_app.conftest import NO_ENCODER
from tests.alignment_app.working import drain


def test_the_stored_run_is_what_the_engine_gives_without_a_database(run):
    problem = load_problem(run)
    direct, stored = retrieve(problem, NO_ENCODER, Workspace()), load_retrieval(run)
    assert (run.state, len(problem.known.confirmed)) == ("done", 12)
    for column in ("source", "target", "score", "probability", "evidence"):
        np.testing.assert_array_equal(getattr(stored.candidates, column), getattr(direct.candidates, column))
    assert stored.predicate_map == direct.predicate_map


def test_the_form_starts_a_run_and_its_page_follows_it(admin_client, alignment):
    form = {"method": "default", "candidate_count": 3, "voting-voter": "none"}
    page = admin_client.post(reverse("run_new", args=[alignment.pk]), form, follow=True)
    assert "Waiting for a worker" in page.text
    drain()
    run = alignment.runs.get()
    assert "Finished in" in admin_client.get(page.request["PATH_INFO"]).text
    assert max(run.candidates.filter(practice=False).values_list("rank", flat=True)) == 3
    assert "under review" in admin_client.get(reverse("run_list", args=[alignment.pk])).text


def test_a_new_run_obeys_decisions_and_changes_none(run, alignment, admin):
    wrong, right, alone = list(open_links(run))[:3]
    decide(alignment, admin, "rejected", wrong.source_id, wrong.target_id)
    decide(alignment, admin, "confirmed", right.source_id, right.target_id)
    decide(alignment, admin, "no counterpart", alone.source_id)
    before = list(standing(alignment).values())
    second = runs.start_run(alignment, admin, NO_ENCODER)
    drain()
    known = load_problem(second).known
    assert (len(known.confirmed), len(known.rejected), len(known.unmatched)) == (13, 1, 1)
    proposed = {link.source_id: link.target_id for link in open_links(second)}
    assert proposed.get(wrong.source_id) != wrong.target_id
    assert not {right.source_id, alone.source_id} & proposed.keys()
    assert list(standing(alignment).values()) == before


def test_a_cancelled_run_is_never_reviewed_and_frees_the_alignment(alignment, admin):
    first = runs.start_run(alignment, admin, NO_ENCODER)
    with pytest.raises(KgalignError, match="Run 1 is still going"):
        runs.start_run(alignment, admin, NO_ENCODER)
    runs.cancel_run(first)
    drain()
    alignment.refresh_from_db()
    assert (first.state, alignment.current_run) == ("cancelled", None)
    assert runs.start_run(alignment, admin, NO_ENCODER).number == 2


def test_a_run_killed_while_storing_doubles_no_candidate(run, alignment, admin, monkeypatch):
    second, store = runs.start_run(alignment, admin, NO_ENCODER), runs._store_candidates

    def store_then_die(*arguments, **options):
        store(*arguments, **options)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(runs, "_store_candidates", store_then_die)
        drain()
    assert second.candidates.exists()
    second.jobs.update(due_at=second.started)
    drain()
    assert second.candidates.count() == run.candidates.count()
    assert Run.objects.get(pk=second.pk).state == "done"


def test_a_model_that_cannot_be_loaded_fails_the_run_with_its_name(alignment, admin, tmp_path):
    run = runs.start_run(alignment, admin, RetrievalSettings(encoder=str(tmp_path)))
    drain()
    run.refresh_from_db()
    assert run.state == "failed"
    assert str(tmp_path) in run.error


def test_what_cannot_work_is_refused_before_it_is_queued(alignment, admin):
    unseeded = create_alignment(admin, "", alignment.source, alignment.target).alignment
    member = User.objects.create(username="member")
    refused = [
        ("trains on seeds", unseeded, admin, RetrievalSettings(Method.GCN_ALIGN), None),
        ("Only a site admin", alignment, member, RetrievalSettings(encoder="any/model"), None),
        ("go together", alignment, admin, RetrievalSettings(Method.FILE), None),
        ("other.tsv", alignment, admin, RetrievalSettings(Method.FILE), ContentFile(b"a\tb\n1\t2\n", "other.tsv")),
    ]
    for message, where, user, settings, file in refused:
        with pytest.raises(KgalignError, match=message):
            runs.start_run(where, user, settings, candidate_file=file)
    assert not Run.objects.exists()


def test_another_tools_candidates_are_reviewed_like_ours(run, alignment, admin):
    link = next(open_links(run))
    table = f"source_id\ttarget_id\tprobability\n{link.source_id}\t{link.target_id}\t0.9\n"
    second = runs.start_run(
        alignment, admin, RetrievalSettings(Method.FILE), None, ContentFile(table.encode(), "c.tsv")
    )
    drain()
    assert [(found.source_id, found.target_id) for found in open_links(second)] == [(link.source_id, link.target_id)]


def test_encoding_in_chunks_gives_the_same_vectors_and_leaves_nothing(alignment, admin, monkeypatch):
    model, texts = "sentence-transformers/all-MiniLM-L6-v2", [f"harbour {number}" for number in range(7)]
    monkeypatch.setattr(encoding, "TEXTS_A_CHUNK", 3)
    Worker.objects.bulk_create(Worker(host="here", pid=pid, queue="retrieval") for pid in (1, 2))
    jobs = runs.start_run(alignment, admin).jobs
    jobs.update(state=Job.State.RUNNING)
    work = Work(jobs.get())
    shared = encoding.SharedEncoding(work)(model, texts, work.progress)
    np.testing.assert_allclose(shared, encoding.encode(model, texts), atol=0.01)
    assert work.checkpoint["chunks_done"] == 3
    assert (jobs.count(), default_storage.listdir("vectors")[1]) == (1, [])

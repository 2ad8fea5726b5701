"""Starting a run, and the job that retrieves and stores its candidates."""

import uuid
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings as site
from django.contrib.auth.models import User
from django.core.files import File
from django.db.models import Max
from django.utils import timezone

from alignment_app import jobs
from alignment_app.jobs import JobKind, Work
from alignment_app.models.alignments import Alignment
from alignment_app.models.bulk import delete_rows, insert_rows
from alignment_app.models.decisions import Decision
from alignment_app.models.jobs import Job, Queue
from alignment_app.models.runs import Candidate, Run
from alignment_app.queries.decisions import standing
from alignment_app.queries.runs import load_problem, load_retrieval, premises_now
from alignment_app.services.cases import locked, open_cases
from alignment_app.services.encoding import SharedEncoding, discard_chunks
from alignment_app.services.run_states import end_run
from alignment_app.services.uploads import local_copy
from alignment_app.services.voting import start_voting, voter_of
from reasoning import pipeline
from reasoning.candidates import Candidates, Retrieval
from reasoning.errors import KgalignError
from reasoning.formats.candidates import read_candidates
from reasoning.proposals import Proposals
from reasoning.retrieval.selector import Workspace
from reasoning.settings import Descriptions, Method, RetrievalSettings
from reasoning.voting.settings import VotingSettings

ROWS_A_BATCH = 20_000
CANDIDATE_COLUMNS = ["run_id", "practice", "source", "target", "rank", "score", "probability", "packed_evidence"]


def start_run(
    alignment: Alignment,
    user: User,
    retrieval: RetrievalSettings = pipeline.RETRIEVAL,
    voting: dict[str, Any] | None = None,
    candidate_file: File[Any] | None = None,
) -> Run:
    """Queue a run. It learns from the decisions that stand when a worker takes it up, and changes none."""
    _check_settings(alignment, user, retrieval, voting, candidate_file)
    if voting is not None:
        retrieval = pipeline.enough_for(VotingSettings.from_json(voting), retrieval)
    run = Run(alignment=alignment, started_by=user, retrieval=retrieval.to_json(), voting=voting)
    if candidate_file:
        name = Path(candidate_file.name or "").name
        _read_proposals(candidate_file, name)
        run.candidate_file_name = name
        run.candidate_file.save(uuid.uuid4().hex, candidate_file, save=False)
    try:
        _queue(run)
    except BaseException:
        run.candidate_file.delete(save=False)
        raise
    return run


def _check_settings(
    alignment: Alignment, user: User, retrieval: RetrievalSettings, voting: object, candidate_file: object
) -> None:
    if retrieval.encoder not in ("", "none") and not user.is_staff:
        raise KgalignError("Only a site admin may name a model.")
    if (retrieval.method == Method.FILE) != bool(candidate_file):
        raise KgalignError("A file of candidates and the method that reads one go together.")
    if retrieval.method == Method.DERA_R and retrieval.descriptions == Descriptions.LLM and voting is None:
        raise KgalignError("Descriptions by an LLM are written by the voter, so choose one.")
    if retrieval.needs_seeds and not standing(alignment).filter(kind__in=Decision.LINKS).exists():
        raise KgalignError("This method trains on seeds, and there are none. Import some, or use the default engine.")


def _queue(run: Run) -> None:
    with locked(run.alignment_id) as alignment:
        if active := alignment.runs.filter(state__in=Run.ACTIVE).first():
            raise KgalignError(f"{active} is still going. Wait for it to end, or cancel it.")
        run.number = alignment.runs.aggregate(last=Max("number", default=0))["last"] + 1
        run.source, run.target = alignment.source, alignment.target
        run.cardinality, run.types = alignment.cardinality, alignment.types
        run.save()
        jobs.enqueue("retrieve", title=f"Find candidates for {alignment}", run=run)


def cancel_run(run: Run) -> None:
    """Candidates and votes that were already open to review stay."""
    end_run(run, Run.State.CANCELLED)
    jobs.cancel(run.jobs.all())


def _retrieve(work: Work) -> None:
    run = Run.objects.get(jobs=work.job)
    if not work.checkpoint.get("known"):
        work.progress("Loading the graphs")
        premises = premises_now(run)
        with work.batch(known=True):
            premises.save()
    retrieval = load_retrieval(run) if work.checkpoint.get("stored") else _select_and_store(work, run)
    open_cases(work, run, retrieval.candidates)
    with work.last_batch():
        run.retrieved = timezone.now()
        run.save(update_fields=["retrieved"])
        if run.voting is None:
            end_run(run, Run.State.DONE)
        elif Run.objects.filter(pk=run.pk, state=Run.State.RETRIEVING).update(state=Run.State.VOTING):
            run.state = Run.State.VOTING
            start_voting(run)


def _select_and_store(work: Work, run: Run) -> Retrieval:
    settings = RetrievalSettings.from_json(run.retrieval)
    workspace = Workspace(work.progress, site.CACHE_DIR, SharedEncoding(work))
    if settings.method == Method.DERA_R and settings.descriptions == Descriptions.LLM:
        workspace = pipeline.describing(workspace, voter_of(run, work.progress))
    proposals = _read_proposals(run.candidate_file, run.candidate_file_name) if run.candidate_file else None
    retrieval = pipeline.retrieve(load_problem(run), settings, workspace, proposals)
    # An earlier attempt's rows are not continued: another machine's arithmetic may have ranked them differently.
    delete_rows(run.candidates.all(), work.batch)
    _store_candidates(work, run, retrieval.candidates, practice=False)
    if retrieval.practice is not None:
        # Nobody is shown these lists, so their evidence is not kept.
        bare = replace(retrieval.practice, evidence=retrieval.practice.evidence[:, :0], channels=())
        _store_candidates(work, run, bare, practice=True)
    run.channels, run.notes = list(retrieval.candidates.channels), list(retrieval.notes)
    run.predicate_map = [[int(s), int(t), float(w), bool(i)] for s, t, w, i in retrieval.predicate_map]
    run.matched_share = retrieval.matched_share
    with work.batch(stored=True):
        run.save(update_fields=["channels", "notes", "predicate_map", "matched_share"])
    return retrieval


def _store_candidates(work: Work, run: Run, candidates: Candidates, *, practice: bool) -> None:
    columns = candidates.source, candidates.target, candidates.rank, candidates.score, candidates.probability
    for start in range(0, len(candidates), ROWS_A_BATCH):
        work.progress("Storing candidates", start, len(candidates))
        rows = slice(start, start + ROWS_A_BATCH)
        evidence = map(np.ndarray.tobytes, candidates.evidence[rows].astype("<f4"))
        values = (column[rows].tolist() for column in columns)
        batch = list(zip(repeat(run.pk), repeat(practice), *values, evidence, strict=False))
        with work.batch():
            insert_rows(Candidate, CANDIDATE_COLUMNS, batch)


def _read_proposals(file: File[Any], name: str) -> Proposals:
    with local_copy(file) as copy:
        return read_candidates(copy, name=name)


def _give_up(job: Job) -> None:
    if job.run:
        end_run(job.run, Run.State(job.state), job.error if job.state == Job.State.FAILED else "")
        jobs.cancel(job.run.jobs.all())
        discard_chunks(job.run.pk)


JOBS = [JobKind("retrieve", Queue.RETRIEVAL, _retrieve, _give_up)]

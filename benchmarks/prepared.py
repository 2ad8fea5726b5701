"""Alignments whose graphs and scores are made in memory, so that review can be measured and tested on known cases."""

import uuid

import numpy as np
from django.contrib.auth.models import User
from django.utils import timezone

from alignment_app.jobs import Work
from alignment_app.models.alignments import Alignment
from alignment_app.models.bulk import insert_rows
from alignment_app.models.graphs import GraphVersion, KnowledgeGraph
from alignment_app.models.jobs import Job
from alignment_app.models.runs import Candidate, Run
from alignment_app.queries.runs import premises_now
from alignment_app.services.cases import open_cases
from alignment_app.services.graphs import store_graph
from reasoning.candidates import Candidates
from reasoning.graph import Floats, Graph, Numbers
from reasoning.matching import marginals
from reasoning.settings import Cardinality


def user_called(name: str) -> User:
    return User.objects.get_or_create(username=name, defaults={"is_staff": name == "admin", "password": "!"})[0]


def stored(graph: Graph, name: str) -> GraphVersion:
    owner = KnowledgeGraph.objects.create(name=name)
    version = GraphVersion.objects.create(graph=owner, uploaded_by=user_called("admin"))
    store_graph(version, graph)
    return version


def alignment_of(source: Graph, target: Graph, name: str, **settings: object) -> Alignment:
    sides = {"source": stored(source, f"{name}, source"), "target": stored(target, f"{name}, target")}
    return Alignment.objects.create(name=name, **sides, **settings)


def run_with_scores(alignment: Alignment, source: Numbers, target: Numbers, score: Floats) -> Run:
    """A finished run that proposed these pairs, with its cases opened as a worker opens them."""
    probability = marginals(score, source, target, Cardinality(alignment.cardinality))
    candidates = Candidates(source, target, score, probability, np.empty((len(score), 0), np.float32), ()).ranked()
    run = Run.objects.create(
        alignment=alignment,
        number=alignment.runs.count() + 1,
        source=alignment.source,
        target=alignment.target,
        cardinality=alignment.cardinality,
        state=Run.State.DONE,
        started_by=user_called("admin"),
        retrieved=timezone.now(),
    )
    premises_now(run).save()
    columns = {
        name: getattr(candidates, name).tolist() for name in ("source", "target", "rank", "score", "probability")
    }
    rows = ((run.pk, b"", False, *row) for row in zip(*columns.values(), strict=True))
    job = Job.objects.create(kind="prepared", state=Job.State.RUNNING, lease=uuid.uuid4(), run=run)
    work = Work(job)
    with work.batch():
        insert_rows(Candidate, ["run_id", "packed_evidence", "practice", *columns], rows)
    open_cases(work, run, candidates)
    job.delete()
    alignment.refresh_from_db()
    return run

"""A stored run, in the shapes that `reasoning` takes."""

import numpy as np
from django.db.models import QuerySet

from alignment_app.models.runs import Candidate, Run
from alignment_app.queries.graphs import load_graph
from reasoning.candidates import Candidates, PredicateMatch, Retrieval
from reasoning.problem import Known, Problem
from reasoning.settings import Cardinality


def load_problem(run: Run) -> Problem:
    """The problem as the run's selector was given it, whatever has been decided since."""
    known = Known(
        confirmed=np.array(run.known.get("confirmed", []), np.int32).reshape(-1, 2),
        rejected=np.array(run.known.get("rejected", []), np.int32).reshape(-1, 2),
        unmatched=np.array(run.known.get("unmatched", []), np.int32),
    )
    return Problem(load_graph(run.source), load_graph(run.target), known, Cardinality(run.cardinality), tuple(run.types))


def load_retrieval(run: Run) -> Retrieval:
    practice = load_candidates(run, run.candidates.filter(practice=True))
    return Retrieval(
        candidates=load_candidates(run, run.candidates.filter(practice=False)),
        practice=practice if len(practice) else None,
        predicate_map=tuple(PredicateMatch(*match) for match in run.predicate_map),
        matched_share=run.matched_share,
        notes=tuple(run.notes),
    )


def load_candidates(run: Run, stored: QuerySet[Candidate]) -> Candidates:
    rows = stored.order_by("source", "rank").values_list("source", "target", "score", "probability", "packed_evidence")
    source, target, score, probability, evidence = list(zip(*rows, strict=True)) or [()] * 5
    return Candidates(
        source=np.array(source, np.int32),
        target=np.array(target, np.int32),
        score=np.array(score, np.float32),
        probability=np.array(probability, np.float32),
        evidence=np.frombuffer(b"".join(evidence), "<f4").reshape(len(source), len(run.channels)),
        channels=tuple(run.channels),
    )

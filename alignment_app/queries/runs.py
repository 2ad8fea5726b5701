"""A stored run, in the shapes that `reasoning` takes."""

import numpy as np
from django.db.models import OuterRef, QuerySet, Subquery

from alignment_app.models.alignments import Alignment
from alignment_app.models.decisions import Decision
from alignment_app.models.runs import Candidate, Premises, Run
from alignment_app.queries.decisions import standing
from alignment_app.queries.graphs import load_graph
from reasoning.candidates import Candidates, PredicateMatch, Retrieval
from reasoning.problem import Known, Problem
from reasoning.settings import Cardinality


def with_latest_state(alignments: QuerySet[Alignment]) -> QuerySet[Alignment]:
    """Each with the state of its latest run as `run_state`, or None."""
    latest = Run.objects.filter(alignment=OuterRef("pk")).order_by("-number")
    return alignments.annotate(run_state=Subquery(latest.values("state")[:1]))


def premises_now(run: Run) -> Premises:
    """The alignment's standing decisions, by the numbers of the run's entities. Not yet saved."""
    sources, targets = load_graph(run.source).numbers, load_graph(run.target).numbers
    premises = Premises(run=run)
    decisions = standing(run.alignment).values_list("source_identifier", "target_identifier", "kind")
    for source, target, kind in sorted(decisions):
        if source in sources and kind == Decision.Kind.NO_COUNTERPART:
            premises.unmatched.append(sources[source])
        elif source in sources and target in targets:
            pairs = premises.confirmed if kind in Decision.LINKS else premises.rejected
            pairs.append([sources[source], targets[target]])
    return premises


def load_problem(run: Run) -> Problem:
    """The problem as the run's selector was given it, whatever has been decided since."""
    premises = Premises.objects.filter(run=run).first() or Premises()
    known = Known(
        confirmed=np.array(premises.confirmed, np.int32).reshape(-1, 2),
        rejected=np.array(premises.rejected, np.int32).reshape(-1, 2),
        unmatched=np.array(premises.unmatched, np.int32),
    )
    return Problem(
        load_graph(run.source), load_graph(run.target), known, Cardinality(run.cardinality), tuple(run.types)
    )


def load_retrieval(run: Run) -> Retrieval:
    practice = _candidates(run.candidates.filter(practice=True), channels=())
    return Retrieval(
        candidates=load_candidates(run),
        practice=practice if len(practice) else None,
        predicate_map=tuple(PredicateMatch(*match) for match in run.predicate_map),
        matched_share=run.matched_share,
        notes=tuple(run.notes),
    )


def load_candidates(run: Run) -> Candidates:
    return _candidates(run.candidates.filter(practice=False), tuple(run.channels))


def _candidates(stored: QuerySet[Candidate], channels: tuple[str, ...]) -> Candidates:
    rows = stored.order_by("source", "rank").values_list("source", "target", "score", "probability", "packed_evidence")
    source, target, score, probability, evidence = list(zip(*rows, strict=True)) or [()] * 5
    return Candidates(
        source=np.array(source, np.int32),
        target=np.array(target, np.int32),
        score=np.array(score, np.float32),
        probability=np.array(probability, np.float32),
        evidence=np.frombuffer(b"".join(evidence), "<f4").reshape(len(source), len(channels)),
        channels=channels,
    )

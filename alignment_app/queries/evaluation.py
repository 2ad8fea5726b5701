"""Runs measured against the reference."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from alignment_app.models.alignments import Alignment
from alignment_app.models.measurements import Measurement
from alignment_app.models.references import LinkImport
from alignment_app.models.runs import Run
from alignment_app.queries.runs import load_candidates, load_problem
from alignment_app.queries.votes import voted_candidates
from reasoning.evaluation.metrics import AnswerKey, Evaluation, evaluate_candidates


@dataclass(frozen=True)
class Result:
    """What one run had reached after one of its steps."""

    run: Run
    voted: bool
    evaluation: Evaluation

    @property
    def name(self) -> str:
        return f"{self.run} after votes" if self.voted else str(self.run)

    @property
    def seconds(self) -> float | None:
        """From the run's start, so any wait for a worker counts too."""
        end = self.run.ended if self.voted else self.run.retrieved
        return (end - self.run.started).total_seconds() if end else None


def measurable_runs(alignment: Alignment) -> QuerySet[Run]:
    """The runs that have candidates and are no longer changing, the newest first."""
    ended = alignment.runs.exclude(state__in=Run.ACTIVE).filter(retrieved__isnull=False, ended__isnull=False)
    return ended.order_by("-number")


def kept_measurement(run: Run, reference: LinkImport, complete: bool) -> Measurement | None:
    """Finished, or with a job under way; None if it has yet to be asked for."""
    if run.ended is None:
        return None
    kept = run.measurements.filter(reference=reference, complete=complete, run_ended=run.ended).first()
    return kept if kept and (kept.finished or (kept.job and kept.job.active)) else None


def evaluate_run(run: Run, reference: LinkImport, complete: bool) -> tuple[Evaluation, Evaluation | None]:
    """Before and after the votes. What the run was given counts as seeds; later decisions play no part."""
    problem = load_problem(run)
    sources, targets = problem.source.numbers, problem.target.numbers
    links = reference.reference_links.values_list("source_identifier", "target_identifier")
    # An id that the run's version of a graph lacks stays an id: it matches nothing, and so is a miss.
    pairs = [(sources.get(source, source), targets.get(target, target)) for source, target in links]
    key = AnswerKey(pairs, map(tuple, problem.known.confirmed.tolist()), complete)
    candidates = load_candidates(run)
    voted = voted_candidates(run, candidates)
    return evaluate_candidates(key, candidates), None if voted is None else evaluate_candidates(key, voted)


def results(measurements: Iterable[Measurement]) -> list[Result]:
    return [
        Result(measurement.run, voted, Evaluation.from_json(stored))
        for measurement in measurements
        for voted, stored in ((False, measurement.selector), (True, measurement.voted))
        if stored
    ]

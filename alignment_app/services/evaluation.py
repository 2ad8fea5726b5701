"""Working out a run's figures once, and keeping them."""

from dataclasses import asdict

from django.db import transaction

from alignment_app.jobs import JobKind, Work, enqueue
from alignment_app.models.jobs import Job, Queue
from alignment_app.models.measurements import Measurement
from alignment_app.models.references import LinkImport
from alignment_app.models.runs import Run
from alignment_app.queries.evaluation import evaluate_run, kept_measurement
from reasoning.errors import KgalignError

SMALL = 5000  # entities and reference links together, up to which nobody need wait for a worker


def measurement_of(run: Run, reference: LinkImport, complete: bool) -> Measurement:
    """Finished, or with a job under way."""
    if kept := kept_measurement(run, reference, complete):
        return kept
    assert run.ended, "only a run that has ended is measured"
    measurement, _ = run.measurements.get_or_create(reference=reference, complete=complete, run_ended=run.ended)
    if run.source.entity_count + run.target.entity_count + reference.count <= SMALL:
        _work_out(measurement).save(update_fields=["selector", "voted", "problem"])
        return measurement
    with transaction.atomic():
        measurement.job = enqueue("evaluate", title=f"Evaluating {run}", arguments={"measurement": measurement.pk})
        measurement.save(update_fields=["job"])
    return measurement


def measure_again(run: Run) -> None:
    run.measurements.exclude(problem="").delete()


def _work_out(measurement: Measurement) -> Measurement:
    try:
        selector, voted = evaluate_run(measurement.run, measurement.reference, measurement.complete)
        measurement.selector, measurement.voted = asdict(selector), voted and asdict(voted)
    except KgalignError as error:
        measurement.problem = str(error)
    return measurement


def _evaluate(work: Work) -> None:
    # The run or the reference may have been deleted meanwhile.
    if measurement := Measurement.objects.filter(pk=work.job.arguments["measurement"]).first():
        work.progress("Comparing with the reference")
        _work_out(measurement)
        with work.last_batch():
            figures = {name: getattr(measurement, name) for name in ("selector", "voted", "problem")}
            Measurement.objects.filter(pk=measurement.pk).update(**figures)


def _stopped(job: Job) -> None:
    """Otherwise the page would queue a failing job again each time that it looks."""
    Measurement.objects.filter(job=job).update(problem=job.error or "The evaluation was cancelled.")


JOBS = [JobKind("evaluate", Queue.IMPORT, _evaluate, _stopped)]

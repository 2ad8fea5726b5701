"""A run's figures against the alignment's reference."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework.exceptions import NotFound

from alignment_app.api.endpoints import Call, endpoint
from alignment_app.api.runs import RUN_AT
from alignment_app.api.shapes import flag, record, shape, text
from alignment_app.models.access import Role
from alignment_app.models.measurements import Measurement
from alignment_app.models.references import LinkImport
from alignment_app.models.runs import Run
from alignment_app.queries.evaluation import kept_measurement, measurable_runs, results
from alignment_app.queries.references import current_reference
from alignment_app.services.evaluation import measure_again, measurement_of
from reasoning.errors import KgalignError

FIGURES = shape("Figures", voted=flag(), protocol=text(), figures=record())
EVALUATION = shape("Evaluation", finished=flag(), problem=text(), results=FIGURES(many=True))
MEASURING = shape(
    "Measuring", complete=flag(default=False, help_text="Whether every pair that the reference lacks counts as wrong.")
)


def _subject(call: Call, run_id: int) -> tuple[Run, LinkImport]:
    run, reference = get_object_or_404(measurable_runs(call.alignment), pk=run_id), current_reference(call.alignment)
    if reference is None:
        raise KgalignError("Import a reference first.")
    return run, reference


def _described(measurement: Measurement) -> dict[str, Any]:
    rows = [(result.voted, row) for result in results([measurement]) for row in result.evaluation.rows()]
    figures = [{"voted": voted, "protocol": row.pop("protocol"), "figures": row} for voted, row in rows]
    return {"finished": measurement.finished, "problem": measurement.problem, "results": figures}


@endpoint(f"POST {RUN_AT}/evaluation", Role.VIEWER, EVALUATION, body=MEASURING)
def evaluate_run(call: Call, run_id: int) -> Any:
    """Measure a run that has ended, or try again after a failure.

    A large one is measured by a worker: get the evaluation until it is finished.
    """
    run, reference = _subject(call, run_id)
    measure_again(run)
    return _described(measurement_of(run, reference, call.body["complete"]))


@endpoint(f"GET {RUN_AT}/evaluation", Role.VIEWER, EVALUATION, query=MEASURING)
def get_evaluation(call: Call, run_id: int) -> Any:
    """Get the figures of a run that was measured."""
    if measurement := kept_measurement(*_subject(call, run_id), call.query["complete"]):
        return _described(measurement)
    raise NotFound("This run has not been measured against the present reference. POST to this address first.")

"""The evaluation page: runs side by side, against the reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST

from alignment_app.models.access import Role
from alignment_app.models.runs import Run
from alignment_app.queries.access import Access
from alignment_app.queries.evaluation import Result, kept_measurement, measurable_runs, results
from alignment_app.queries.references import current_reference
from alignment_app.services.evaluation import measure_again, measurement_of
from alignment_app.views.access import render_tab, requires
from alignment_app.views.plots import Plot, Series, line_plot
from reasoning.evaluation.metrics import DEPTH, Figures
from reasoning.evaluation.tables import format_cell

OFFERED_RUNS = 12
COMPARED_RUNS = 5  # one for each colour but grey
GREY = 6
SMALLEST_BIN = 5  # the accuracy of fewer candidates is only noise
FIGURES = {
    "hits@1": ("Hits@1", "Sources whose partner is the first candidate"),
    "hits@5": ("Hits@5", "Among the first five"),
    "hits@10": ("Hits@10", "Among the first ten"),
    "mrr": ("MRR", "The mean of 1 / the partner's rank"),
    "precision": ("Precision", "Claimed links that are right"),
    "recall": ("Recall", "Reference links that were claimed"),
    "f1": ("F1", "The harmonic mean of those two"),
    "recall@p99": ("Recall at 99% precision", "At the best threshold"),
    "ece": ("Calibration error", "The gap between probability and accuracy; lower is better"),
}


class Cell(NamedTuple):
    text: str
    best: bool


class Line(NamedTuple):
    name: str
    meaning: str
    cells: list[Cell]


@dataclass(frozen=True)
class Protocol:
    title: str
    meaning: str
    lines: list[Line]
    plots: dict[str, Plot]


@require_http_methods(["GET", "HEAD", "POST"])
@requires(Role.VIEWER)
def evaluation(request: HttpRequest, access: Access) -> HttpResponse:
    """A GET shows what is kept. If that is not all, the page posts to the same address to have the rest measured."""
    reference, runs = current_reference(access.alignment), measurable_runs(access.alignment)
    asked = [int(number) for number in request.GET.getlist("run") if number.isdecimal() and len(number) < 10]
    chosen = list(runs.filter(number__in=asked)[:COMPARED_RUNS] or runs[:2])[::-1]
    complete = "complete" in request.GET
    measure = measurement_of if request.method == "POST" else kept_measurement
    found = [measure(run, reference, complete) for run in chosen] if reference else []
    measurements = [measurement for measurement in found if measurement]
    shown = results(measurements)
    return render_tab(
        request,
        access,
        "evaluation/page.html",
        reference=reference,
        offered=sorted({*runs[:OFFERED_RUNS], *chosen}, key=lambda run: run.number),
        chosen=chosen,
        most=COMPARED_RUNS,
        complete=complete,
        unmeasured=None in found,
        waiting=not all(measurement and measurement.finished for measurement in found),
        failed=[measurement for measurement in measurements if measurement.problem],
        results=shown,
        uneven=len({result.evaluation.whole_graph.reference_links for result in shown}) > 1,
        protocols=_protocols(shown, chosen) if shown else [],
    )


@require_POST
@requires(Role.VIEWER)
def evaluate_again(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = get_object_or_404(access.alignment.runs, pk=run_id)
    measure_again(run)
    return redirect(reverse("evaluation", args=[access.alignment.pk], query={"run": run.number}))


def _protocols(shown: Sequence[Result], runs: list[Run]) -> list[Protocol]:
    whole = [result.evaluation.whole_graph for result in shown]
    papers = [result.evaluation.papers_protocol for result in shown]
    narrowed = (
        "Targets outside the test set are struck from each list, which is easier. A partner below the end of its "
        "list stays missing, so Hits and MRR are lower bounds."
    )
    return [
        Protocol(
            "Over the whole graph", "As in real work, any target may be proposed.", _lines(whole), _plots(shown, runs)
        ),
        Protocol("By the papers' protocol", narrowed, _lines(papers), {}),
    ]


def _lines(columns: Sequence[Figures]) -> list[Line]:
    lines = []
    for figure, (name, meaning) in FIGURES.items():
        texts = [format_cell(column.headline()[figure]) for column in columns]
        measured = set(texts) - {format_cell(None)}
        best = (min if figure == "ece" else max)(measured) if len(measured) > 1 else None
        lines.append(Line(name, meaning, [Cell(text, text == best) for text in texts]))
    return lines


def _plots(shown: Sequence[Result], runs: list[Run]) -> dict[str, Plot]:
    hits, curves, bins = [], [], []
    for place, result in enumerate(shown):
        figures, name = result.evaluation.whole_graph, result.name
        # A colour for each column while they last; after that, one for each run, dashed after its votes.
        crowded = len(shown) > COMPARED_RUNS
        colour, dashed = (runs.index(result.run) if crowded else place) + 1, crowded and result.voted
        hits.append(Series(name, figures.hits, range(1, len(figures.hits) + 1), colour, dashed, dots=True))
        cuts, groups = figures.curve, [group for group in figures.reliability if group.size >= SMALLEST_BIN]
        curves.append(Series(name, [cut.precision for cut in cuts], [cut.recall for cut in cuts], colour, dashed))
        accuracy, probability = [group.accuracy for group in groups], [group.probability for group in groups]
        bins.append(Series(name, accuracy, probability, colour, dashed, dots=True))
    ideal = Series("Ideal", [0, 1], [0, 1], GREY, dashed=True)
    return {
        "Hits at k": line_plot(f"Share of partners among the first 1 to {DEPTH} candidates", "Candidates, k", hits),
        "Precision against recall": line_plot("Precision of first candidates as the threshold falls", "Recall", curves),
        "Accuracy against probability": line_plot(
            "Share of first candidates that are right", "Probability", [*bins, ideal]
        ),
    }


urlpatterns = [
    path("alignments/<int:alignment_id>/evaluation/", evaluation, name="evaluation"),
    path("alignments/<int:alignment_id>/evaluation/<int:run_id>/again/", evaluate_again, name="evaluate_again"),
]

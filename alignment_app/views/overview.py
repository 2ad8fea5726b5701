"""An alignment at a glance."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path

from alignment_app.models.access import Role
from alignment_app.models.decisions import Decision
from alignment_app.models.runs import Run
from alignment_app.queries import overview as figures
from alignment_app.queries.access import Access
from alignment_app.queries.decisions import decision_counts
from alignment_app.views.access import render_tab, requires
from alignment_app.views.plots import Plot, Series, bar_plot, line_plot

SHOWN_MATCHES = 200


@requires(Role.VIEWER)
def overview(request: HttpRequest, access: Access) -> HttpResponse:
    alignment = access.alignment
    counts = decision_counts(alignment)
    context: dict[str, Any] = {
        "latest": alignment.runs.order_by("-number").first(),
        "counts": counts,
        "links": sum(counts.get(kind, 0) for kind in Decision.LINKS),
        "unmatched": counts.get(Decision.Kind.NO_COUNTERPART, 0),
        "pace": _pace_plot(figures.pace(alignment)),
    }
    of_run = _run_figures(alignment.current_run) if alignment.current_run else {}
    return render_tab(request, access, "alignments/overview.html", **context, **of_run)


def _run_figures(run: Run) -> dict[str, Any]:
    standing = figures.case_standing(run)
    ahead, matches = figures.errors_ahead(run, standing.expected_errors), figures.named_predicate_map(run)
    tenths = [f"{tenth * 10}–{tenth * 10 + 10}" for tenth in range(figures.BINS)]
    return {
        "run": run,
        "standing": standing,
        "spread": bar_plot(
            "Undecided sources, by the probability of their best candidate",
            "Probability of the best candidate (%)",
            tenths,
            [Series("Sources", standing.undecided_by_probability)],
            logarithmic=True,
        ),
        "ahead": line_plot(
            "Expected errors left, by the number of further decisions",
            "Further decisions, in the queue's order",
            [Series("Expected errors", ahead, range(len(ahead)), colour=3)],
        ),
        "agreement": figures.agreement(run),
        "matches": matches[:SHOWN_MATCHES],
        "match_count": len(matches),
    }


def _pace_plot(pace: figures.Pace | None) -> Plot | None:
    if pace is None:
        return None
    label = f"{pace.unit.capitalize()}s since the first decision"
    return line_plot("Decisions made so far, over time", label, [Series("Decisions", pace.decided, pace.elapsed, 2)])


urlpatterns = [path("alignments/<int:alignment_id>/", overview, name="overview")]

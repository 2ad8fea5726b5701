"""The figures of an alignment's overview."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import accumulate

from django.db.models import Count, Exists, F, Max, Min, OuterRef, Q
from django.db.models.functions import Trunc

from alignment_app.models.alignments import Alignment
from alignment_app.models.cases import Case, Census
from alignment_app.models.decisions import Decision
from alignment_app.models.runs import Run
from alignment_app.queries.decisions import standing
from reasoning.review.outlook import LINKED

BINS = Census.BINS
LOOKAHEAD = 1000
UNITS = {"minute": timedelta(minutes=1), "hour": timedelta(hours=1), "day": timedelta(days=1)}


@dataclass(frozen=True)
class Standing:
    """Where a run's cases stand."""

    by_state: dict[str, int]
    undecided_by_probability: list[int]  # in tenths
    expected_errors: float

    @property
    def total(self) -> int:
        return sum(self.by_state.values())


def case_standing(run: Run) -> Standing:
    groups = run.census.filter(cases__gt=0).values_list("state", "tenth", "cases", "expected_errors")
    by_state, spread, errors = dict.fromkeys(Case.State.values, 0), [0] * BINS, 0.0
    for state, tenth, count, expected in groups:
        by_state[state] += count
        if state != Case.State.DECIDED:
            spread[tenth] += count
            errors += expected
    return Standing(by_state, spread, max(errors, 0))  # a running sum may end a hair below nothing


def errors_ahead(run: Run, expected_errors: float) -> list[float]:
    """The errors that the engine expects to be left after each of the queue's next decisions."""
    queue = run.cases.filter(state=Case.State.UNRESOLVED).order_by("-priority", "source")
    removed = accumulate(queue.values_list("expected_errors", flat=True)[:LOOKAHEAD], initial=0.0)
    return [max(expected_errors - gone, 0) for gone in removed]


@dataclass(frozen=True)
class Pace:
    """Decisions made one by one, as a running total."""

    unit: str
    since: datetime
    elapsed: list[float]  # in units
    decided: list[int]


def pace(alignment: Alignment) -> Pace | None:
    singly = standing(alignment).filter(batch=None)
    span = singly.aggregate(first=Min("created"), last=Max("created"))
    if span["first"] is None:
        return None
    unit = next((name for name, length in UNITS.items() if span["last"] - span["first"] < 200 * length), "day")
    counts = list(singly.annotate(at=Trunc("created", unit)).values_list("at").annotate(Count("pk")).order_by("at"))
    elapsed = [0.0, *((at - counts[0][0]) / UNITS[unit] + 1 for at, _ in counts)]
    return Pace(unit, span["first"], elapsed, list(accumulate((count for _, count in counts), initial=0)))


@dataclass(frozen=True)
class Agreement:
    who: str
    agreed: int
    of: int


def agreement(run: Run) -> list[Agreement]:
    """How often curators' own answers in this run were the selector's, and the vote's."""
    singly = Decision.objects.filter(alignment=run.alignment_id, batch=None, run=run)
    answered = run.cases.filter(state=Case.State.DECIDED, decision__in=singly)
    linked = Q(decision__kind=Decision.Kind.CONFIRMED)
    proposed = run.candidates.filter(source=OuterRef("source"), practice=False, probability__gt=LINKED)
    selector = (linked & Exists(proposed.filter(target=OuterRef("target")))) | (~linked & ~Exists(proposed))
    won = Q(vote=Case.Vote.WON)
    voter = won & ((linked & Q(vote_target=F("target"))) | (~linked & Q(vote_target=None)))
    counts = answered.aggregate(
        answers=Count("pk"),
        selector=Count("pk", filter=selector),
        won=Count("pk", filter=won),
        voter=Count("pk", filter=voter),
    )
    return [
        Agreement("The engine", counts["selector"], counts["answers"]),
        Agreement("The model's vote", counts["voter"], counts["won"]),
    ]


@dataclass(frozen=True)
class NamedMatch:
    source: str
    target: str
    strength: float
    inverse: bool


def named_predicate_map(run: Run) -> list[NamedMatch]:
    """Strongest first."""
    sources, targets = run.source.predicates, run.target.predicates
    matches = (NamedMatch(sources[s][1], targets[t][1], *rest) for s, t, *rest in run.predicate_map)
    return sorted(matches, key=lambda match: -match.strength)

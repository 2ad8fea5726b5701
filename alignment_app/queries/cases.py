"""Queues of cases, and the links that still await a decision."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from django.contrib.auth.models import User
from django.db.models import OuterRef, Q, QuerySet, Subquery, Sum
from django.utils import timezone

from alignment_app.models.cases import Case, Claim
from alignment_app.models.decisions import Decision
from alignment_app.models.graphs import Entity, GraphVersion
from alignment_app.models.runs import Run
from alignment_app.queries.decisions import standing
from alignment_app.queries.name_search import names_of
from reasoning.links import Link, Status
from reasoning.review.outlook import LINKED
from reasoning.settings import Cardinality
from reasoning.text import fold

State = Case.State
MOST_LISTED = 15_000  # for each side; SQLite takes 32,766 values in a query
COUNTED = 5000  # the review screen counts a filtered queue no further, so that it is as quick on any graph


@dataclass(frozen=True)
class CaseQueue:
    label: str
    state: str | None
    condition: Q
    empty: str  # what to say when it has no cases

    @property
    def members(self) -> Q:
        """Of cases, or of the census."""
        return self.condition & Q(state=self.state) if self.state else self.condition


QUEUES = {
    "unresolved": CaseQueue("Unresolved", State.UNRESOLVED, Q(), "Nothing is unresolved."),
    "split": CaseQueue("Split votes", State.UNRESOLVED, Q(vote=Case.Vote.SPLIT), "No vote is split."),
    "disputed": CaseQueue("Disputed", State.UNRESOLVED, Q(disputed=True), "The model disputes nothing."),
    "contested": CaseQueue("Contested target", State.UNRESOLVED, Q(contested=True), "No target is contested."),
    "failed": CaseQueue("Failed", State.UNRESOLVED, Q(vote=Case.Vote.FAILED), "No request to the model has failed."),
    "flagged": CaseQueue("Flagged", State.UNRESOLVED, ~Q(flag=""), "No undo or new version has flagged a case."),
    "disagreed": CaseQueue("Curators disagree", State.DISAGREED, Q(), "No disagreement awaits a third opinion."),
    "skipped": CaseQueue("Skipped", State.SKIPPED, Q(), "Nothing has been skipped."),
    "confident": CaseQueue("Confident", State.CONFIDENT, Q(), "No confident case is undecided."),
    "decided": CaseQueue("Decided", State.DECIDED, Q(), "Nothing has been decided yet."),
    "all": CaseQueue("All", None, Q(), "This run has no cases."),
}
SORTS = {
    "-priority": "Most worth deciding",
    "probability": "Least probable",
    "-probability": "Most probable",
    "name": "Name, A to Z",
    "-name": "Name, Z to A",
    "-decision_id": "Latest first",
    "decision_id": "Oldest first",
}
SORT_BY_TIME = {"decided": "-decision_id", "skipped": "decision_id"}  # only these queues' cases all have a time


@dataclass(frozen=True)
class Selection:
    """Which cases, in which order."""

    queue: str = "unresolved"
    sort: str = ""
    text: str = ""
    type: int | None = None  # a class of the source graph, by number
    least: float | None = None  # bounds of the probability
    most: float | None = None
    curator: int | None = None

    @property
    def order(self) -> str:
        usable = self.sort and ("decision" not in self.sort or self.queue in SORT_BY_TIME)
        return self.sort if usable else SORT_BY_TIME.get(self.queue, "-priority")

    @property
    def narrowed(self) -> bool:
        return bool(self.text) or (self.type, self.least, self.most, self.curator) != (None,) * 4

    @property
    def drains(self) -> bool:
        """Whether every answer and skip takes a case off the queue's head, so that the next is always the first."""
        return QUEUES[self.queue].state in (State.UNRESOLVED, State.CONFIDENT) or (
            (self.queue, self.order) == ("skipped", "decision_id")
        )

    def steady(self) -> Selection:
        """The order to walk in. Where cases stay in the queue, one whose probability moved could slip behind us."""
        if self.drains or self.queue == "decided" or self.order.lstrip("-") not in ("priority", "probability"):
            return self
        return replace(self, sort="decision_id" if self.queue == "skipped" else "name")


def select_cases(run: Run, selection: Selection) -> QuerySet[Case]:
    queue = QUEUES[selection.queue]
    bounds = {
        "probability__gte": selection.least,
        "probability__lte": selection.most,
        "decision__author": selection.curator,
        "classes__contains": None if selection.type is None else f" {selection.type} ",
    }
    cases = Case.objects.filter(queue.members, run=run, **{k: v for k, v in bounds.items() if v is not None})
    if text := fold(selection.text):
        cases = cases.filter(_holds(run.source, "source", text) | _holds(run.target, "target", text))
    return cases.order_by(selection.order, "source")


def _holds(version: GraphVersion, side: str, text: str) -> Q:
    numbers = list(islice(names_of(version).holding([text]), MOST_LISTED + 1))
    scanned = Entity.objects.filter(version=version, folded__contains=text).values("number")
    return Q(**{f"{side}__in": numbers if len(numbers) <= MOST_LISTED else scanned})


def cases_for(user: User, run: Run, selection: Selection) -> QuerySet[Case]:
    """Under double review, a case that the user has answered is somebody else's to do."""
    cases = select_cases(run, selection)
    return cases.exclude(answered_by=user) if selection.drains and run.alignment.double_review else cases


def unheld(cases: QuerySet[Case], user: User) -> QuerySet[Case]:
    return cases.filter(Q(holder=None) | Q(holder=user) | Q(held_until__lt=timezone.now()))


def past(cases: QuerySet[Case], selection: Selection, value: Any, source: int) -> QuerySet[Case]:
    """The cases after a place in the order. A place is not a row number, so cases leaving the queue do not move it."""
    column, beyond = selection.order.lstrip("-"), "lt" if selection.order.startswith("-") else "gt"
    later = Q(**{f"{column}__{beyond}": value}) | Q(source__gt=source)
    return cases.filter(later, **{f"{column}__{beyond}e": value})


def count_left(user: User, run: Run, selection: Selection) -> str:
    if not (selection.narrowed or run.alignment.double_review):
        whole = run.census.filter(QUEUES[selection.queue].members).aggregate(cases=Sum("cases", default=0))
        return f"{whole['cases']:,}"
    count = cases_for(user, run, selection).order_by().values("pk")[: COUNTED + 1].count()
    return f"{COUNTED:,}+" if count > COUNTED else f"{count:,}"


def queue_sizes(run: Run) -> dict[str, int]:
    sizes = run.census.aggregate(
        **{f"{name}_": Sum("cases", filter=queue.members or None) for name, queue in QUEUES.items()}
    )
    return {name: sizes[f"{name}_"] or 0 for name in QUEUES}


def open_links(run: Run) -> Iterator[Link]:
    """The undecided links that the engine now stands behind, after votes and decisions, in the order of their ids."""
    free = _Undecided(run)
    source = Entity.objects.filter(version=run.source_id, number=OuterRef("source"))
    target = Entity.objects.filter(version=run.target_id, number=OuterRef("target"))
    rows = (
        Claim.objects.filter(run=run, verdict=Claim.Verdict.OPEN, probability__gt=LINKED)
        .order_by("source", "target")
        .values_list(
            "probability",
            *(Subquery(side.values(column)) for column in ("identifier", "name") for side in (source, target)),
        )
    )
    for probability, source_id, target_id, source_name, target_name in rows.iterator(2000):
        if free.take(source_id, target_id):
            yield Link(source_id, target_id, Status.UNCONFIRMED, probability, source_name or None, target_name or None)


class _Undecided:
    """Claims lag behind a large batch, and stop when a run is replaced; the log has the last word."""

    def __init__(self, run: Run) -> None:
        rows = list(standing(run.alignment).values_list("source_identifier", "target_identifier", "kind"))
        closing = [Decision.Kind.NO_COUNTERPART] if run.cardinality == Cardinality.MANY_TO_MANY else Decision.ANSWERS
        self.pairs = {(source, target) for source, target, _ in rows}
        self.sources = {source for source, _, kind in rows if kind in closing}
        self.targets = {target for _, target, kind in rows if kind in Decision.LINKS}
        self.exclusive = run.cardinality == Cardinality.ONE_TO_ONE

    def take(self, source: str, target: str) -> bool:
        if (source, target) in self.pairs or source in self.sources or (self.exclusive and target in self.targets):
            return False
        self.targets.add(target)
        return True

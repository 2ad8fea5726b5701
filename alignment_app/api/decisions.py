"""The log of decisions."""

from typing import Any

from django.db.models import Q
from django.shortcuts import get_object_or_404
from rest_framework.exceptions import PermissionDenied

from alignment_app.api.endpoints import ALIGNMENT, Call, Repeated, endpoint
from alignment_app.api.paging import PAGING, page_of, page_shape
from alignment_app.api.shapes import choice, flag, identity, moment, real, shape, text, texts, whole
from alignment_app.models.access import Role
from alignment_app.models.decisions import Decision
from alignment_app.queries.decisions import standing
from alignment_app.services import batches, decisions
from alignment_app.services.bulk_actions import ACTIONS, may_act_in_bulk
from reasoning.links import Link, Status

LARGEST_BATCH = 2000
KEY = "Any text of your own. A request that repeats it records nothing more, and gets the first one's answer."

DECISION = shape(
    "Decision",
    id=whole(),
    kind=choice(Decision.Kind),
    source_id=text("source_identifier"),
    target_id=text("target_identifier"),
    author=text("author.username"),
    created=moment(),
    note=text(),
    probability=real(allow_null=True),
    by_search=flag(),
    opinion=flag(help_text="Under double review: it counts only once another curator agrees."),
    undoes=whole("undoes_id", allow_null=True),
    batch=whole("batch_id", allow_null=True),
)
PAIR = shape("Pair", source_id=text(trim_whitespace=False), target_id=text(default="", allow_blank=True))
NEW_DECISION = shape(
    "NewDecision",
    PAIR,
    kind=choice(decisions.SINGLE_KINDS),
    note=text(default="", allow_blank=True, max_length=decisions.LONGEST_NOTE),
    key=text(required=False, max_length=100, help_text=KEY),
    seen=identity(required=False, help_text="The case's `seen`. Any later entry on the source is then a conflict."),
    take_from=identity(required=False, help_text="The `claim` of a conflict, to take the target from another source."),
)
BATCH = shape("Batch", id=whole(), recorded=whole(), warnings=texts(), undone=moment(allow_null=True))
ROW = shape("BatchRow", PAIR, kind=choice(ACTIONS))
NEW_BATCH = shape(
    "NewBatch",
    decisions=ROW(many=True, allow_empty=False, max_length=LARGEST_BATCH),  # type: ignore[call-arg]
    key=text(default="", max_length=100, help_text=KEY),
)
FILTERS = shape(
    "DecisionFilters",
    PAGING,
    standing=flag(default=False, help_text="Only the links, rejections and findings of no counterpart in force."),
    kind=choice(Decision.Kind, required=False),
    source_id=text(required=False),
    after=identity(default=0, help_text="Only entries with a higher id."),
)


@endpoint(f"GET {ALIGNMENT}/decisions", Role.VIEWER, page_shape(DECISION), query=FILTERS)
def list_decisions(call: Call) -> Any:
    """Read the log, the oldest entry first.

    Under double review, other curators' opinions are left out.
    """
    entries = standing(call.alignment) if call.query["standing"] else call.alignment.decisions.all()
    asked = {"kind": call.query.get("kind"), "source_identifier": call.query.get("source_id")}
    entries = entries.filter(pk__gt=call.query["after"], **{name: value for name, value in asked.items() if value})
    if call.alignment.double_review:
        entries = entries.filter(Q(author=call.user) | ~(Q(opinion=True) | Q(undoes__opinion=True)))
    return page_of(entries.select_related("author").defer("evidence").order_by("pk"), call.query)


@endpoint(f"POST {ALIGNMENT}/decisions", Role.CURATOR, DECISION, body=NEW_DECISION, status=201)
def decide(call: Call) -> Any:
    """Confirm or reject a pair, say that a source has no counterpart, skip it, or add a note.

    Nothing is overwritten: a decision that clashes with one in force gets 409.
    """
    recorded = decisions.decide(call.alignment, call.user, **call.body)
    return Repeated(recorded.decision) if recorded.repeated else recorded.decision


@endpoint(f"POST {ALIGNMENT}/decisions/<int:decision_id>/undo", Role.CURATOR, DECISION)
def undo_decision(call: Call, decision_id: int) -> Any:
    """Take a decision back with another entry.

    Repeating this is harmless.
    """
    return decisions.undo(get_object_or_404(call.alignment.decisions, pk=decision_id), call.user).decision


@endpoint(f"POST {ALIGNMENT}/batches", Role.CURATOR, BATCH, body=NEW_BATCH, status=201)
def decide_many(call: Call) -> Any:
    """Make many decisions as one act.

    Those that clash with a decision in force are left out, and counted in the warnings.
    """
    if not may_act_in_bulk(call.access):
        raise PermissionDenied("Under double review only an admin may decide in bulk.")
    key = call.body["key"]
    if key and (earlier := call.alignment.batches.filter(key=key, author=call.user).first()):
        return Repeated(earlier)
    links = [Link(row["source_id"], row["target_id"], Status(row["kind"])) for row in call.body["decisions"]]
    return batches.record_batch(call.alignment, call.user, links, "Decided through the API", key=key, bulk=True)


@endpoint(f"POST {ALIGNMENT}/batches/<int:batch_id>/undo", Role.CURATOR, BATCH)
def undo_batch(call: Call, batch_id: int) -> Any:
    """Take back all of a bulk action that still stands."""
    return batches.undo_batch(get_object_or_404(call.alignment.batches, bulk=True, pk=batch_id), call.user)

"""Alignments, and moving them to other versions of their graphs."""

from typing import Any

from rest_framework.exceptions import ValidationError

from alignment_app.api.endpoints import ALIGNMENT, SIGNED_IN, SITE_ADMIN, Call, endpoint
from alignment_app.api.graphs import COMPARISON
from alignment_app.api.paging import PAGING, page_of, page_shape
from alignment_app.api.shapes import checked, choice, counts, flag, identity, moment, shape, text, texts, upload, whole
from alignment_app.forms.alignments import DeletionForm
from alignment_app.models.access import Role
from alignment_app.models.graphs import GraphVersion
from alignment_app.queries.access import visible_alignments
from alignment_app.queries.cases import queue_sizes
from alignment_app.queries.decisions import decision_counts
from alignment_app.queries.graphs import ready_versions
from alignment_app.queries.versions import SIDES, disturbed
from alignment_app.services import alignments, versions
from alignment_app.services.comparisons import compare_versions
from reasoning.settings import Cardinality

SUMMARY = shape(
    "Alignment",
    id=whole(),
    name=text(),
    source_graph=whole("source.graph_id"),
    source_version=whole("source_id"),
    target_graph=whole("target.graph_id"),
    target_version=whole("target_id"),
    cardinality=choice(Cardinality),
    types=texts(help_text="Only entities of these classes are linked; with none, all are."),
    double_review=flag(),
    current_run=whole("current_run_id", allow_null=True, help_text="The run whose cases are under review."),
    created=moment(),
)
NEW = shape(
    "NewAlignment",
    source_version=identity(),
    target_version=identity(),
    name=text(max_length=200, default=""),
    cardinality=choice(Cardinality, default=Cardinality.ONE_TO_ONE.value),
    types=texts(default=list, max_length=1000),
    seeds=upload(required=False),
)
CREATED = shape("CreatedAlignment", alignment=SUMMARY(), seeds=whole("seed_count"), warnings=texts())
SETTINGS = shape(
    "AlignmentSettings",
    name=text(max_length=200, required=False),
    cardinality=choice(Cardinality, required=False),
    types=texts(required=False, max_length=1000),
    double_review=flag(required=False),
)
STANDING = shape("Standing", role=choice(Role), decisions=counts(), queues=counts())
MOVED = shape("Moved", reopened=whole(), reinstated=whole())
OTHER_VERSION = shape("OtherVersion", side=choice(SIDES), version=identity())


@endpoint("GET alignments", SIGNED_IN, page_shape(SUMMARY), query=PAGING)
def list_alignments(call: Call) -> Any:
    """List the alignments that you may see."""
    return page_of(visible_alignments(call.user).select_related("source", "target").order_by("-pk"), call.query)


@endpoint("POST alignments", SITE_ADMIN, CREATED, body=NEW, status=201)
def create_alignment(call: Call) -> Any:
    """Create an alignment of two versions that are ready, with or without a file of seeds."""
    source, target = (_ready(call.body.pop(field), field) for field in ("source_version", "target_version"))
    return alignments.create_alignment(call.user, source=source, target=target, **call.body)


@endpoint(f"GET {ALIGNMENT}", Role.VIEWER, SUMMARY)
def get_alignment(call: Call) -> Any:
    """Get an alignment."""
    return call.alignment


@endpoint(f"PATCH {ALIGNMENT}", Role.ADMIN, SUMMARY, body=SETTINGS)
def change_alignment(call: Call) -> Any:
    """Change an alignment's settings."""
    current = {name: getattr(call.alignment, name) for name in SETTINGS().get_fields()}
    return alignments.change_alignment(call.alignment, **current | call.body)


@endpoint(f"DELETE {ALIGNMENT}", Role.ADMIN, query=shape("Deletion", name=text(default="")), status=204)
def delete_alignment(call: Call) -> None:
    """Delete an alignment with all its decisions.

    `name` must repeat the alignment's name; without it, the refusal says how many decisions there are. The graphs stay.
    """
    checked(DeletionForm(call.alignment, call.query))
    alignments.delete_alignment(call.alignment)


@endpoint(f"GET {ALIGNMENT}/standing", Role.VIEWER, STANDING)
def get_standing(call: Call) -> Any:
    """Count the decisions in force, and the cases in each queue."""
    run = call.alignment.current_run
    queues = queue_sizes(run) if run else {}
    return {"role": call.access.role, "decisions": decision_counts(call.alignment), "queues": queues}


@endpoint(
    f"POST {ALIGNMENT}/compare",
    Role.ADMIN,
    shape("Outlook", comparison=COMPARISON(), would_reopen=whole(allow_null=True)),
    body=OTHER_VERSION,
)
def compare_version(call: Call) -> Any:
    """Compare one side with another version of its graph.

    Ask again until the comparison is complete.
    """
    side = call.body["side"]
    comparison = compare_versions(getattr(call.alignment, side), _other_version(call))
    reopened = disturbed(call.alignment, side, comparison).count() if comparison.complete else None
    return {"comparison": comparison, "would_reopen": reopened}


@endpoint(f"POST {ALIGNMENT}/move", Role.ADMIN, MOVED, body=OTHER_VERSION)
def move_to_version(call: Call) -> Any:
    """Move one side to a version that it was compared with.

    Decisions on entities that changed are reopened. Start a run to queue them. Moving back reinstates them.
    """
    return versions.move_to_version(call.alignment, call.user, call.body["side"], _other_version(call))


def _ready(version_id: int, field: str, **more: int) -> GraphVersion:
    if version := ready_versions().filter(pk=version_id, **more).first():
        return version
    raise ValidationError({field: ["There is no such version, or it is not ready."]})


def _other_version(call: Call) -> GraphVersion:
    return _ready(call.body["version"], "version", graph=getattr(call.alignment, call.body["side"]).graph_id)

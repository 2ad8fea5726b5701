"""Accept by audit."""

from typing import Any

from django.shortcuts import get_object_or_404

from alignment_app.api.endpoints import ALIGNMENT, Call, endpoint
from alignment_app.api.graphs import NAMED
from alignment_app.api.paging import PAGING, page_of, page_shape
from alignment_app.api.shapes import choice, flag, identity, real, shape, whole
from alignment_app.models.access import Role
from alignment_app.models.audits import Audit, AuditedLink
from alignment_app.queries.audits import next_to_judge, tally
from alignment_app.queries.comparison import named
from alignment_app.services import audits

AUDIT_AT = f"{ALIGNMENT}/audits/<int:audit_id>"

AUDIT = shape(
    "Audit",
    id=whole("audit.pk"),
    lowest=real("audit.lowest"),
    highest=real("audit.highest"),
    population=whole("audit.population"),
    size=whole("audit.size"),
    judged=whole(),
    errors=whole(help_text="Wrong and skipped links in the sample."),
    complete=flag(),
    bound=real(allow_null=True, help_text="Once complete: the most that may be wrong in the band, at 95% confidence."),
    accepted=flag("audit.accepted"),
)
SAMPLED = shape("SampledLink", place=whole(), source=NAMED(), target=NAMED())
OPEN_AUDIT = shape("OpenAudit", AUDIT, next=SAMPLED(allow_null=True, help_text="The link to judge, without its score."))
NEW_AUDIT = shape(
    "NewAudit",
    lowest=real(default=0.99, min_value=0.5, max_value=1),
    highest=real(default=1, min_value=0.5, max_value=1),
    size=identity(default=300),
)
VERDICT = shape("Verdict", place=identity(), verdict=choice([*AuditedLink.Verdict, "undo"]))


def _audit(call: Call, audit_id: int) -> Audit:
    return get_object_or_404(call.alignment.audits, pk=audit_id)


def _tallied(audit: Audit) -> dict[str, Any]:
    count = tally(audit)
    figures = {"judged": count.judged, "errors": count.errors, "complete": count.complete}
    return figures | {"audit": audit, "bound": count.bound if count.complete else None}


def _with_next(audit: Audit) -> dict[str, Any]:
    audit.refresh_from_db()
    if (link := next_to_judge(audit)) is None:
        return _tallied(audit) | {"next": None}
    source = named(audit.run.source_id, [link.source])[link.source]
    target = named(audit.run.target_id, [link.target])[link.target]
    return _tallied(audit) | {"next": {"place": link.place, "source": source, "target": target}}


@endpoint(f"GET {ALIGNMENT}/audits", Role.VIEWER, page_shape(AUDIT), query=PAGING)
def list_audits(call: Call) -> Any:
    """List an alignment's audits, the newest first."""
    listed = call.alignment.audits.select_related("acceptance").order_by("-number")
    return page_of(listed, call.query, lambda rows: [_tallied(audit) for audit in rows])


@endpoint(f"POST {ALIGNMENT}/audits", Role.CURATOR, OPEN_AUDIT, body=NEW_AUDIT, status=201)
def start_audit(call: Call) -> Any:
    """Draw a sample from the undecided links in a band of probability."""
    return _with_next(audits.start_audit(call.alignment, call.user, **call.body))


@endpoint(f"GET {AUDIT_AT}", Role.VIEWER, OPEN_AUDIT)
def get_audit(call: Call, audit_id: int) -> Any:
    """Get an audit, and its next link to judge."""
    return _with_next(_audit(call, audit_id))


@endpoint(f"POST {AUDIT_AT}/verdicts", Role.CURATOR, OPEN_AUDIT, body=VERDICT)
def judge_link(call: Call, audit_id: int) -> Any:
    """Judge one link of the sample, or undo its verdict."""
    audit = _audit(call, audit_id)
    if call.body["verdict"] == "undo":
        audits.take_back(audit, call.user, call.body["place"])
    else:
        audits.judge(audit, call.user, **call.body)
    return _with_next(audit)


@endpoint(f"POST {AUDIT_AT}/acceptance", Role.CURATOR, OPEN_AUDIT)
def accept_audit(call: Call, audit_id: int) -> Any:
    """Accept the rest of the band, once its sample is judged."""
    audits.accept(audit := _audit(call, audit_id), call.user)
    return _with_next(audit)


@endpoint(f"DELETE {AUDIT_AT}/acceptance", Role.CURATOR, OPEN_AUDIT)
def undo_acceptance(call: Call, audit_id: int) -> Any:
    """Make the accepted links undecided again."""
    audits.undo_acceptance(audit := _audit(call, audit_id), call.user)
    return _with_next(audit)

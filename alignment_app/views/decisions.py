"""The decisions that `static/review.js` posts from the review screen."""

import hashlib
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.views.decorators.http import require_POST

from alignment_app.forms.review import DecisionForm
from alignment_app.models.access import Role
from alignment_app.models.cases import Case
from alignment_app.models.decisions import Decision
from alignment_app.queries.access import Access
from alignment_app.queries.comparison import named
from alignment_app.queries.decisions import numbers_of
from alignment_app.services import decisions
from alignment_app.services.feedback import unlisted_of
from alignment_app.views.access import requires
from alignment_app.views.review import REVIEW, progress_of, run_under_review, selection_of
from reasoning.errors import KgalignError

REPLACED = "The graphs or the run have been replaced since this case was drawn. Reload the page."
MORE_UNLISTED = (
    "Search has found partners that the engine did not propose, so it may have missed others. "
    "Sources that no candidate fits now rank higher, and more of them may count as unresolved."
)
FEWER_UNLISTED = (
    "By the answers so far, a source that no candidate fits seldom has a partner. "
    "Such sources now rank lower, and fewer of them may count as unresolved."
)


def _refusal(access: Access, error: KgalignError) -> JsonResponse:
    body: dict[str, Any] = {"error": str(error)}
    if isinstance(error, decisions.TargetTaken):
        claim, version = error.claim, access.alignment.source_id
        number = numbers_of(version, [claim.source_identifier]).get(claim.source_identifier)
        body["taken"] = {
            "decision": claim.pk,
            "case": number,
            "name": claim.source_identifier if number is None else named(version, [number])[number].label,
            "identifier": claim.source_identifier,
            "how": f"{claim.get_kind_display()}, by {claim.author.get_username()} on {claim.created:%d %b %Y}",
        }
    return JsonResponse(body, status=409 if isinstance(error, decisions.Conflict) else 400)


def _outcome(request: HttpRequest, access: Access, act: Callable[[], decisions.Recorded]) -> JsonResponse:
    """Act, and say what came of it. A queue that is reordered as a whole comes with its reason."""
    _check_under_review(access)
    run = run_under_review(access)
    before, recorded = unlisted_of(run), act()
    learned, decision = unlisted_of(run) - before, recorded.decision
    source = numbers_of(run.source_id, [decision.source_identifier]).get(decision.source_identifier)
    finished = decision.kind in (*Decision.ANSWERS, Decision.Kind.SKIPPED)
    if decision.kind == Decision.Kind.CONFIRMED and not decision.opinion and run.cardinality == "many-to-many":
        finished = Case.objects.filter(run=run, source=source or 0, state=Case.State.DECIDED).exists()
    return JsonResponse(
        {"case": source, "finished": finished, "opinion": decision.opinion, "touched": sorted(recorded.touched)}
        | {"news": "" if not learned else MORE_UNLISTED if learned > 0 else FEWER_UNLISTED}
        | progress_of(access, run, selection_of(request))
    )


@require_POST
@requires(Role.CURATOR)
def decide(request: HttpRequest, access: Access) -> HttpResponse:
    form = DecisionForm(request.POST)
    if not form.is_valid():
        return JsonResponse({"error": " ".join(map(str, next(iter(form.errors.values()))))}, status=400)
    try:
        return _outcome(request, access, lambda: _decide(access, **form.cleaned_data))
    except KgalignError as error:
        return _refusal(access, error)


def _check_under_review(access: Access) -> None:
    if access.alignment.current_run is None:
        raise decisions.Conflict(REPLACED)


def _decide(
    access: Access, screen: dict[str, Any], kind: str, target: int | None, note: str, take_from: int | None
) -> decisions.Recorded:
    alignment = access.alignment
    if [screen["alignment"], *screen["versions"]] != [alignment.pk, alignment.source_id, alignment.target_id]:
        raise decisions.Conflict(REPLACED)
    entity = None if target is None else named(alignment.target_id, [target]).get(target)
    # The same act on the same drawing of a case is one decision, however often it is sent.
    act = hashlib.sha256(f"{kind} {target} {note}".encode()).hexdigest()[:16]
    return decisions.decide(
        alignment,
        access.user,
        kind,
        screen["source"],
        entity.identifier if entity else "",
        key=f"{screen['key']}:{act}",
        seen=screen["seen"],
        note=note,
        take_from=take_from,
        evidence=None if kind == Decision.Kind.NOTE else screen["evidence"],
    )


@require_POST
@requires(Role.CURATOR)
def undo(request: HttpRequest, access: Access, decision_id: int) -> HttpResponse:
    decision = get_object_or_404(Decision, alignment=access.alignment, pk=decision_id)
    try:
        return _outcome(request, access, lambda: decisions.undo(decision, access.user))
    except KgalignError as error:
        return _refusal(access, error)


urlpatterns = [
    path(f"{REVIEW}decide/", decide, name="review_decide"),
    path(f"{REVIEW}undo/<int:decision_id>/", undo, name="review_undo"),
]

"""The review screen. `static/review.js` fetches one case at a time into it, and posts the decisions."""

import hashlib
import secrets
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from alignment_app.forms.review import DecisionForm, PlaceForm, ScreenField, SelectionForm
from alignment_app.models.access import Role
from alignment_app.models.cases import Case
from alignment_app.models.decisions import Decision
from alignment_app.models.runs import Run
from alignment_app.models.votes import Vote
from alignment_app.queries.access import Access
from alignment_app.queries.case_screen import CaseScreen, case_screen, channel_evidence, failed_exam, in_order
from alignment_app.queries.cases import QUEUES, Selection, cases_for, count_left, past, queue_sizes
from alignment_app.queries.comparison import ALL_TRIPLES, Named, compare, named, vocabulary
from alignment_app.queries.decisions import last_undoable, numbers_of
from alignment_app.queries.graphs import search_entities
from alignment_app.services import decisions, leases
from alignment_app.views.access import render_tab, requires
from alignment_app.views.comparison_table import comparison_table
from alignment_app.views.neighbourhood import picture
from reasoning.errors import KgalignError

REPLACED = "The graphs or the run have been replaced since this case was drawn. Reload the page."


def run_under_review(access: Access) -> Run:
    run = access.alignment.current_run
    if run is None:
        raise Http404("No run has candidates yet.")
    run.alignment = access.alignment  # or it would be fetched again
    return run


def filters_of(request: HttpRequest) -> dict[str, str]:
    return {name: request.GET[name] for name in SelectionForm.base_fields if request.GET.get(name)}


def _selection(request: HttpRequest) -> Selection:
    return SelectionForm(request.GET).selection().steady()


def _place(request: HttpRequest) -> PlaceForm:
    place = PlaceForm(request.GET)
    if not place.is_valid():
        raise BadRequest
    return place


@never_cache
@requires(Role.VIEWER)
def review(request: HttpRequest, access: Access) -> HttpResponse:
    if access.alignment.current_run is None:
        return render_tab(request, access, "review/no_run.html", tab="Review")
    run, selection = run_under_review(access), _selection(request)
    return render_tab(
        request,
        access,
        "review/review.html",
        queues=QUEUES,
        progress=_progress(access, run, selection),
        **_case_context(request, access, run),
    )


@never_cache
@requires(Role.VIEWER)
def case_fragment(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "review/case.html", _case_context(request, access, run_under_review(access)))


def _case_context(request: HttpRequest, access: Access, run: Run) -> dict[str, Any]:
    selection, place, filters = _selection(request), _place(request), filters_of(request)
    context = {
        "alignment": access.alignment,
        "run": run,
        "selection": selection,
        "queue": QUEUES[selection.queue],
        "filters": urlencode(filters),
        "may_decide": access.allows(Role.CURATOR),
    }
    case = _find_case(access, run, selection, place)
    if case is None:
        remaining = cases_for(access.user, run, selection).count()
        browsed = place.cleaned_data["after"] is not None and (place.cleaned_data["browse"] or not selection.drains)
        return context | {"remaining": remaining, "browsed": browsed, "sizes": queue_sizes(run)}
    focus = place.focus()
    screen = case_screen(access.alignment, run, case, access.user, focus)
    targets = [option.entity.number for option in screen.columns]
    return context | {
        "screen": screen,
        "table": comparison_table(screen.comparison, screen.columns, expanded=focus.expanded),
        "votes_ignored": bool(screen.stages) and failed_exam(run),
        "channels": channel_evidence(run, case.source, targets) if focus.expanded else (),
        "signed": ScreenField.sign(_shown(run, screen)),
        "next": urlencode(filters | {"after": case.source, "at": getattr(case, selection.order.lstrip("-"))}),
        "holder": _other_holder(access, case) if place.cleaned_data["case"] is not None else None,
    }


def _find_case(access: Access, run: Run, selection: Selection, place: PlaceForm) -> Case | None:
    if place.cleaned_data["case"] is not None:
        return get_object_or_404(Case, run=run, source=place.cleaned_data["case"])
    cases, after = cases_for(access.user, run, selection), place.cleaned_data["after"]
    working = access.allows(Role.CURATOR) and QUEUES[selection.queue].state not in (None, Case.State.DECIDED)
    if after is not None:
        cases, at = cases.exclude(source=after), place.place_in(selection)
        if at is not None and (place.cleaned_data["browse"] or not (working and selection.drains)):
            cases = past(cases, selection, at, after)
    return leases.take_first(cases, access.user) if working else cases.first()


def _other_holder(access: Access, case: Case) -> User | None:
    """A case asked for by name is shown even if somebody else has it, and says so."""
    if case.decided or not access.allows(Role.CURATOR) or leases.hold(case, access.user):
        return None
    return case.holder


def _shown(run: Run, screen: CaseScreen) -> dict[str, Any]:
    return {
        "key": secrets.token_urlsafe(12),
        "alignment": run.alignment_id,
        "versions": [run.source_id, run.target_id],
        "source": screen.comparison.source.entity.identifier,
        "seen": screen.seen,
        "evidence": {
            "run": run.number,
            "reason": screen.reason,
            "candidates": [[o.entity.identifier, o.probability and round(o.probability, 4)] for o in screen.options],
            "compared": [option.place for option in screen.columns],
            "votes": {stage.stage: [pick.label for pick in stage.picks] for stage in screen.stages},
        },
    }


def _progress(access: Access, run: Run, selection: Selection) -> dict[str, Any]:
    """What the page shows around the case, which every decision changes."""
    last = last_undoable(access.alignment, access.user)
    return {"left": count_left(access.user, run, selection), "undo": last.pk if last else ""}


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


def _outcome(request: HttpRequest, access: Access, recorded: decisions.Recorded) -> JsonResponse:
    run, decision = run_under_review(access), recorded.decision
    source = numbers_of(run.source_id, [decision.source_identifier]).get(decision.source_identifier)
    finished = decision.kind in (*Decision.ANSWERS, Decision.Kind.SKIPPED)
    if decision.kind == Decision.Kind.CONFIRMED and not decision.opinion and run.cardinality == "many-to-many":
        finished = Case.objects.filter(run=run, source=source or 0, state=Case.State.DECIDED).exists()
    return JsonResponse(
        {"case": source, "finished": finished, "opinion": decision.opinion, "touched": sorted(recorded.touched)}
        | _progress(access, run, _selection(request))
    )


@require_POST
@requires(Role.CURATOR)
def decide(request: HttpRequest, access: Access) -> HttpResponse:
    form = DecisionForm(request.POST)
    if not form.is_valid():
        return JsonResponse({"error": " ".join(map(str, next(iter(form.errors.values()))))}, status=400)
    try:
        return _outcome(request, access, _decide(access, **form.cleaned_data))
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
    _check_under_review(access)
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
        _check_under_review(access)
        return _outcome(request, access, decisions.undo(decision, access.user))
    except KgalignError as error:
        return _refusal(access, error)


@requires(Role.VIEWER)
def search(request: HttpRequest, access: Access) -> HttpResponse:
    run, text = run_under_review(access), request.GET.get("text", "")
    classes = vocabulary(run).classes[1]
    hits = [
        (Named(hit.number, hit.identifier, hit.name, hit.blank, hit.classes), [classes[n] for n in hit.classes[:2]])
        for hit in (search_entities(run.target_id, text, 10) if text.strip() else ())
    ]
    return render(request, "review/hits.html", {"hits": hits, "text": text.strip()})


@requires(Role.VIEWER)
def neighbourhood(request: HttpRequest, access: Access) -> HttpResponse:
    run, place = run_under_review(access), _place(request).cleaned_data
    case = get_object_or_404(Case, run=run, source=place["case"])
    if place["choose"] is None or not named(run.target_id, [place["choose"]]):
        raise Http404
    comparison = compare(run, case.source, [place["choose"]], limit=ALL_TRIPLES)
    return render(request, "review/picture.html", {"picture": picture(comparison)})


@requires(Role.VIEWER)
def round_detail(request: HttpRequest, access: Access, vote_id: int) -> HttpResponse:
    vote = get_object_or_404(Vote, ballot__run__alignment=access.alignment, pk=vote_id)
    targets = named(vote.ballot.run.target_id, vote.order)
    rounds = [None, *(each.pk for each in in_order(vote.ballot.votes.all())), None]
    context = {
        "vote": vote,
        "order": [targets[target] for target in vote.order if target in targets],
        "previous": rounds[rounds.index(vote.pk) - 1],
        "following": rounds[rounds.index(vote.pk) + 1],
    }
    return render(request, "review/round.html", context)


REVIEW = "alignments/<int:alignment_id>/review/"
urlpatterns = [
    path(REVIEW, review, name="review"),
    path(f"{REVIEW}case/", case_fragment, name="review_case"),
    path(f"{REVIEW}decide/", decide, name="review_decide"),
    path(f"{REVIEW}undo/<int:decision_id>/", undo, name="review_undo"),
    path(f"{REVIEW}search/", search, name="review_search"),
    path(f"{REVIEW}picture/", neighbourhood, name="review_picture"),
    path(f"{REVIEW}rounds/<int:vote_id>/", round_detail, name="review_round"),
]

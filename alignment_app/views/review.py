"""The review screen. `static/review.js` fetches one case at a time into it."""

import secrets
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache

from alignment_app.forms.review import PlaceForm, ScreenField, SelectionForm
from alignment_app.models.access import Role
from alignment_app.models.cases import Case
from alignment_app.models.runs import Run
from alignment_app.models.votes import Vote
from alignment_app.queries.access import Access
from alignment_app.queries.case_screen import CaseScreen, case_screen, channel_evidence, failed_exam, in_order
from alignment_app.queries.cases import QUEUES, Selection, cases_for, count_left, past, queue_sizes
from alignment_app.queries.comparison import ALL_TRIPLES, Named, compare, named, vocabulary
from alignment_app.queries.decisions import last_undoable
from alignment_app.queries.graphs import search_entities
from alignment_app.services import leases
from alignment_app.views.access import render_tab, requires
from alignment_app.views.comparison_table import comparison_table
from alignment_app.views.neighbourhood import picture


def run_under_review(access: Access) -> Run:
    run = access.alignment.current_run
    if run is None:
        raise Http404("No run has candidates yet.")
    run.alignment = access.alignment  # or it would be fetched again
    return run


def filters_of(request: HttpRequest) -> dict[str, str]:
    return {name: request.GET[name] for name in SelectionForm.base_fields if request.GET.get(name)}


def selection_of(request: HttpRequest) -> Selection:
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
    run, selection = run_under_review(access), selection_of(request)
    return render_tab(
        request,
        access,
        "review/review.html",
        queues=QUEUES,
        progress=progress_of(access, run, selection),
        **_case_context(request, access, run),
    )


@never_cache
@requires(Role.VIEWER)
def case_fragment(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "review/case.html", _case_context(request, access, run_under_review(access)))


def _case_context(request: HttpRequest, access: Access, run: Run) -> dict[str, Any]:
    selection, place, filters = selection_of(request), _place(request), filters_of(request)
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


def progress_of(access: Access, run: Run, selection: Selection) -> dict[str, Any]:
    """What the page shows around the case, which every decision changes."""
    last = last_undoable(access.alignment, access.user)
    left = count_left(access.user, run, selection)
    unit = "left" if selection.drains else "case" if left == "1" else "cases"
    return {"left": left, "unit": unit, "undo": last.pk if last else ""}


@requires(Role.VIEWER)
def search(request: HttpRequest, access: Access) -> HttpResponse:
    run, text = run_under_review(access), request.GET.get("text", "")
    classes = vocabulary(run).classes[1]
    hits = [
        (Named(hit.number, hit.identifier, hit.name, hit.blank, hit.classes), [classes[n] for n in hit.classes[:2]])
        for hit in (search_entities(run.target, text, 10) if text.strip() else ())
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
    path(f"{REVIEW}search/", search, name="review_search"),
    path(f"{REVIEW}picture/", neighbourhood, name="review_picture"),
    path(f"{REVIEW}rounds/<int:vote_id>/", round_detail, name="review_round"),
]

"""The list of cases, and its bulk actions."""

import secrets

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from alignment_app.forms.review import BulkForm, SelectionForm
from alignment_app.models.access import Role
from alignment_app.models.decisions import Batch
from alignment_app.queries.access import Access
from alignment_app.queries.cases import QUEUES, queue_sizes, select_cases
from alignment_app.queries.comparison import titled
from alignment_app.services.batches import undo_batch
from alignment_app.services.bulk_actions import decide_rows, may_act_in_bulk
from alignment_app.views.access import render_tab, requires
from alignment_app.views.refusals import refusals_as_messages
from alignment_app.views.review import filters_of
from reasoning.errors import KgalignError

PAGE = 50
JUST_DONE = "bulk action"  # in the session until the list has offered to undo it


@never_cache
@requires(Role.VIEWER)
def case_list(request: HttpRequest, access: Access) -> HttpResponse:
    run = access.alignment.current_run
    if run is None:
        return render_tab(request, access, "review/no_run.html", tab="Cases")
    form = SelectionForm(request.GET)
    form.offer_choices(run)
    selection, sizes = form.selection(), queue_sizes(run)
    cases = select_cases(run, selection).prefetch_related("decision__author")
    pages = Paginator(cases, PAGE)
    if not selection.narrowed:
        pages.count = sizes[selection.queue]
    page = pages.get_page(request.GET.get("page"))
    batches = access.alignment.batches.filter(bulk=True).select_related("author", "undone_by").order_by("-pk")[:20]
    just_done = request.session.pop(JUST_DONE, None)
    sources = titled(run.source_id, (case.source for case in page))
    targets = titled(run.target_id, (case.target for case in page if case.target is not None))
    return render_tab(
        request,
        access,
        "review/case_list.html",
        run=run,
        form=form,
        selection=selection,
        queue=QUEUES[selection.queue],
        tabs=[(name, queue.label, sizes[name]) for name, queue in QUEUES.items()],
        filters=urlencode(filters_of(request)),
        page=page,
        rows=[(case, sources[case.source], targets.get(-1 if case.target is None else case.target)) for case in page],
        bulk=may_act_in_bulk(access),
        key=secrets.token_urlsafe(12),
        batches=batches,
        just_done=next((batch for batch in batches if batch.pk == just_done), None),
    )


def _back_to_list(request: HttpRequest, access: Access) -> HttpResponse:
    return redirect(f"{reverse('case_list', args=[access.alignment.pk])}?{request.GET.urlencode()}")


@require_POST
@requires(Role.CURATOR)
def bulk_decide(request: HttpRequest, access: Access) -> HttpResponse:
    form = BulkForm(request.POST)
    with refusals_as_messages(request):
        if not form.is_valid():
            raise KgalignError(" ".join(map(str, next(iter(form.errors.values())))))
        data = form.cleaned_data
        request.session[JUST_DONE] = decide_rows(access, data["run"], data["action"], data["case"], data["key"]).pk
    return _back_to_list(request, access)


@require_POST
@requires(Role.CURATOR)
def bulk_undo(request: HttpRequest, access: Access, batch_id: int) -> HttpResponse:
    batch = undo_batch(get_object_or_404(Batch, alignment=access.alignment, bulk=True, pk=batch_id), access.user)
    messages.success(request, f"Undone. {batch.title}: {batch.recorded:,}.")
    return _back_to_list(request, access)


CASES = "alignments/<int:alignment_id>/cases/"
urlpatterns = [
    path(CASES, case_list, name="case_list"),
    path(f"{CASES}bulk/", bulk_decide, name="bulk_decide"),
    path(f"{CASES}bulk/<int:batch_id>/undo/", bulk_undo, name="bulk_undo"),
]

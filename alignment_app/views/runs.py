"""Starting runs and watching them."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import require_POST

from alignment_app.forms.runs import METHODS, RetrievalForm
from alignment_app.forms.voting import VotingForm
from alignment_app.models.access import Role
from alignment_app.models.jobs import Job
from alignment_app.queries.access import Access
from alignment_app.queries.jobs import queue_summaries
from alignment_app.services.alignments import delete_run
from alignment_app.services.runs import cancel_run, start_run
from alignment_app.views.access import render_tab, requires
from alignment_app.views.refusals import refusals_as_messages, refusals_on


@requires(Role.VIEWER)
def run_list(request: HttpRequest, access: Access) -> HttpResponse:
    runs = access.alignment.runs.select_related("started_by").defer("predicate_map").order_by("-number")
    page = Paginator(runs, 50).get_page(request.GET.get("page"))
    rows = [(run, METHODS[run.retrieval.get("method", "default")]) for run in page]
    return render_tab(request, access, "runs/list.html", page=page, rows=rows)


@requires(Role.ADMIN)
def run_new(request: HttpRequest, access: Access) -> HttpResponse:
    form = RetrievalForm(access.user, request.POST or None, request.FILES or None)
    voting = VotingForm(request.POST or None, sources=access.alignment.source.entity_count)
    if form.is_valid() and voting.is_valid():
        with refusals_on(form):
            candidate_file = form.cleaned_data["candidate_file"]
            run = start_run(access.alignment, access.user, form.settings(), voting.settings(), candidate_file)
            return redirect("run_detail", access.alignment.pk, run.pk)
    return render_tab(request, access, "runs/new.html", form=form, voting=voting)


@requires(Role.VIEWER)
def run_detail(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = get_object_or_404(access.alignment.runs, pk=run_id)
    running = run.jobs.filter(state=Job.State.RUNNING).defer("arguments", "checkpoint").order_by("pk")
    waiting = dict(run.jobs.filter(state=Job.State.QUEUED).values_list("queue").annotate(Count("pk")))
    return render_tab(
        request,
        access,
        "runs/status.html" if request.headers.get("HX-Request") else "runs/detail.html",
        run=run,
        method=METHODS[run.retrieval.get("method", "default")],
        running=running[:8],
        unattended=[queue.name for queue in queue_summaries() if queue.name in waiting and not queue.workers],
    )


@requires(Role.ADMIN)
@require_POST
def run_cancel(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    cancel_run(get_object_or_404(access.alignment.runs, pk=run_id))
    return redirect("run_detail", access.alignment.pk, run_id)


@requires(Role.ADMIN)
@require_POST
def run_delete(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = get_object_or_404(access.alignment.runs, pk=run_id)
    with refusals_as_messages(request):
        delete_run(run)
        messages.success(request, f"{run} is deleted. All decisions are kept.")
    return redirect("run_list", access.alignment.pk)


RUNS = "alignments/<int:alignment_id>/runs/"
urlpatterns = [
    path(RUNS, run_list, name="run_list"),
    path(f"{RUNS}new/", run_new, name="run_new"),
    path(f"{RUNS}<int:run_id>/", run_detail, name="run_detail"),
    path(f"{RUNS}<int:run_id>/cancel/", run_cancel, name="run_cancel"),
    path(f"{RUNS}<int:run_id>/delete/", run_delete, name="run_delete"),
]

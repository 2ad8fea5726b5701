"""A run's voting: the exam, the cost, failed cases, and asking for more."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from alignment_app.forms.voting import MoreVotesForm, VotingForm
from alignment_app.models.access import Role
from alignment_app.models.runs import Run
from alignment_app.queries.access import Access
from alignment_app.queries.graphs import entities_by_number
from alignment_app.queries.votes import failed_ballots, vote_file, voting_report
from alignment_app.services.voting import add_voting, ask_for_more, resume_voting
from alignment_app.views.access import render_tab, requires
from alignment_app.views.refusals import refusals_as_messages
from reasoning.errors import KgalignError

FAILURES_A_PAGE = 20
MORE_REQUESTS = 200


@requires(Role.VIEWER)
def run_voting(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = _run(access, run_id)
    page = Paginator(failed_ballots(run), FAILURES_A_PAGE).get_page(request.GET.get("page"))
    sources = entities_by_number(run.source, [ballot.source for ballot in page])
    return render_tab(
        request,
        access,
        "voting/run.html",
        run=run,
        report=voting_report(run),
        page=page,
        failures=[(sources[ballot.source], ballot) for ballot in page],
        may_vote=access.allows(Role.ADMIN) and not run.active and access.alignment.current_run_id == run.pk,
        more_form=MoreVotesForm(initial={"requests": MORE_REQUESTS}),
        voting_form=VotingForm(sources=run.source.entity_count),
    )


@requires(Role.ADMIN)
@require_POST
def voting_start(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run, form = _run(access, run_id), VotingForm(request.POST)
    with refusals_as_messages(request):
        if not form.is_valid() or (voting := form.settings()) is None:
            raise KgalignError(form.estimate)
        add_voting(run, voting)
    return redirect("run_voting", run.alignment_id, run.pk)


@requires(Role.ADMIN)
@require_POST
def voting_resume(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        resume_voting(_run(access, run_id))
    return redirect("run_voting", access.alignment.pk, run_id)


@requires(Role.ADMIN)
@require_POST
def voting_more(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    form = MoreVotesForm(request.POST)
    with refusals_as_messages(request):
        ask_for_more(_run(access, run_id), form.cleaned_data["requests"] if form.is_valid() else 0)
    return redirect("run_voting", access.alignment.pk, run_id)


@requires(Role.ADMIN)
def voting_estimate(request: HttpRequest, access: Access) -> HttpResponse:
    form = VotingForm(request.GET, sources=access.alignment.source.entity_count)
    return render_tab(request, access, "voting/estimate.html", form=form)


@requires(Role.ADMIN)
def votes_download(request: HttpRequest, access: Access, run_id: int) -> StreamingHttpResponse:
    run = _run(access, run_id)
    headers = {"Content-Disposition": content_disposition_header(True, f"run-{run.number}-votes.jsonl") or ""}
    return StreamingHttpResponse(vote_file(run), content_type="application/jsonl", headers=headers)


def _run(access: Access, run_id: int) -> Run:
    return get_object_or_404(access.alignment.runs, pk=run_id)


VOTING = "alignments/<int:alignment_id>/runs/<int:run_id>/voting/"
urlpatterns = [
    path(VOTING, run_voting, name="run_voting"),
    path(f"{VOTING}start/", voting_start, name="voting_start"),
    path(f"{VOTING}resume/", voting_resume, name="voting_resume"),
    path(f"{VOTING}more/", voting_more, name="voting_more"),
    path(f"{VOTING}votes.jsonl", votes_download, name="votes_download"),
    path("alignments/<int:alignment_id>/voting-estimate/", voting_estimate, name="voting_estimate"),
]

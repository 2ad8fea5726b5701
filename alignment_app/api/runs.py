"""Runs: starting and watching them, and their voting."""

from typing import Any

from django.http import Http404, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from rest_framework.exceptions import PermissionDenied

from alignment_app.api.endpoints import ALIGNMENT, Call, endpoint
from alignment_app.api.paging import PAGING, page_of, page_shape
from alignment_app.api.shapes import checked, choice, fields_of, flag, moment, record, shape, text, texts, whole
from alignment_app.forms.runs import RetrievalForm
from alignment_app.forms.voting import MoreVotesForm, VotingForm
from alignment_app.models.access import Role
from alignment_app.models.jobs import Job
from alignment_app.models.runs import Run
from alignment_app.models.votes import Voter
from alignment_app.queries.votes import vote_file, voting_report
from alignment_app.services import alignments, runs, voting
from reasoning.errors import KgalignError
from reasoning.settings import Method

RUN_AT = f"{ALIGNMENT}/runs/<int:run_id>"

RUN = shape(
    "Run",
    id=whole(),
    number=whole(),
    state=choice(Run.State),
    active=flag(help_text="False once it has ended, in whichever way."),
    error=text(),
    notes=texts(),
    retrieval=record(),
    voting=record(allow_null=True),
    started_by=text("started_by.username"),
    started=moment(),
    retrieved=moment(allow_null=True, help_text="When review could begin."),
    ended=moment(allow_null=True),
)
JOB = shape("Progress", title=text(), state=choice(Job.ACTIVE), step=text(), done=whole(), total=whole())
WATCHED = shape("WatchedRun", RUN, progress=JOB(many=True))
VOTING = shape(
    "VotingChoice",
    **fields_of(VotingForm) | {"voter": text(required=False, help_text="A voter's id, `built-in` or `none`.")},
)
NEW_RUN = shape(
    "NewRun",
    **fields_of(RetrievalForm) | {"method": choice(Method, default=Method.DEFAULT.value)},
    voting=VOTING(required=False),
)
OUTCOMES = ("won", "none", "unresolved", "failed", "waiting", "rounds", "abstentions", "requests", "tokens")
REPORT = shape("VotingReport", voter=text(), exam=text(allow_null=True), **{name: whole() for name in OUTCOMES})


def _run(call: Call, run_id: int) -> Run:
    return get_object_or_404(call.alignment.runs, pk=run_id)


def _watched(run: Run) -> dict[str, Any]:
    run.refresh_from_db()
    progress = run.jobs.filter(state__in=Job.ACTIVE).defer("arguments", "checkpoint").order_by("-state", "pk")[:8]
    return {name: getattr(run, name) for name in RUN().get_fields()} | {"progress": progress}


def _voting(chosen: dict[str, Any]) -> dict[str, Any] | None:
    return checked(VotingForm({f"{VotingForm.prefix}-{name}": value for name, value in chosen.items()})).settings()


@endpoint(f"GET {ALIGNMENT}/runs", Role.VIEWER, page_shape(RUN), query=PAGING)
def list_runs(call: Call) -> Any:
    """List an alignment's runs, the newest first."""
    listed = call.alignment.runs.select_related("started_by").defer("predicate_map")
    return page_of(listed.order_by("-number"), call.query)


@endpoint(f"POST {ALIGNMENT}/runs", Role.ADMIN, WATCHED, body=NEW_RUN, status=202)
def start_run(call: Call) -> Any:
    """Start a run.

    An empty object takes every default, the site's voter among them.
    """
    if call.body.get("encoder") and not call.user.is_staff:
        raise PermissionDenied("Only a site admin may name a model.")
    retrieval = checked(RetrievalForm(call.user, call.body, call.body)).settings()
    chosen, candidates = _voting(call.body.get("voting", {})), call.body.get("candidate_file")
    return _watched(runs.start_run(call.alignment, call.user, retrieval, chosen, candidates))


@endpoint(f"GET {RUN_AT}", Role.VIEWER, WATCHED)
def get_run(call: Call, run_id: int) -> Any:
    """Watch a run."""
    return _watched(_run(call, run_id))


@endpoint(f"DELETE {RUN_AT}", Role.ADMIN, status=204)
def delete_run(call: Call, run_id: int) -> None:
    """Delete a run's candidates and votes, and keep all decisions."""
    alignments.delete_run(_run(call, run_id))


@endpoint(f"POST {RUN_AT}/cancel", Role.ADMIN, WATCHED)
def cancel_run(call: Call, run_id: int) -> Any:
    """Cancel a run."""
    runs.cancel_run(run := _run(call, run_id))
    return _watched(run)


@endpoint(f"GET {ALIGNMENT}/voters", Role.ADMIN, page_shape(shape("Voter", id=whole(), name=text())), query=PAGING)
def list_voters(call: Call) -> Any:
    """List the voters that a run may use, beside the built-in one."""
    return page_of(Voter.objects.order_by("pk"), call.query)


@endpoint(f"GET {RUN_AT}/voting", Role.VIEWER, REPORT)
def get_voting(call: Call, run_id: int) -> Any:
    """Count a run's ballots by outcome, and their cost."""
    if (report := voting_report(_run(call, run_id))) is None:
        raise Http404
    exam = report.exam.summary if report.exam else None
    return {name: getattr(report, name) for name in OUTCOMES} | {"voter": report.voter_name, "exam": exam}


@endpoint(f"POST {RUN_AT}/voting", Role.ADMIN, WATCHED, body=VOTING, status=202)
def add_voting(call: Call, run_id: int) -> Any:
    """Put the cases of a run that had no voter to one."""
    run, chosen = _run(call, run_id), _voting(call.body)
    if chosen is None:
        raise KgalignError("Choose a voter.")
    voting.add_voting(run, chosen)
    return _watched(run)


@endpoint(f"POST {RUN_AT}/voting/resume", Role.ADMIN, WATCHED, status=202)
def resume_voting(call: Call, run_id: int) -> Any:
    """Hold the failed ballots again, and go on where voting stopped."""
    voting.resume_voting(run := _run(call, run_id))
    return _watched(run)


@endpoint(f"POST {RUN_AT}/voting/more", Role.ADMIN, WATCHED, body=shape("More", **fields_of(MoreVotesForm)), status=202)
def vote_more(call: Call, run_id: int) -> Any:
    """Spend further requests on the next most doubtful cases."""
    voting.ask_for_more(run := _run(call, run_id), call.body["requests"])
    return _watched(run)


@endpoint(f"GET {RUN_AT}/votes", Role.ADMIN)
def download_votes(call: Call, run_id: int) -> Any:
    """Download every round as JSON Lines."""
    return StreamingHttpResponse(vote_file(_run(call, run_id)), content_type="application/jsonl")

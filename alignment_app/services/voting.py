"""A run's voting: one job plans the ballots and hands them out in chunks, which any worker may take."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction

from alignment_app.jobs import JobKind, Work, cancel, enqueue
from alignment_app.models.bulk import chunks, insert_rows
from alignment_app.models.jobs import Job, Queue
from alignment_app.models.runs import Run
from alignment_app.models.votes import Ballot, Election
from alignment_app.queries.runs import load_problem, load_retrieval
from alignment_app.queries.votes import (
    as_ballot,
    as_verdict,
    exam_of,
    failed_ballots,
    requests_committed,
    settings_of,
    votes_of,
    waiting_ballots,
)
from alignment_app.services.ballots import HOLD_BALLOTS, close_ballots, publish
from alignment_app.services.cases import locked
from alignment_app.services.run_states import end_run
from alignment_app.services.voters import connect, voter_for
from reasoning.errors import KgalignError, ModelError
from reasoning.llm.voter import Voter
from reasoning.progress import Progress
from reasoning.voting.ballots import Outcome, Verdict
from reasoning.voting.exam import grade
from reasoning.voting.plan import SERVER_CHUNK, next_chunk, plan_ballots
from reasoning.voting.settings import LIMITS, VotingSettings

VOTE = "vote"
LANES = 4  # chunks handed out at a time
BALLOTS_A_BATCH = 1000
VERDICTS_A_BATCH = 50
COLUMNS = ["run_id", "position", "source", "candidates", "answer", "state", "outcome", "margin", "error"]


def voter_of(run: Run, progress: Progress) -> Voter:
    """For workers: the run's model, ready to be asked."""
    return connect(voter_for(run), progress)


def start_voting(run: Run) -> None:
    """Called in the transaction that ends retrieval."""
    settings = settings_of(run)
    if run.voting is not None and settings.candidate_count is None:
        settings = settings.suited_to(bool(voter_for(run).url))
        run.voting |= settings.to_json()
        run.save(update_fields=["voting"])
    Election.objects.get_or_create(run=run, defaults={"budget": settings.budget})
    _begin(run)


def add_voting(run: Run, voting: Mapping[str, Any]) -> None:
    """Put the cases of a run that had no voter to one."""
    with transaction.atomic():
        _claim(run)
        if Election.objects.filter(run=run).exists():
            raise KgalignError("This run has a voter already. Start a new run to try another.")
        run.voting = dict(voting)
        run.save(update_fields=["voting"])
        start_voting(run)


def resume_voting(run: Run) -> None:
    """Hold the failed ballots again, and go on where voting stopped. Finished rounds are not asked again."""
    with transaction.atomic():
        _claim(run)
        _election(run)
        failed_ballots(run).update(state=Ballot.State.PLANNED)
        _begin(run)


def ask_for_more(run: Run, requests: int) -> None:
    """Spend up to this many further requests on the next most doubtful cases, whatever the exam showed."""
    least, most = settings_of(run).most_requests, LIMITS["budget"][1]
    if not least <= requests <= most:
        raise KgalignError(f"Ask for {least} to {most:,} requests; one case can take {least}.")
    with transaction.atomic():
        _claim(run)
        election = _election(run)
        election.budget, election.despite_exam = requests_committed(run) + requests, True
        election.save()
        _begin(run, more=requests)


def _claim(run: Run) -> None:
    """Set an ended run voting again. Of two such requests, a double click's for one, the second is refused."""
    with locked(run.alignment_id) as alignment:
        if active := alignment.runs.filter(state__in=Run.ACTIVE).first():
            raise KgalignError(f"{active} is still going. Wait for it to end, or cancel it.")
        if alignment.current_run_id != run.pk:
            raise KgalignError("Only the run under review can be voted on.")
        Run.objects.filter(pk=run.pk).update(state=Run.State.VOTING, error="", ended=None)
    run.refresh_from_db()


def _election(run: Run) -> Election:
    if election := Election.objects.filter(run=run).first():
        return election
    raise KgalignError("No model has voted in this run.")


def _begin(run: Run, **arguments: int) -> None:
    enqueue(VOTE, title=f"Vote on the uncertain cases of run {run.number}", run=run, arguments=arguments)


def conduct(work: Work) -> None:
    run = Run.objects.get(jobs=work.job)
    settings, served = settings_of(run), bool(voter_for(run).url)
    if work.checkpoint.get("stopped"):
        with work.batch(stopped=False):
            _claim(run)
            failed_ballots(run).update(state=Ballot.State.PLANNED)
    _plan(work, run, settings)
    while True:
        under_way = run.jobs.filter(pk__in=work.checkpoint.get("chunks", []))
        work.wait_for(under_way, lambda _: _report(work, run))
        if not waiting_ballots(run).filter(answer__isnull=False).exists():
            _grade(work, run)
        if not _hand_out(work, run, settings, served):
            break
    _grade(work, run)
    if (failed := failed_ballots(run).first()) and not votes_of(run).exists():
        raise ModelError(f"No case could be put to the model: {failed.error}")
    with work.last_batch():
        end_run(run, Run.State.DONE)


def _report(work: Work, run: Run) -> None:
    budget = _election(run).budget
    work.progress("Rounds held, of the most allowed" if budget else "Rounds held", votes_of(run).count(), budget or 0)


def _plan(work: Work, run: Run, settings: VotingSettings) -> None:
    """The plan is the same whenever it is made, so only the part that is not stored yet is added."""
    if work.checkpoint.get("planned"):
        return
    work.progress("Choosing cases")
    problem, retrieval = load_problem(run), load_retrieval(run)
    plan = plan_ballots(problem, retrieval, settings)[: settings.budget]
    stored = set(map(as_ballot, run.ballots.all()))
    if more := work.job.arguments.get("more"):
        wider = plan_ballots(problem, retrieval, replace(settings, every_entity=True, exam=False))
        plan += [ballot for ballot in wider if ballot not in stored][: more // settings.usual_requests]
    new = [ballot for ballot in dict.fromkeys(plan) if ballot not in stored]
    for batch in chunks(list(enumerate(new, len(stored))), BALLOTS_A_BATCH):
        rows = [(run.pk, place, one.source, json.dumps(one.candidates), one.answer) for place, one in batch]
        with work.batch():
            insert_rows(Ballot, COLUMNS, [(*row, Ballot.State.PLANNED.value, "", 0.0, "") for row in rows])
    with work.batch(planned=True):
        pass


def _hand_out(work: Work, run: Run, settings: VotingSettings, served: bool) -> bool:
    """Queue the next chunks, as far as the budget covers the most that they can cost."""
    election, exam, waiting = _election(run), exam_of(run), waiting_ballots(run)
    if exam and exam.failed and not election.despite_exam:
        waiting = waiting.filter(outcome=Outcome.FAILED)
    rows = list(waiting[: LANES * SERVER_CHUNK])
    left = election.budget and election.budget - requests_committed(run)
    groups: list[list[Ballot]] = []
    while len(groups) < LANES and (size := next_chunk(list(map(as_ballot, rows)), left, settings, served)):
        if groups and (rows[0].answer is None) != (groups[0][0].answer is None):
            break  # the exam is graded before more real cases are paid for
        groups.append(rows[:size])
        rows, left = rows[size:], left and left - size * settings.most_requests
    with transaction.atomic():
        jobs = [_enqueue_chunk(run, group) for group in groups]
        with work.batch(chunks=[job.pk for job in jobs]):
            return bool(jobs)


def _enqueue_chunk(run: Run, rows: list[Ballot]) -> Job:
    ids = [row.pk for row in rows]
    run.ballots.filter(pk__in=ids).update(state=Ballot.State.TAKEN)
    title = f"Vote on {len(ids)} {'cases' if rows[0].answer is None else 'exam cases'} of run {run.number}"
    return enqueue(HOLD_BALLOTS, title=title, run=run, arguments={"ballots": ids})


def _grade(work: Work, run: Run) -> None:
    """Weigh the votes so far anew. The result is stored last, so that an interrupted weighing is done again."""
    if not settings_of(run).exam:
        return
    held = run.ballots.filter(state=Ballot.State.HELD).order_by("position")
    exam = grade([as_verdict(row) for row in held.filter(answer__isnull=False)])
    if asdict(exam) == _election(run).exam:
        return
    for rows in chunks(list(held.filter(answer__isnull=True)), VERDICTS_A_BATCH):
        with work.batch():
            publish(run, rows, exam)
    with work.batch():
        Election.objects.filter(run=run).update(exam=asdict(exam))


def _stopped(job: Job) -> None:
    """The ballots that were under way are marked as failed, or wait again after a cancel. Their rounds are kept."""
    run = Run.objects.filter(pk=job.run_id or 0).first()
    if run is None or run.jobs.filter(kind=VOTE, state__in=Job.ACTIVE).exists():
        return
    cancel(run.jobs.filter(kind=HOLD_BALLOTS))
    taken, failed = run.ballots.filter(state=Ballot.State.TAKEN), job.state == Job.State.FAILED
    with transaction.atomic():
        if failed:
            rows = list(taken)
            close_ballots(run, rows, [Verdict(as_ballot(row), Outcome.FAILED, error=job.error) for row in rows])
        else:
            taken.update(state=Ballot.State.PLANNED)
        # If this very job is retried, it reopens the run and must not wait for chunks that have ended.
        Job.objects.filter(pk=job.pk).update(checkpoint={"stopped": True})
        end_run(run, Run.State.FAILED if failed else Run.State.CANCELLED, job.error)


JOBS = [JobKind(VOTE, Queue.VOTING, conduct, _stopped)]

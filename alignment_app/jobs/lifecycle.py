"""A job's changes of state. Each is one conditional UPDATE, so that of two rivals one wins."""

from functools import partial
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from alignment_app.jobs.broker import wake
from alignment_app.jobs.kinds import known_kinds
from alignment_app.models.graphs import GraphVersion
from alignment_app.models.jobs import Job, Worker
from alignment_app.models.runs import Run

MAX_STALLS = 5
MAX_ATTEMPTS = 100


def enqueue(
    kind: str,
    *,
    title: str,
    arguments: dict[str, Any] | None = None,
    run: Run | None = None,
    version: GraphVersion | None = None,
) -> Job:
    queue = known_kinds()[kind].queue
    job = Job.objects.create(kind=kind, queue=queue, title=title, arguments=arguments or {}, run=run, version=version)
    transaction.on_commit(partial(wake, queue))
    return job


def cancel(jobs: QuerySet[Job]) -> None:
    """Their workers can write nothing from now on, and stop at their next report of progress."""
    ids = list(jobs.filter(state__in=Job.ACTIVE).values_list("pk", flat=True))
    end(Job.objects.filter(pk__in=ids, state__in=Job.ACTIVE), Job.State.CANCELLED)


def retry(job: Job) -> None:
    """Resume a failed or cancelled job from its checkpoint. The caller undoes whatever `on_end` did to its subject."""
    stopped = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    stopped.update(
        state=Job.State.QUEUED, error="", attempts=0, stalls=0, unsettled=False, ended_at=None, due_at=timezone.now()
    )
    transaction.on_commit(partial(wake, job.queue))


def claimable() -> QuerySet[Job]:
    """The jobs that wait for a worker, or whose lease has run out, oldest first."""
    return Job.objects.filter(state__in=Job.ACTIVE, due_at__lte=timezone.now()).order_by("pk")


def claim(job_id: int, worker: Worker | None) -> Job | None:
    """Lease a job; None if somebody else has it, or it has used up its attempts and is now failed."""
    job = claimable().filter(pk=job_id).first()
    if job is None:
        return None
    unchanged = claimable().filter(pk=job.pk, attempts=job.attempts)
    stalls = job.stalls if job.checkpoint == job.resumed_from else 0
    if stalls >= MAX_STALLS or job.attempts >= MAX_ATTEMPTS:
        cause = job.error or "Its worker stopped answering; it may have run out of memory."
        end(unchanged, Job.State.FAILED, f"Given up after {job.attempts} attempts. {cause}")
        return None
    lease, now = uuid4(), timezone.now()
    unchanged.update(
        state=Job.State.RUNNING,
        worker=worker,
        lease=lease,
        due_at=now + settings.JOB_LEASE,
        attempts=job.attempts + 1,
        stalls=stalls + 1,
        resumed_from=job.checkpoint,
        error="",
        started_at=job.started_at or now,
    )
    return Job.objects.filter(pk=job.pk, lease=lease).first()


def end(jobs: QuerySet[Job], state: Job.State, error: str = "") -> None:
    """Fail or cancel jobs, and have their kinds see to what they were about."""
    # Nobody holds this lease; it tells the rows that this call ended from those that a rival did.
    mark, now = uuid4(), timezone.now()
    jobs.update(state=state, error=error, lease=mark, ended_at=now, unsettled=True, due_at=now + settings.JOB_LEASE)
    for job in Job.objects.filter(state=state, unsettled=True, lease=mark):
        _settle(job)


def settle_overdue(queue: str) -> None:
    """Call `on_end` again where its process died, or it failed."""
    for job in overdue(queue):
        if overdue(queue).filter(pk=job.pk).update(due_at=timezone.now() + settings.JOB_LEASE):
            _settle(job)


def overdue(queue: str) -> QuerySet[Job]:
    stopped = Job.objects.filter(state__in=[Job.State.FAILED, Job.State.CANCELLED], queue=queue)
    return stopped.filter(unsettled=True, due_at__lte=timezone.now())


def _settle(job: Job) -> None:
    kind = known_kinds().get(job.kind)
    if kind and kind.on_end:
        kind.on_end(job)
    Job.objects.filter(pk=job.pk).update(unsettled=False)


def release(workers: QuerySet[Worker], cause: str = "") -> None:
    """Hand back the jobs of workers that are gone. With no `cause` they were asked to stop, which costs no attempt."""
    refund = 0 if cause else 1
    with transaction.atomic():
        Job.objects.filter(state=Job.State.RUNNING, worker__in=workers).update(
            state=Job.State.QUEUED,
            lease=None,
            due_at=timezone.now(),
            error=cause,
            stalls=Greatest(F("stalls") - refund, 0),
        )
        workers.delete()

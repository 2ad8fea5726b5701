"""One attempt at a job."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from alignment_app.jobs import lifecycle
from alignment_app.jobs.kinds import is_housekeeping, known_kinds
from alignment_app.models.jobs import Job, Worker
from alignment_app.outages import FULL_DISK, LOST_DATABASE, outage
from reasoning.errors import Cancelled, KgalignError

REPORT_SECONDS = 0.5

logger = logging.getLogger(__name__)

# The attempts under way in this process, whose leases the heartbeat renews.
under_way: list[Work] = []


class Work:
    """What a handler is given: its job, where it left off, and a guarded way to write."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._reported = ("", -float("inf"))
        self._finished = False

    @property
    def checkpoint(self) -> dict[str, Any]:
        """All that batches have saved, in this attempt and in earlier ones."""
        return dict(self.job.checkpoint)

    @property
    def leased(self) -> QuerySet[Job]:
        """The job's row, for as long as it is ours."""
        return Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, lease=self.job.lease)

    def progress(self, step: str, done: int = 0, total: int = 0) -> None:
        """Show how far the job is; raises `Cancelled` if it was cancelled or has passed to another worker."""
        last_step, last_time = self._reported
        if self._finished or (step == last_step and time.monotonic() - last_time < REPORT_SECONDS):
            return
        try:
            self._write(step=step, done=done, total=total)
        except OperationalError, InterfaceError:
            # Minutes of computing are not dropped for the sake of a progress bar.
            if connection.in_atomic_block:
                raise
        self._reported = (step, time.monotonic())

    @contextmanager
    def batch(self, **checkpoint: Any) -> Iterator[None]:
        """A short transaction that adds to the checkpoint. It raises `Cancelled` unless the lease is still ours."""
        reached = self.checkpoint | checkpoint
        with transaction.atomic():
            self._write(checkpoint=reached)
            yield
        self.job.checkpoint = reached

    @contextmanager
    def last_batch(self) -> Iterator[None]:
        """A batch that also marks the job done, so that what it writes is never written twice."""
        with transaction.atomic():
            self._write(state=Job.State.DONE, ended_at=timezone.now())
            yield
        self._finished = True

    def run_now(self, job: Job) -> bool:
        """Do another job in this process, unless a worker has it already."""
        return attempt(job.pk, self.job.worker)

    def wait_for(self, chunks: QuerySet[Job], report: Callable[[int], None]) -> None:
        """Return when all these jobs are done, having done those that no other worker took.

        `report` is given the number that are done, to show as progress in units that mean something to a user.
        """
        while True:
            states = list(chunks.values_list("state", flat=True))
            done = states.count(Job.State.DONE)
            if Job.State.CANCELLED in states:
                raise Cancelled
            if Job.State.FAILED in states and (failed := chunks.filter(state=Job.State.FAILED).first()):
                raise KgalignError(failed.error)
            if done != self.checkpoint.get("chunks_done"):
                self._note_headway(done)
            if done == len(states):
                return
            report(done)
            free = lifecycle.claimable().filter(pk__in=chunks.values("pk")).first()
            if not (free and self.run_now(free)):
                time.sleep(0.2)

    def _note_headway(self, done: int) -> None:
        """Finished chunks move the checkpoint, so that a job which is getting on is not given up."""
        with self.batch(chunks_done=done):
            pass

    def _write(self, **fields: Any) -> None:
        if not self.leased.update(due_at=lease_end(), **fields):
            raise Cancelled


def lease_end() -> datetime:
    return timezone.now() + settings.JOB_LEASE


def attempt(job_id: int, worker: Worker | None) -> bool:
    """Claim a job, run it and record how that went. False if it was not to be had."""
    job = lifecycle.claim(job_id, worker)
    if job is None:
        return False
    work = Work(job)
    under_way.append(work)
    try:
        _handle(work)
    except Exception as error:
        _record(work, error)
    finally:
        under_way.remove(work)
    return True


def _handle(work: Work) -> None:
    kind = known_kinds().get(work.job.kind)
    if kind is None:
        raise KgalignError(f"This worker knows no job of the kind {work.job.kind!r}. Is it of another version?")
    kind.handle(work)
    work.leased.update(state=Job.State.DONE, ended_at=timezone.now())


def _record(work: Work, error: Exception) -> None:
    if isinstance(error, Cancelled):
        lifecycle.end(work.leased, Job.State.CANCELLED)
    elif outage(error) == LOST_DATABASE:
        logger.warning("%s will be tried again: %s", work.job, error)
        _reconnect()
        _postpone(work, LOST_DATABASE)
    elif outage(error) == FULL_DISK and is_housekeeping(work.job):
        # It waits for room however long that takes, so this attempt does not count.
        uncounted = {"attempts": work.job.attempts - 1, "stalls": work.job.stalls - 1}
        _until_written(work, lambda: _postpone(work, FULL_DISK, **uncounted))
    else:
        _fail(work, _explain(work.job, error))


def _postpone(work: Work, cause: str, **fields: Any) -> None:
    due_at = timezone.now() + settings.JOB_LEASE / 10 * work.job.stalls
    work.leased.update(state=Job.State.QUEUED, lease=None, due_at=due_at, error=cause, **fields)


def _fail(work: Work, message: str) -> None:
    logger.warning("%s failed: %s", work.job, message)
    _until_written(work, lambda: lifecycle.end(work.leased, Job.State.FAILED, message))


def _until_written(work: Work, write: Callable[[], None]) -> None:
    """A full disk can refuse the very note that it is full."""
    while work.leased.exists():
        try:
            write()
        except OperationalError as error:
            if outage(error) != FULL_DISK:
                raise
            time.sleep(1)


def _explain(job: Job, error: Exception) -> str:
    if outage(error):
        message = FULL_DISK
    elif isinstance(error, KgalignError):
        message = str(error)
    elif isinstance(error, MemoryError):
        message = "The worker ran out of memory."
    else:
        logger.error("Unexpected error in %s", job, exc_info=error)
        message = f"Unexpected error ({type(error).__name__}: {error}). The worker's log has the details."
    # The message may quote a user's file, and databases refuse NUL and lone surrogates.
    return message.replace("\0", "\\0").encode(errors="backslashreplace").decode()


def _reconnect() -> None:
    if not connection.in_atomic_block:
        connection.close()

"""Celery's one task, and the worker that runs it."""

import threading

from django.db import close_old_connections

from alignment_app.jobs import heartbeat, lifecycle
from alignment_app.jobs.broker import TASK, app
from alignment_app.jobs.kinds import known_kinds
from alignment_app.jobs.work import attempt

POLL_SECONDS = 0.3


def take_jobs(queue: str) -> None:
    """Work until the queue has nothing more to claim."""
    close_old_connections()
    lifecycle.settle_overdue(queue)
    while job := lifecycle.claimable().filter(queue=queue).first():
        attempt(job.pk, heartbeat.this_worker(queue))
        close_old_connections()


app.task(name=TASK)(take_jobs)


def run_worker(queue: str) -> None:
    """Be a Celery worker for one queue, one job at a time.

    The solo pool never forks, which torch forbids, and a job that kills its process takes no other job with it.
    """
    known_kinds()
    # The SQL transport takes no option for this, and would look for messages once a second.
    app.connection_for_read().get_transport_cls().polling_interval = POLL_SECONDS
    threading.Thread(target=heartbeat.keep_beating, args=[queue], daemon=True).start()
    app.WorkController(
        queues=[queue], pool_cls="solo", concurrency=1, without_gossip=True, without_mingle=True, without_heartbeat=True
    ).start()

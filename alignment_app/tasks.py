"""Celery's one task, and the worker that runs it."""

import logging
import os
import threading

from django.db import close_old_connections

from alignment_app.jobs import heartbeat, lifecycle
from alignment_app.jobs.broker import TASK, app
from alignment_app.jobs.kinds import known_kinds
from alignment_app.jobs.work import attempt

POLL_SECONDS = 0.3

logger = logging.getLogger(__name__)


def take_jobs(queue: str) -> None:
    """Work until the queue has nothing more to claim."""
    close_old_connections()
    lifecycle.settle_overdue(queue)
    while job := lifecycle.claimable().filter(queue=queue).first():
        attempt(job.pk, heartbeat.this_worker(queue))
        close_old_connections()


app.task(name=TASK)(take_jobs)


def _beat_or_exit(queue: str) -> None:
    """A worker without a heartbeat, or deaf to the broker, is of no use. Its supervisor starts a sound one."""
    try:
        heartbeat.beat_while_listening(queue)
        logger.error("The %s worker no longer hears the broker", queue)
    except Exception:
        logger.exception("The heartbeat of the %s worker has stopped", queue)
    os._exit(1)


def run_worker(queue: str) -> None:
    """Be a Celery worker for one queue, one job at a time.

    The solo pool never forks, which torch forbids, and a job that kills its process takes no other job with it.
    """
    known_kinds()
    # The SQL transport takes no option for this, and would look for messages once a second.
    app.connection_for_read().get_transport_cls().polling_interval = POLL_SECONDS
    threading.Thread(target=_beat_or_exit, args=[queue], daemon=True).start()
    app.WorkController(
        queues=[queue], pool_cls="solo", concurrency=1, without_gossip=True, without_mingle=True, without_heartbeat=True
    ).start()

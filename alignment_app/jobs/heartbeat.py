"""What a worker does beside its job: it shows that it lives, and looks for work that no message announced."""

import logging
import os
import socket
import threading
import time
from collections import deque
from datetime import timedelta
from functools import cache

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from alignment_app.jobs import lifecycle
from alignment_app.jobs.broker import wake
from alignment_app.jobs.work import lease_end, under_way
from alignment_app.models.jobs import Worker

BEATS_A_LEASE = 10
FORGET_AFTER = timedelta(hours=1)

logger = logging.getLogger(__name__)
_registering = threading.Lock()


def this_worker(queue: str) -> Worker:
    with _registering:
        return _register(queue)


@cache
def _register(queue: str) -> Worker:
    Worker.objects.filter(seen_at__lt=timezone.now() - FORGET_AFTER).delete()
    return Worker.objects.create(host=socket.gethostname(), pid=os.getpid(), queue=queue)


def beat(worker: Worker) -> int | None:
    """If this worker is idle while a job waits, its queue is woken, and that job's id returned."""
    for work in list(under_way):
        work.leased.update(due_at=lease_end())
    worker.seen_at = timezone.now()
    worker.save()
    if under_way:
        return None
    waiting = lifecycle.claimable().filter(queue=worker.queue).values_list("pk", flat=True).first()
    return waiting if (waiting or lifecycle.overdue(worker.queue)) and wake(worker.queue) else None


def beat_while_listening(queue: str) -> None:
    """Returns only if the broker takes call after call about one job and nobody answers, not even this idle worker."""
    calls: deque[int | None] = deque([None], maxlen=BEATS_A_LEASE + 1)
    while under_way or None in calls or len(set(calls)) > 1:
        try:
            calls.append(beat(this_worker(queue)))
        except Error as error:
            logger.warning("The %s worker cannot write to the database: %s", queue, error)
            connection.close()
        time.sleep(settings.JOB_LEASE.total_seconds() / BEATS_A_LEASE)

"""What a worker does beside its job: it shows that it lives, and looks for work that no message announced."""

import logging
import os
import socket
import threading
import time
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


def beat(worker: Worker) -> None:
    for work in list(under_way):
        work.leased.update(due_at=lease_end())
    worker.seen_at = timezone.now()
    worker.save()
    if not under_way and (lifecycle.claimable().filter(queue=worker.queue) or lifecycle.overdue(worker.queue)):
        wake(worker.queue)


def keep_beating(queue: str) -> None:
    """Never returns."""
    while True:
        try:
            beat(this_worker(queue))
        except Error as error:
            logger.warning("The %s worker cannot write to the database: %s", queue, error)
            connection.close()
        time.sleep(settings.JOB_LEASE.total_seconds() / BEATS_A_LEASE)

"""Running jobs in the test's own process."""

import logging

from alignment_app.jobs import lifecycle
from alignment_app.jobs.work import attempt, logger


class _Raise(logging.Handler):
    def emit(self, record):
        if record.exc_info:
            raise record.exc_info[1]


def drain(kind=None):
    """Run waiting jobs, of one kind or all, and those that they queue. A handler's unexpected error is raised."""
    handler = _Raise()
    logger.addHandler(handler)
    try:
        while job := lifecycle.claimable().filter(**{"kind": kind} if kind else {}).first():
            attempt(job.pk, worker=None)
    finally:
        logger.removeHandler(handler)

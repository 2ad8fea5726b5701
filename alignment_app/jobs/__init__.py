"""Background work: a job is a row with a lease and a checkpoint, and may be killed at any point."""

from alignment_app.jobs.kinds import JobKind
from alignment_app.jobs.lifecycle import cancel, enqueue, retry
from alignment_app.jobs.work import Work

__all__ = ["JobKind", "Work", "cancel", "enqueue", "retry"]

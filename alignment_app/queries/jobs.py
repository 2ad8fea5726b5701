"""What the workers are doing."""

from collections import Counter
from dataclasses import dataclass

from django.conf import settings
from django.db.models import Count, Prefetch, QuerySet
from django.utils import timezone

from alignment_app.models.jobs import Job, Queue, Worker


@dataclass(frozen=True)
class QueueSummary:
    name: str
    workers: int
    running: int
    queued: int


def queue_summaries() -> list[QueueSummary]:
    alive = Worker.objects.filter(seen_at__gt=timezone.now() - settings.JOB_LEASE)
    workers = Counter(alive.values_list("queue", flat=True))
    active = Job.objects.filter(state__in=Job.ACTIVE).values_list("queue", "state").annotate(Count("pk"))
    jobs = Counter({(queue, state): count for queue, state, count in active})
    return [
        QueueSummary(queue, workers[queue], jobs[queue, Job.State.RUNNING], jobs[queue, Job.State.QUEUED])
        for queue in Queue.values
    ]


def listed_jobs(state: str = "") -> QuerySet[Job]:
    """The newest first, without the fields that may be large."""
    jobs = Job.objects.filter(state=state) if state in Job.State.values else Job.objects.all()
    return jobs.select_related("run__alignment", "version__graph").defer("arguments", "checkpoint").order_by("-pk")


def workers_with_jobs() -> QuerySet[Worker]:
    """Each worker, with the jobs that it holds as `running`."""
    running = Prefetch("jobs", Job.objects.filter(state=Job.State.RUNNING).order_by("pk"), to_attr="running")
    return Worker.objects.prefetch_related(running).order_by("queue", "host", "pid")

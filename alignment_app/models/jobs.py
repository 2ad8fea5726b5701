"""Background work. These rows are the truth about it; the broker only wakes workers."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class Queue(models.TextChoices):
    IMPORT = "import"
    RETRIEVAL = "retrieval"
    VOTING = "voting"


class Worker(models.Model):
    """A process that takes jobs from one queue."""

    host = models.CharField(max_length=255)
    pid = models.PositiveIntegerField()
    queue = models.CharField(max_length=16, choices=Queue)
    started_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.host}, process {self.pid}"

    @property
    def alive(self) -> bool:
        return timezone.now() - self.seen_at < settings.JOB_LEASE


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=64)
    queue = models.CharField(max_length=16, choices=Queue)
    title = models.TextField()
    arguments = models.JSONField(default=dict)
    run = models.ForeignKey("Run", models.CASCADE, null=True, blank=True, related_name="jobs")
    version = models.ForeignKey("GraphVersion", models.CASCADE, null=True, blank=True, related_name="jobs")

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    step = models.TextField(blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    error = models.TextField(blank=True)
    checkpoint = models.JSONField(default=dict)

    worker = models.ForeignKey(Worker, models.SET_NULL, null=True, blank=True, related_name="jobs")
    # New at every claim: whoever cannot show it may write nothing.
    lease = models.UUIDField(null=True, blank=True)
    # When a worker may next claim the job: the end of its lease, or of the pause after an error.
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    # The attempts in a row that began from the same checkpoint, and that checkpoint.
    stalls = models.PositiveIntegerField(default=0)
    resumed_from = models.JSONField(default=dict)
    # The job has failed or was cancelled, and its kind's `on_end` has yet to return.
    unsettled = models.BooleanField(default=False)

    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "queue"])]

    def __str__(self) -> str:
        return self.title

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

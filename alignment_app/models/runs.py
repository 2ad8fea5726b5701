"""Runs and what they propose. A proposal never changes; people answer it with decisions."""

import math
import struct
from datetime import timedelta

from django.conf import settings
from django.db import models

from alignment_app.models.alignments import Alignment
from alignment_app.models.graphs import GraphVersion


class Run(models.Model):
    class State(models.TextChoices):
        RETRIEVING = "retrieving"
        VOTING = "voting"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.RETRIEVING, State.VOTING)

    alignment = models.ForeignKey(Alignment, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField(default=1)
    source = models.ForeignKey(GraphVersion, models.PROTECT, related_name="+")
    target = models.ForeignKey(GraphVersion, models.PROTECT, related_name="+")
    cardinality = models.CharField(max_length=12, default="one-to-one")
    types = models.JSONField(default=list)
    retrieval = models.JSONField(default=dict)  # RetrievalSettings
    voting = models.JSONField(null=True)  # VotingSettings; null when no model is to vote
    candidate_file = models.FileField(upload_to="candidates/", blank=True)
    candidate_file_name = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.RETRIEVING)
    error = models.TextField(blank=True)

    channels = models.JSONField(default=list)  # what the columns of a candidate's evidence mean
    predicate_map = models.JSONField(default=list)  # [source predicate, target predicate, strength, inverse]
    matched_share = models.FloatField(null=True)
    notes = models.JSONField(default=list)

    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    started = models.DateTimeField(auto_now_add=True)
    retrieved = models.DateTimeField(null=True)  # when all candidates were stored and review could begin
    ended = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["alignment", "number"], name="one_run_a_number")]

    def __str__(self) -> str:
        return f"Run {self.number}"

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def duration(self) -> timedelta | None:
        return timedelta(seconds=round((self.ended - self.started).total_seconds())) if self.ended else None


class Premises(models.Model):
    """The seeds and decisions that a run's selector was given, by entity number. Too long to ride on every run row."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="premises")
    confirmed = models.JSONField(default=list)
    rejected = models.JSONField(default=list)
    unmatched = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"What run {self.run_id} was given"


class Candidate(models.Model):
    """A pair as the selector scored it, before any vote or decision. Entities are given by number."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="candidates", db_index=False)
    source = models.IntegerField()
    target = models.IntegerField()
    rank = models.SmallIntegerField()
    score = models.FloatField()
    probability = models.FloatField()
    packed_evidence = models.BinaryField()  # a little-endian float32 for each of the run's channels
    practice = models.BooleanField(default=False)  # of a source whose answer is known; only for a voter's exam

    class Meta:
        indexes = [models.Index(fields=["run", "source"], name="candidate_by_source")]

    def __str__(self) -> str:
        return f"{self.source} and {self.target} in run {self.run_id}"

    @property
    def evidence(self) -> list[float | None]:
        """Each channel's agreement, or None where it has nothing to say."""
        return [None if math.isnan(value) else value for (value,) in struct.iter_unpack("<f", self.packed_evidence)]

"""What people said. Rows are only ever added: taking a decision back is another entry."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from alignment_app.models.alignments import Alignment
from alignment_app.models.graphs import GraphVersion
from alignment_app.models.runs import Run


class Batch(models.Model):
    """Decisions that were made, and are undone, as one act: seeds, an import, a bulk action or an audit."""

    alignment = models.ForeignKey(Alignment, models.CASCADE, related_name="batches")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    title = models.TextField()
    key = models.CharField(max_length=100, blank=True)  # a repeated request gets the same batch
    bulk = models.BooleanField(default=False)  # made from the list of cases, where any curator may undo it
    complete = models.BooleanField(default=True)  # false while a large one is being written or taken back
    recorded = models.PositiveIntegerField(default=0)
    left_out = models.JSONField(default=dict)  # for each cause, [how many, the first source's id]
    created = models.DateTimeField(default=timezone.now)
    undone_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    undone = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.title

    @property
    def warnings(self) -> list[str]:
        return [
            f"{count:,} left out because {cause} (the first is {example})."
            for cause, (count, example) in self.left_out.items()
        ]


class Decision(models.Model):
    """One entry of the log, keyed by the entities' own ids so that it outlives runs and graph versions."""

    class Kind(models.TextChoices):
        # These five have the values of `reasoning.links.Status`.
        SEED = "seed"
        CONFIRMED = "confirmed"
        AUDITED = "audited"
        REJECTED = "rejected"
        NO_COUNTERPART = "no counterpart"

        SKIPPED = "skipped"
        NOTE = "note"
        UNDONE = "undone"
        REOPENED = "reopened"  # undone because an entity changed in a new version of its graph

    LINKS = (Kind.SEED, Kind.CONFIRMED, Kind.AUDITED)
    ANSWERS = (*LINKS, Kind.NO_COUNTERPART)
    VERDICTS = (*ANSWERS, Kind.REJECTED)

    alignment = models.ForeignKey(Alignment, models.CASCADE, related_name="decisions", db_index=False)
    kind = models.CharField(max_length=14, choices=Kind)
    source_identifier = models.TextField()
    target_identifier = models.TextField(blank=True)
    # Under double review: one curator's word, which counts only through a later decision that agrees or adjudicates.
    opinion = models.BooleanField(default=False)
    undoes = models.OneToOneField("self", models.DO_NOTHING, null=True, blank=True, related_name="undoing")
    # The other source's link that gave way to this one, and returns if this is undone.
    replaces = models.ForeignKey("self", models.DO_NOTHING, null=True, blank=True, related_name="+")
    batch = models.ForeignKey(Batch, models.DO_NOTHING, null=True, blank=True, related_name="decisions")

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    created = models.DateTimeField(default=timezone.now)
    note = models.TextField(blank=True)
    key = models.CharField(max_length=100, null=True, blank=True)  # noqa: DJ001 (nulls may repeat under the constraint)

    run = models.ForeignKey(Run, models.SET_NULL, null=True, blank=True, related_name="+")
    target_version = models.ForeignKey(GraphVersion, models.SET_NULL, null=True, blank=True, related_name="+")
    probability = models.FloatField(null=True, blank=True)  # of this pair, when it was decided
    by_search = models.BooleanField(default=False)
    # What was on screen: {"candidates": [[target id, probability], ...], "reason": ..., "vote": ...}
    evidence = models.JSONField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["alignment", "key"], name="one_decision_a_key")]
        indexes = [
            models.Index(fields=["alignment", "id"], name="decision_in_order"),
            models.Index(fields=["alignment", "source_identifier"], name="decision_by_source"),
            models.Index(fields=["alignment", "target_identifier"], name="decision_by_target"),
            models.Index(fields=["alignment", "author", "batch", "id"], name="decision_by_author"),
            models.Index(fields=["alignment", "batch", "id"], name="decision_by_time"),
            models.Index(fields=["alignment", "kind"], condition=models.Q(kind="reopened"), name="reopening"),
        ]

    def __str__(self) -> str:
        return f"{self.kind}: {self.source_identifier} {self.target_identifier}".rstrip()

"""Uploaded graphs. A version never changes once it has been read."""

from django.conf import settings
from django.db import models


class KnowledgeGraph(models.Model):
    name = models.CharField(max_length=200)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class GraphVersion(models.Model):
    class State(models.TextChoices):
        READING = "reading"
        READY = "ready"
        FAILED = "failed"  # only its message is kept
        DELETED = "deleted"  # its rows are being removed

    LIVE = (State.READING, State.READY)

    graph = models.ForeignKey(KnowledgeGraph, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField(default=1)
    state = models.CharField(max_length=10, choices=State, default=State.READING)
    error = models.TextField(blank=True)
    file = models.FileField(upload_to="uploads/", blank=True)  # shared by the versions that were read from it
    # The graph's arrays, for workers. Pages read the same content from the entity and triple rows.
    snapshot = models.FileField(upload_to="snapshots/", blank=True)
    file_name = models.CharField(max_length=255, blank=True)
    checksum = models.CharField(max_length=64, blank=True)
    options = models.JSONField(default=dict)  # `ReadOptions`, as asked for
    summary = models.JSONField(default=dict)  # `reasoning.formats.summary.Summary`
    warnings = models.JSONField(default=list)
    predicates = models.JSONField(default=list)  # [id, name, naming] for each predicate number
    classes = models.JSONField(default=list)  # [id, name] for each class number
    absolute_ids = models.BooleanField(default=False)
    entity_count = models.PositiveIntegerField(default=0)
    relation_count = models.PositiveIntegerField(default=0)
    attribute_count = models.PositiveIntegerField(default=0)
    uploaded_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["graph", "number"],
                condition=models.Q(state__in=["reading", "ready"]),
                name="one_version_a_number",
            )
        ]

    def __str__(self) -> str:
        return f"{self.graph} (version {self.number})"


class Entity(models.Model):
    """`number` is the entity's position in `reasoning.graph.Graph`; triples and candidates refer to it."""

    FOLDED_START = 100

    version = models.ForeignKey(GraphVersion, models.CASCADE, related_name="entities", db_index=False)
    number = models.IntegerField()
    identifier = models.TextField()
    name = models.TextField(blank=True)
    blank = models.BooleanField(default=False)
    classes = models.JSONField(default=list)  # numbers
    folded = models.TextField()  # its names and its id's tail, a line each, as search compares them
    folded_start = models.TextField(blank=True)  # of its name; short enough for an index

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "number"], name="one_entity_a_number")]
        indexes = [
            models.Index(fields=["version", "identifier"], name="entity_by_identifier"),
            models.Index(fields=["version", "folded_start"], name="entity_by_name"),
        ]

    def __str__(self) -> str:
        return self.name or self.identifier


class Triple(models.Model):
    """A relation triple has an `object`; an attribute triple has a `value` instead."""

    version = models.ForeignKey(GraphVersion, models.CASCADE, related_name="triples", db_index=False)
    subject = models.IntegerField()
    predicate = models.IntegerField()
    object = models.IntegerField(null=True)
    value = models.TextField(blank=True)
    language = models.TextField(blank=True)
    datatype = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["version", "subject"], name="triple_by_subject"),
            models.Index(
                fields=["version", "object"], condition=models.Q(object__isnull=False), name="triple_by_object"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.subject} {self.predicate} {self.value if self.object is None else self.object}"


class Comparison(models.Model):
    """What changed between two versions of a graph."""

    old = models.ForeignKey(GraphVersion, models.CASCADE, related_name="+")
    new = models.ForeignKey(GraphVersion, models.CASCADE, related_name="comparisons")
    complete = models.BooleanField(default=False)
    added = models.PositiveIntegerField(default=0)
    removed = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(default=0)
    unchanged = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["old", "new"], name="one_comparison_a_pair")]

    def __str__(self) -> str:
        return f"{self.new}, against version {self.old.number}"


class Change(models.Model):
    class Kind(models.TextChoices):
        CHANGED = "changed"
        ADDED = "added"
        REMOVED = "removed"

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="changes", db_index=False)
    kind = models.CharField(max_length=7, choices=Kind)
    identifier = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["comparison", "kind", "identifier"], name="change_by_kind")]

    def __str__(self) -> str:
        return f"{self.kind}: {self.identifier}"

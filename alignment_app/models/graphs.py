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
        FAILED = "failed"

    graph = models.ForeignKey(KnowledgeGraph, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField(default=1)
    state = models.CharField(max_length=10, choices=State, default=State.READING)
    error = models.TextField(blank=True)
    file = models.FileField(upload_to="uploads/", blank=True)
    file_name = models.CharField(max_length=255, blank=True)
    checksum = models.CharField(max_length=64, blank=True)
    options = models.JSONField(default=dict)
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
        constraints = [models.UniqueConstraint(fields=["graph", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return f"{self.graph} (version {self.number})"


class Entity(models.Model):
    """`number` is the entity's position in `reasoning.graph.Graph`; triples and candidates refer to it."""

    version = models.ForeignKey(GraphVersion, models.CASCADE, related_name="entities", db_index=False)
    number = models.IntegerField()
    identifier = models.TextField()
    name = models.TextField(blank=True)
    blank = models.BooleanField(default=False)
    classes = models.JSONField(default=list)
    folded = models.TextField()  # the names and the id, as search compares them

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "number"], name="one_entity_a_number")]
        indexes = [models.Index(fields=["version", "identifier"], name="entity_by_identifier")]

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
            models.Index(fields=["version", "object"], name="triple_by_object"),
        ]

    def __str__(self) -> str:
        return f"{self.subject} {self.predicate} {self.value if self.object is None else self.object}"

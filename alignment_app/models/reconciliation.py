"""Graphs that are open to reconciliation."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from alignment_app.models.graphs import KnowledgeGraph


class ReconciliationToken(models.Model):
    """Whoever has the token may read this one graph. Only its digest is kept, and revoking deletes the row."""

    graph = models.ForeignKey(KnowledgeGraph, models.CASCADE, related_name="reconciliation_tokens")
    label = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.label

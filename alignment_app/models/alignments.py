"""Two graphs that a team is aligning."""

from django.db import models

from alignment_app.models.graphs import GraphVersion
from reasoning.settings import Cardinality


class Alignment(models.Model):
    name = models.CharField(max_length=200)
    source = models.ForeignKey(GraphVersion, models.PROTECT, related_name="source_of")
    target = models.ForeignKey(GraphVersion, models.PROTECT, related_name="target_of")
    cardinality = models.CharField(
        max_length=12, choices=[(kind.value, kind.value) for kind in Cardinality], default=Cardinality.ONE_TO_ONE.value
    )
    types = models.JSONField(default=list, blank=True)  # ids of the classes to link; empty for all
    double_review = models.BooleanField(default=False)
    # The run whose cases are being reviewed: the latest one that has candidates.
    current_run = models.ForeignKey("Run", models.SET_NULL, null=True, blank=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

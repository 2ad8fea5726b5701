"""Imported files of links, and the reference links among them, which serve evaluation alone."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from alignment_app.models.alignments import Alignment
from alignment_app.models.decisions import Batch


class LinkImport(models.Model):
    class Use(models.TextChoices):
        SEEDS = "seeds", "Seeds: links known beforehand, which the engine learns from"
        DECISIONS = "decisions", "Decisions: pairs that were confirmed or rejected in another tool"
        REFERENCE = "reference", "A reference: right answers to evaluate against, hidden from the engine"

    alignment = models.ForeignKey(Alignment, models.CASCADE, related_name="link_imports")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    use = models.CharField(max_length=9, choices=Use)
    file_name = models.CharField(max_length=255)
    count = models.PositiveIntegerField(default=0)  # 0 too while a reference is being written
    warnings = models.JSONField(default=list)
    batch = models.OneToOneField(Batch, models.CASCADE, null=True, blank=True, related_name="+")
    withdrawn = models.DateTimeField(null=True, blank=True)  # of a reference; a batch keeps its own undoing

    def __str__(self) -> str:
        return self.file_name

    @property
    def undone(self) -> bool:
        return (self.batch.undone if self.batch else self.withdrawn) is not None


class ReferenceLink(models.Model):
    link_import = models.ForeignKey(LinkImport, models.CASCADE, related_name="reference_links")
    source_identifier = models.TextField()
    target_identifier = models.TextField()

    def __str__(self) -> str:
        return f"{self.source_identifier} {self.target_identifier}"

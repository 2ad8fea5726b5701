"""Receipts of exports."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from alignment_app.models.alignments import Alignment


class Export(models.Model):
    """Who took which links, and when. The file is kept, so that it can be fetched again as it was."""

    class Scope(models.TextChoices):
        CONFIRMED = "confirmed", "Confirmed links, with seeds and those accepted by audit"
        SEEN = "seen", "Confirmed links and seeds, without those accepted by audit"
        ALL = "all", "Confirmed links and the engine's unconfirmed ones"
        REJECTIONS = "rejections", "Rejected pairs, and sources with no counterpart"

    alignment = models.ForeignKey(Alignment, models.CASCADE, related_name="exports")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.CONFIRMED)
    suffix = models.CharField(max_length=10)
    options = models.JSONField(default=dict)  # a `LinkOptions`
    # The file holds only what changed since this earlier export.
    since = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="+")
    additions_only = models.BooleanField(default=False)
    source_version = models.PositiveIntegerField()  # numbers, which outlive the versions
    target_version = models.PositiveIntegerField()
    counts = models.JSONField(default=dict)  # rows in the file, by status
    file = models.FileField(upload_to="exports/")
    file_name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    checksum = models.CharField(max_length=64)  # SHA-256 of the file
    # Every link that the taker holds after this export, which the next "changes since" is compared with.
    holdings = models.FileField(upload_to="exports/")

    def __str__(self) -> str:
        return self.file_name

    @property
    def total(self) -> int:
        return int(sum(self.counts.values()))

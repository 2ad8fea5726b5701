"""Samples that vouch for a band of links."""

from django.conf import settings
from django.db import models

from alignment_app.models.alignments import Alignment
from alignment_app.models.decisions import Batch, Decision
from alignment_app.models.runs import Run


class Audit(models.Model):
    """The band and its sample are fixed before anything is judged. An audit that went badly stays on record."""

    alignment = models.ForeignKey(Alignment, models.CASCADE, related_name="audits")
    run = models.ForeignKey(Run, models.RESTRICT, related_name="audits")
    number = models.PositiveIntegerField()
    lowest = models.FloatField()
    highest = models.FloatField()
    population = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    random_seed = models.BigIntegerField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    acceptance = models.ForeignKey(Batch, models.DO_NOTHING, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["alignment", "number"], name="one_audit_a_number")]

    def __str__(self) -> str:
        return f"Audit {self.number}"

    @property
    def band(self) -> str:
        return f"{self.lowest * 100:g}% to {self.highest * 100:g}%"

    @property
    def accepted(self) -> bool:
        return self.acceptance is not None and self.acceptance.undone is None


class AuditedLink(models.Model):
    """One link of the band. Those in the sample have a `place` in the order of judging, from 1."""

    class Verdict(models.TextChoices):
        RIGHT = "right"
        WRONG = "wrong"
        SKIPPED = "skipped"  # counts as wrong: nobody may pass over the hard ones

    audit = models.ForeignKey(Audit, models.CASCADE, related_name="links", db_index=False)
    source = models.IntegerField()
    target = models.IntegerField()
    place = models.PositiveIntegerField(null=True)
    verdict = models.CharField(max_length=7, choices=Verdict, blank=True)
    decision = models.ForeignKey(Decision, models.DO_NOTHING, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["audit", "place"], name="audited_link_by_place")]

    def __str__(self) -> str:
        return f"{self.source} and {self.target} in audit {self.audit_id}"

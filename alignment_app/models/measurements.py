"""A run's figures against a reference. They are kept because working them out reads every candidate."""

from django.db import models

from alignment_app.models.jobs import Job
from alignment_app.models.references import LinkImport
from alignment_app.models.runs import Run


class Measurement(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="measurements", db_index=False)
    reference = models.ForeignKey(LinkImport, models.CASCADE, related_name="+")
    complete = models.BooleanField()  # every pair that the reference lacks counts as wrong
    run_ended = models.DateTimeField()  # a run that is given more votes ends again, and is measured again

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    selector = models.JSONField(null=True)  # an Evaluation
    voted = models.JSONField(null=True)  # the same after the votes, if there were any
    problem = models.TextField(blank=True)  # why there are no figures

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "reference", "complete", "run_ended"], name="one_measurement")
        ]

    def __str__(self) -> str:
        return f"Figures of run {self.run_id}"

    @property
    def finished(self) -> bool:
        return self.selector is not None or bool(self.problem)

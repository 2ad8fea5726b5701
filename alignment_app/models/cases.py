"""Where each source stands in review. All of this follows from a run's candidates, its votes and the decisions."""

from django.conf import settings
from django.db import models

from alignment_app.models.decisions import Decision
from alignment_app.models.runs import Run
from reasoning.review.outlook import LINKED
from reasoning.review.rivals import NEGLIGIBLE_BID


class Case(models.Model):
    """One linkable source in one run, decided or not. Entities are given by number."""

    class State(models.TextChoices):
        UNRESOLVED = "unresolved"
        CONFIDENT = "confident"  # undecided, but not worth a curator's time singly
        SKIPPED = "skipped"
        DISAGREED = "disagreed", "Curators disagree"
        DECIDED = "decided"

    class Vote(models.TextChoices):
        UNASKED = ""
        WON = "won"  # by `vote_target`, or by "none of these" where that is null
        SPLIT = "split"
        FAILED = "failed"

    class Flag(models.TextChoices):
        NONE = ""
        LEANED = "leaned"  # on a decision that has been undone
        CHANGED = "changed"  # in a new version of a graph, after it had been decided

    run = models.ForeignKey(Run, models.CASCADE, related_name="cases", db_index=False)
    source = models.IntegerField()
    name = models.CharField(max_length=60)  # folded and cut short, for sorting
    classes = models.TextField(blank=True)  # class numbers, each between spaces
    degree = models.IntegerField(default=0)

    state = models.CharField(max_length=10, choices=State)
    target = models.IntegerField(null=True)  # the decided partner, else the most probable candidate
    probability = models.FloatField(default=0)  # of that target, after votes and other decisions
    unmatched = models.FloatField(default=0)  # the probability that no candidate is the partner
    expected_errors = models.FloatField(default=0)  # wrong and missing links of this source
    priority = models.FloatField(default=0)  # the errors that an answer should remove, here and nearby
    contested = models.BooleanField(default=False)
    disputed = models.BooleanField(default=False)  # the vote's winner is not the selector's choice
    vote = models.CharField(max_length=6, choices=Vote, blank=True)
    vote_target = models.IntegerField(null=True)
    flag = models.CharField(max_length=7, choices=Flag, blank=True)

    # The standing answer, or the skip.
    decision = models.ForeignKey(Decision, models.DO_NOTHING, null=True, related_name="+")
    # Under double review, the curator whose answer awaits a second.
    answered_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    holder = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False)
    held_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "source"], name="one_case_a_source")]
        indexes = [
            models.Index(fields=["run", "state", "-priority", "source"], name="case_by_priority"),
            models.Index(fields=["run", "state", "probability", "source"], name="case_by_probability"),
            models.Index(fields=["run", "state", "decision", "source"], name="case_by_time"),
            models.Index(fields=["run", "state", "name", "source"], name="case_by_name"),
            models.Index(fields=["run", "-priority", "source"], name="any_case_by_priority"),
        ]

    def __str__(self) -> str:
        return f"Source {self.source} in run {self.run_id}"

    @property
    def decided(self) -> bool:
        return self.state == self.State.DECIDED

    @property
    def remarks(self) -> list[str]:
        remarks = {
            "one answer given": self.answered_by_id and self.state != self.State.DISAGREED,
            "entity changed": self.flag == self.Flag.CHANGED,
            "support undone": self.flag == self.Flag.LEANED,
            "split votes": self.vote == self.Vote.SPLIT,
            "model failed": self.vote == self.Vote.FAILED,
            "disputed": self.disputed,
            "contested": self.contested,
        }
        return [remark for remark, holds in remarks.items() if holds]


class Census(models.Model):
    """How many of a run's cases are alike in all that queues tell apart, so that no page has to count them."""

    TRAITS = ("state", "contested", "disputed", "vote", "flag")  # as on `Case`
    BINS = 10

    run = models.ForeignKey(Run, models.CASCADE, related_name="census", db_index=False)
    state = models.CharField(max_length=10, choices=Case.State)
    contested = models.BooleanField()
    disputed = models.BooleanField()
    vote = models.CharField(max_length=6, choices=Case.Vote, blank=True)
    flag = models.CharField(max_length=7, choices=Case.Flag, blank=True)
    tenth = models.SmallIntegerField()  # of the probability, from 0

    cases = models.IntegerField()
    expected_errors = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["run", "state", "contested", "disputed", "vote", "flag", "tenth"], name="one_count_a_group"
            )
        ]

    def __str__(self) -> str:
        return f"{self.cases} {self.state} cases of run {self.run_id}"


class Experience(models.Model):
    """What the order of a run's queue has learned from the curators' answers."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    unlisted = models.FloatField()  # `reasoning.review.outlook.unlisted_rate`, as it stands in every case's priority

    def __str__(self) -> str:
        return f"Experience of run {self.run_id}"


class Claim(models.Model):
    """A source's claim on a target as it stands now: a candidate, or a link that a person made."""

    class Verdict(models.IntegerChoices):
        OPEN = 0
        CONFIRMED = 1
        EXCLUDED = 2  # rejected, or ruled out by the source's answer

    run = models.ForeignKey(Run, models.CASCADE, related_name="claims", db_index=False)
    source = models.IntegerField()
    target = models.IntegerField()
    verdict = models.SmallIntegerField(choices=Verdict, default=Verdict.OPEN)

    # Log-odds, which add up. `score` is the selector's, and null for a pair that it did not propose.
    score = models.FloatField(null=True)
    from_votes = models.FloatField(default=0)
    from_neighbours = models.FloatField(default=0)

    assumed = models.FloatField(default=0)  # the probability with which the run used this pair as evidence
    passed_on = models.FloatField(default=0)  # the correction to that which its neighbours have been given
    probability = models.FloatField(default=0)
    bid = models.FloatField(default=0)  # see `reasoning.review.rivals`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "source", "target"], name="one_claim_a_pair")]
        # Most claims are hopeless. To index them too would make storing a run slower the larger it is.
        indexes = [
            models.Index(fields=["run", "target"], condition=models.Q(bid__gt=NEGLIGIBLE_BID), name="claim_by_target"),
            models.Index(
                fields=["run", "verdict", "source", "target", "probability"],
                condition=models.Q(verdict=0, probability__gt=LINKED),
                name="open_link_by_source",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.source} on {self.target} in run {self.run_id}"

"""Voters, ballots and their rounds."""

from django.db import models

from alignment_app.models.runs import Run
from reasoning.voting.ballots import NONE_OF_THESE, Outcome, ShownTriple


class Voter(models.Model):
    """A model that a site admin has made available: on an OpenAI-compatible server, or in the worker."""

    name = models.CharField(max_length=100, unique=True)
    url = models.CharField(max_length=500, blank=True)  # empty for a model that runs in the worker
    model = models.CharField(max_length=300, blank=True)
    sealed_key = models.TextField(blank=True)  # encrypted under the site's secret key
    concurrency = models.PositiveSmallIntegerField(default=8)
    timeout = models.PositiveSmallIntegerField(default=60)
    is_default = models.BooleanField(default=False)
    test_passed = models.BooleanField(null=True)  # null before a connection test, and during one
    test_report = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name


class Election(models.Model):
    """The voting of one run."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="election")
    budget = models.PositiveIntegerField(null=True)  # requests in all; null for no limit
    exam = models.JSONField(null=True)  # ExamResult, once graded
    despite_exam = models.BooleanField(default=False)  # an admin asked for more votes of a model that failed

    def __str__(self) -> str:
        return f"Voting of {self.run}"


class Ballot(models.Model):
    """One source put to the vote. Entities are given by number."""

    class State(models.TextChoices):
        PLANNED = "planned"
        TAKEN = "taken"  # by a job
        HELD = "held"

    run = models.ForeignKey(Run, models.CASCADE, related_name="ballots", db_index=False)
    position = models.IntegerField()  # in the order of asking
    source = models.IntegerField()
    candidates = models.JSONField()  # targets, in the selector's order
    answer = models.IntegerField(null=True)  # known only in the exam: a target, or NONE_OF_THESE
    state = models.CharField(max_length=7, choices=State, default=State.PLANNED)

    outcome = models.CharField(max_length=10, choices=[(kind.value, kind.value) for kind in Outcome], blank=True)
    winner = models.IntegerField(null=True)  # a target, when the outcome is "won"
    margin = models.FloatField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "position"], name="one_ballot_a_position")]
        indexes = [
            models.Index(fields=["run", "source"], name="ballot_by_source"),
            models.Index(fields=["run", "state", "position"], name="ballot_by_state"),
        ]

    def __str__(self) -> str:
        return f"Ballot on {self.source} in run {self.run_id}"


class Vote(models.Model):
    """One round of a ballot, as it was asked and answered. A failed request is never a vote."""

    ballot = models.ForeignKey(Ballot, models.CASCADE, related_name="votes", db_index=False)
    stage = models.CharField(max_length=9)
    number = models.SmallIntegerField()  # within the stage, from 1
    order = models.JSONField()  # targets as shown
    triples = models.JSONField()  # each a ShownTriple, as a list
    prompt = models.TextField()
    answer = models.TextField(blank=True)
    pick = models.IntegerField(null=True)  # a target, NONE_OF_THESE, or null for an abstention
    confidence = models.FloatField(null=True)
    model = models.TextField()
    prompt_tokens = models.PositiveIntegerField(null=True)  # null when the server did not say
    answer_tokens = models.PositiveIntegerField(null=True)
    cached = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ballot", "stage", "number"], name="one_vote_a_round")]

    def __str__(self) -> str:
        return f"Round {self.number} of the {self.stage} stage"

    @property
    def picked_none(self) -> bool:
        return self.pick == NONE_OF_THESE

    @property
    def shown(self) -> list[ShownTriple]:
        return [ShownTriple(*triple) for triple in self.triples]

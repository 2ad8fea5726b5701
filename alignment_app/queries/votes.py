"""Stored voters, ballots and rounds, in the shapes that `reasoning` and the pages take."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum

from alignment_app.models.cases import Case
from alignment_app.models.runs import Run
from alignment_app.models.votes import Ballot, Election, Vote, Voter
from alignment_app.queries.runs import load_problem
from reasoning.candidates import Candidates
from reasoning.llm import DEFAULT_MODEL
from reasoning.llm.voter import Reply
from reasoning.settings import Cardinality
from reasoning.voting import ballots as records
from reasoning.voting.ballots import Outcome
from reasoning.voting.exam import ExamResult
from reasoning.voting.record import vote_lines
from reasoning.voting.settings import Stage, VotingSettings
from reasoning.voting.weights import weigh

BUILT_IN = f"Built-in ({DEFAULT_MODEL})"
BALLOTS_A_READ = 200


def voting_with(voter: Voter | None, settings: VotingSettings) -> dict[str, Any]:
    """What a run stores as its `voting`. No voter means the built-in model."""
    suited = settings.suited_to(served=bool(voter and voter.url))
    return suited.to_json() | {"voter": voter and voter.pk, "voter_name": voter.name if voter else BUILT_IN}


def default_voter() -> Voter | None:
    return Voter.objects.filter(is_default=True).first()


def default_voting() -> dict[str, Any]:
    return voting_with(default_voter(), VotingSettings())


def expected_requests(voting: Mapping[str, Any] | None, sources: int) -> str:
    """What a run will ask at most, in words. How many cases are uncertain is known only after retrieval."""
    if voting is None:
        return "No requests: no model will vote."
    settings = VotingSettings.from_json(voting)
    if not settings.every_entity:
        cases = min(sources, (settings.budget or 0) // settings.usual_requests)
        return f"At most {settings.budget:,} requests, any exam included: up to {cases:,} uncertain cases."
    usual, most = (sources * cost for cost in (settings.usual_requests, settings.most_requests))
    if settings.budget and settings.budget < most:
        return f"At most {settings.budget:,} requests, of the {usual:,} or more that every entity would take."
    return f"About {usual:,} requests for {sources:,} entities less the seeds; up to {most:,} if votes split."


def settings_of(run: Run) -> VotingSettings:
    return VotingSettings.from_json(run.voting or {})


def exam_of(run: Run) -> ExamResult | None:
    """None when the run takes winners on trust. Until the exam is graded, votes weigh nothing."""
    marks = Election.objects.filter(run=run).values_list("exam", flat=True).first()
    return ExamResult(**marks or {}) if settings_of(run).exam else None


def votes_of(run: Run) -> QuerySet[Vote]:
    return Vote.objects.filter(ballot__run=run)


def waiting_ballots(run: Run) -> QuerySet[Ballot]:
    """Those yet to be held, in order, less the cases that a curator has decided meanwhile."""
    decided = Case.objects.filter(run=run, source=OuterRef("source"), state=Case.State.DECIDED)
    planned = run.ballots.filter(state=Ballot.State.PLANNED)
    return planned.filter(Q(answer__isnull=False) | ~Exists(decided)).order_by("position")


def failed_ballots(run: Run) -> QuerySet[Ballot]:
    return run.ballots.filter(state=Ballot.State.HELD, outcome=Outcome.FAILED).order_by("position")


def requests_committed(run: Run) -> int:
    """What counts against the budget. A failed ballot counts at its worst, so that a retry is always affordable."""
    failed = failed_ballots(run)
    unfinished = Q(ballot__in=failed.values("pk")) | Q(ballot__in=waiting_ballots(run).values("pk"))
    return votes_of(run).exclude(unfinished).count() + failed.count() * settings_of(run).most_requests


def as_ballot(row: Ballot) -> records.Ballot:
    return records.Ballot(row.source, tuple(row.candidates), row.answer)


def as_verdict(row: Ballot) -> records.Verdict:
    return records.Verdict(as_ballot(row), Outcome(row.outcome), row.winner, row.margin, row.error)


def voted_candidates(run: Run, candidates: Candidates) -> Candidates | None:
    """The run's candidates as its votes leave them; None if nothing was voted on."""
    verdicts = list(map(as_verdict, run.ballots.filter(state=Ballot.State.HELD, answer__isnull=True)))
    return weigh(candidates, verdicts, exam_of(run), Cardinality(run.cardinality)) if verdicts else None


def rounds_of(rows: Iterable[Ballot]) -> list[records.Round]:
    ballots = {row.pk: as_ballot(row) for row in rows}
    return [_as_round(ballots[vote.ballot_id], vote) for vote in Vote.objects.filter(ballot__in=ballots).order_by("pk")]


def _as_round(ballot: records.Ballot, vote: Vote) -> records.Round:
    reply = Reply(vote.answer, vote.confidence, vote.prompt_tokens, vote.answer_tokens, vote.cached)
    shown = tuple(vote.order), tuple(vote.shown), vote.prompt
    return records.Round(ballot, Stage(vote.stage), vote.number, *shown, reply, vote.pick, vote.model)


def vote_file(run: Run) -> Iterator[str]:
    """The lines that `kgalign align --votes` would write."""
    problem, position = load_problem(run), -1
    while rows := list(run.ballots.filter(position__gt=position).order_by("position")[:BALLOTS_A_READ]):
        yield from vote_lines(problem, rounds_of(rows))
        position = rows[-1].position


@dataclass(frozen=True)
class VotingReport:
    """Where a run's voting stands. Counts of ballots leave out the exam's, except for `failed`."""

    voter_name: str
    settings: VotingSettings
    budget: int | None
    exam: ExamResult | None  # None until it is graded, and when there is none
    won: int
    none: int
    unresolved: int
    failed: int
    waiting: int
    rounds: int
    cached: int
    abstentions: int
    uncounted: int  # replies that came without a count of tokens
    prompt_tokens: int
    answer_tokens: int

    @property
    def requests(self) -> int:
        return self.rounds - self.cached

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.answer_tokens

    @property
    def voted(self) -> int:
        return self.won + self.none + self.unresolved


def voting_report(run: Run) -> VotingReport | None:
    election = Election.objects.filter(run=run).first()
    if election is None or run.voting is None:
        return None
    held, real = Q(state=Ballot.State.HELD), Q(answer__isnull=True)
    ballots = run.ballots.aggregate(
        won=Count("pk", filter=held & real & Q(outcome=Outcome.WON)),
        none=Count("pk", filter=held & real & Q(outcome=Outcome.NONE)),
        unresolved=Count("pk", filter=held & real & Q(outcome=Outcome.UNRESOLVED)),
        failed=Count("pk", filter=held & Q(outcome=Outcome.FAILED)),
        waiting=Count("pk", filter=~held & real),
    )
    votes = votes_of(run).aggregate(
        rounds=Count("pk"),
        recalled=Count("pk", filter=Q(cached=True)),
        abstentions=Count("pk", filter=Q(pick__isnull=True)),
        uncounted=Count("pk", filter=Q(prompt_tokens__isnull=True)),
        asked=Sum("prompt_tokens", default=0),
        answered=Sum("answer_tokens", default=0),
    )
    # Django allows no aggregate the name of a column.
    votes.update(cached=votes.pop("recalled"), prompt_tokens=votes.pop("asked"), answer_tokens=votes.pop("answered"))
    exam = None if election.exam is None else ExamResult(**election.exam)
    return VotingReport(
        run.voting.get("voter_name", BUILT_IN), settings_of(run), election.budget, exam, **ballots, **votes
    )

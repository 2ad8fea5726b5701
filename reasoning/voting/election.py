"""The whole vote in one call. Workers take the same steps, a chunk at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reasoning.candidates import Candidates, Retrieval
from reasoning.errors import ModelError
from reasoning.llm.cache import CachedVoter
from reasoning.llm.voter import Voter
from reasoning.problem import Problem
from reasoning.progress import Progress, silent
from reasoning.voting.ballots import Ballot, Outcome, Round, Verdict
from reasoning.voting.exam import ExamResult, grade
from reasoning.voting.plan import next_chunk, plan_ballots
from reasoning.voting.polling import PollingStation
from reasoning.voting.settings import VotingSettings
from reasoning.voting.weights import weigh


@dataclass(frozen=True)
class Usage:
    requests: int  # answered by the model in this call
    cached: int  # answered before, and not paid for again
    prompt_tokens: int  # as far as the server reports them
    answer_tokens: int


@dataclass(frozen=True, eq=False)
class Election:
    candidates: Candidates  # after the vote
    verdicts: list[Verdict]  # the exam's among them
    rounds: list[Round]
    exam: ExamResult | None  # None when winners are taken on trust

    @property
    def usage(self) -> Usage:
        paid = [held.reply for held in self.rounds if not held.reply.cached]
        prompt_tokens = sum(reply.prompt_tokens or 0 for reply in paid)
        answer_tokens = sum(reply.answer_tokens or 0 for reply in paid)
        return Usage(len(paid), len(self.rounds) - len(paid), prompt_tokens, answer_tokens)

    @property
    def failures(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.outcome == Outcome.FAILED]

    @property
    def notes(self) -> list[str]:
        """What a user should know about how the vote went."""
        usage, real = self.usage, sum(not verdict.ballot.exam for verdict in self.verdicts)
        notes = [
            f"Voted on {real:,} cases with {usage.requests:,} requests "
            f"({usage.prompt_tokens + usage.answer_tokens:,} tokens counted) and {usage.cached:,} cached answers."
        ]
        if self.exam:
            notes.append(self.exam.summary)
        if failures := self.failures:
            notes.append(f"{len(failures):,} cases failed; run again to retry only those. First: {failures[0].error}")
        return notes


def vote(
    problem: Problem,
    retrieval: Retrieval,
    settings: VotingSettings,
    voter: Voter,
    cache: Path | None = None,
    progress: Progress = silent,
    ballots: Sequence[Ballot] | None = None,
) -> Election:
    """Plan the ballots unless they are given, hold as many as the budget allows, grade the exam and weigh the votes."""
    settings = settings.suited_to(voter.served)
    planned = list(plan_ballots(problem, retrieval, settings) if ballots is None else ballots)
    station = PollingStation(problem, retrieval.predicate_map, settings, CachedVoter(voter, cache) if cache else voter)
    rounds: list[Round] = []
    verdicts: list[Verdict] = []
    expected = min(len(planned), settings.budget // settings.usual_requests) if settings.budget else len(planned)

    def record(held: Round) -> None:
        rounds.append(held)
        progress("Giving the model its exam" if held.ballot.exam else "Voting on cases", len(verdicts), expected)

    while size := next_chunk(planned, settings.budget and settings.budget - len(rounds), settings, voter.served):
        chunk, planned = planned[:size], planned[size:]
        try:
            verdicts += station.hold(chunk, record)
        except ModelError as error:
            kept = f" The {len(rounds):,} answers so far are cached, and a new run goes on from there."
            raise ModelError(f"{error}{kept if cache and rounds else ''}") from error
        if chunk[0].exam and not (planned and planned[0].exam) and grade(verdicts).failed:
            break  # more votes of this model would cost the same and change nothing
    if verdicts and all(verdict.outcome == Outcome.FAILED for verdict in verdicts):
        raise ModelError(f"No case could be put to {voter.name}: {verdicts[0].error}")
    exam = grade(verdicts) if settings.exam else None
    return Election(weigh(retrieval.candidates, verdicts, exam, problem.cardinality), verdicts, rounds, exam)

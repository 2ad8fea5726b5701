"""Holding one chunk of ballots in a worker, and passing the verdicts on to review."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from django.conf import settings

from alignment_app.jobs import JobKind, Work
from alignment_app.models.cases import Case
from alignment_app.models.jobs import Queue
from alignment_app.models.runs import Run
from alignment_app.models.votes import Ballot, Vote
from alignment_app.queries.runs import load_problem
from alignment_app.queries.votes import as_ballot, as_verdict, exam_of, rounds_of, settings_of, votes_of
from alignment_app.services.cases import VoteResult, apply_votes
from alignment_app.services.voters import connect, voter_for
from reasoning.candidates import PredicateMatch
from reasoning.errors import ModelError
from reasoning.llm.cache import CachedVoter
from reasoning.llm.voter import Voter
from reasoning.settings import Cardinality
from reasoning.voting.ballots import Outcome, Round, Verdict
from reasoning.voting.exam import ExamResult
from reasoning.voting.polling import PollingStation
from reasoning.voting.weights import shifts

HOLD_BALLOTS = "hold-ballots"
CASE_VOTES = {
    Outcome.WON: Case.Vote.WON,
    Outcome.NONE: Case.Vote.WON,
    Outcome.UNRESOLVED: Case.Vote.SPLIT,
    Outcome.FAILED: Case.Vote.FAILED,
}


def hold_ballots(work: Work) -> None:
    """Each round is stored as it arrives, so a chunk that is taken up again asks only for what is missing."""
    run = Run.objects.get(jobs=work.job)
    taken = run.ballots.filter(pk__in=work.job.arguments["ballots"], state=Ballot.State.TAKEN).order_by("position")
    rows = {as_ballot(row): row for row in taken}
    earlier = rounds_of(rows.values())
    stored = len(earlier)

    def record(held: Round) -> None:
        nonlocal stored
        stored += 1
        with work.batch(rounds=stored):
            _store_round(rows[held.ballot], held)
        work.progress(f"Asking {held.model}", stored)

    verdicts = _station(run, run.started, _voter(work, run)).hold(list(rows), record, earlier)
    with work.last_batch():
        close_ballots(run, list(rows.values()), verdicts)


def _voter(work: Work, run: Run) -> Voter:
    voter = connect(voter_for(run), work.progress)
    earlier = votes_of(run).values_list("model", flat=True)[:1]
    if earlier and earlier[0] != voter.name:
        raise ModelError(
            f"This run's votes and exam are those of {earlier[0]}, but its voter is now {voter.name}. "
            "Change the voter back, or start a new run."
        )
    return voter


@lru_cache(1)
def _station(run: Run, started: object, voter: Voter) -> PollingStation:
    """Kept between chunks, since it counts every predicate's functionality. `started` guards against a reused id."""
    predicate_map = [PredicateMatch(*match) for match in run.predicate_map]
    return PollingStation(load_problem(run), predicate_map, settings_of(run), CachedVoter(voter, settings.CACHE_DIR))


def _store_round(row: Ballot, held: Round) -> None:
    Vote.objects.create(
        ballot=row,
        stage=held.stage.value,
        number=held.number,
        order=held.order,
        triples=[triple._replace(text=triple.text.replace("\0", "\ufffd")) for triple in held.triples],
        prompt=held.prompt,
        answer=held.reply.text.replace("\0", "\ufffd"),
        pick=held.pick,
        confidence=held.reply.confidence,
        model=held.model,
        prompt_tokens=held.reply.prompt_tokens,
        answer_tokens=held.reply.answer_tokens,
        cached=held.reply.cached,
    )


def close_ballots(run: Run, rows: Sequence[Ballot], verdicts: Sequence[Verdict]) -> None:
    for row, verdict in zip(rows, verdicts, strict=True):
        row.state, row.outcome, row.error = Ballot.State.HELD, verdict.outcome.value, verdict.error
        row.winner, row.margin = verdict.winner, verdict.margin
        row.save(update_fields=["state", "outcome", "error", "winner", "margin"])
    publish(run, rows, exam_of(run))


def publish(run: Run, rows: Sequence[Ballot], exam: ExamResult | None) -> None:
    """Tell review how these ballots ended, and what that weighs."""
    real = [row for row in rows if row.answer is None]
    proposed = run.candidates.filter(practice=False, source__in=[row.source for row in real])
    scores = {(source, target): score for source, target, score in proposed.values_list("source", "target", "score")}
    results = []
    for row in real:
        before = np.array([scores[row.source, target] for target in row.candidates], np.float32)
        added = shifts(as_verdict(row), before, exam, Cardinality(run.cardinality)).tolist()
        by_target = dict(zip(row.candidates, added, strict=True))
        results.append(VoteResult(row.source, CASE_VOTES[Outcome(row.outcome)], row.winner, by_target))
    if results:
        apply_votes(run, results)


JOBS = [JobKind(HOLD_BALLOTS, Queue.VOTING, hold_ballots)]

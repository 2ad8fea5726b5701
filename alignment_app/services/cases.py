"""Opening a run's cases, and keeping them in step with its votes and the alignment's decisions."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from django.db import transaction
from django.db.models import Max

from alignment_app.jobs import JobKind, Work, enqueue
from alignment_app.models.alignments import Alignment
from alignment_app.models.bulk import chunks, insert_rows
from alignment_app.models.cases import Case, Claim
from alignment_app.models.decisions import Batch, Decision
from alignment_app.models.jobs import Queue
from alignment_app.models.runs import Candidate, Run
from alignment_app.queries.decisions import Position, numbers_of, positions, unlisted_so_far
from alignment_app.queries.runs import load_problem
from alignment_app.services import census
from alignment_app.services.feedback import (
    CASE_COLUMNS,
    CLAIM_COLUMNS,
    CONFIRMED,
    EXCLUDED,
    NO_CANDIDATE,
    OPEN,
    CaseRow,
    Corner,
    by_source,
    case_values,
    learn,
)
from reasoning.candidates import Candidates
from reasoning.formats.garbage import without_collection
from reasoning.graph import Graph
from reasoning.problem import Problem
from reasoning.review.outlook import LINKED, UNLISTED, assess, strongest_rival
from reasoning.review.rivals import Balance, compete
from reasoning.settings import Cardinality
from reasoning.text import fold

SOURCES_A_BATCH = 500
CASES_A_BATCH = 10_000
CLAIMS_A_BATCH = 20_000
FOLLOWED_AT_ONCE = 2000  # in one transaction; the cases of a larger batch of decisions are left to a worker


@contextmanager
def locked(alignment_id: int) -> Iterator[Alignment]:
    """A transaction in which nobody else decides in this alignment, and the alignment as it is now."""
    with transaction.atomic():
        yield lock(alignment_id)


def lock(alignment_id: int) -> Alignment:
    """The same within a job's batch, where a savepoint would have SQLite copy every page that it changes."""
    # The run is fetched afterwards: on PostgreSQL a joined row may date from before the wait for the lock.
    return Alignment.objects.select_for_update(no_key=True).get(pk=alignment_id)


def open_cases(work: Work, run: Run, candidates: Candidates) -> None:
    """Make a case of every linkable source, apply all decisions so far, and make this the run under review."""
    if Alignment.objects.filter(pk=run.alignment_id, current_run=run).exists():
        return
    problem = load_problem(run)
    score, outside = candidates.score.astype(np.float64), np.zeros(len(candidates))
    balance = compete(score, candidates.source, candidates.target, outside, problem.cardinality)
    _store_claims(work, run, candidates, balance)
    _store_cases(work, run, problem.source, _first_cases(problem, candidates, balance))
    _apply_log(work, run)


def _apply_log(work: Work, run: Run) -> None:
    log = Decision.objects.filter(alignment=run.alignment_id)
    mark = log.aggregate(last=Max("pk", default=0))["last"]
    decided = sorted(set(log.filter(pk__lte=mark).values_list("source_identifier", flat=True)))
    for done, chunk in enumerate(chunks(decided, SOURCES_A_BATCH)):
        work.progress("Applying decisions", done * SOURCES_A_BATCH, len(decided))
        with work.batch():
            follow(lock(run.alignment_id), run, chunk)
    with work.batch():
        alignment = lock(run.alignment_id)
        follow(alignment, run, set(log.filter(pk__gt=mark).values_list("source_identifier", flat=True)))
        learn(run, unlisted_so_far(alignment))
        Alignment.objects.filter(pk=run.alignment_id).update(current_run=run)


def _store_claims(work: Work, run: Run, candidates: Candidates, balance: Balance) -> None:
    columns = candidates.source, candidates.target, candidates.score, balance.probability, balance.bid
    for start in range(work.checkpoint.get("claims_opened", 0), len(candidates), CLAIMS_A_BATCH):
        work.progress("Preparing review", start, len(candidates))
        values = zip(*(column[start : start + CLAIMS_A_BATCH].tolist() for column in columns), strict=True)
        rows = [
            (run.pk, source, target, OPEN, score, 0.0, 0.0, probability, 0.0, probability, bid)
            for source, target, score, probability, bid in values
        ]
        with work.batch(claims_opened=start + len(rows)):
            insert_rows(Claim, ["run_id", *CLAIM_COLUMNS], rows)


def _store_cases(work: Work, run: Run, graph: Graph, cases: list[CaseRow]) -> None:
    classes = _classes(graph)
    for start in range(work.checkpoint.get("cases_opened", 0), len(cases), CASES_A_BATCH):
        work.progress("Opening cases", start, len(cases))
        chunk = cases[start : start + CASES_A_BATCH]
        rows = [
            (run.pk, _sorting_name(graph, case.source), classes.get(case.source, ""), *case_values(case))
            for case in chunk
        ]
        with work.batch(cases_opened=start + len(chunk)):
            insert_rows(Case, ["run_id", "name", "classes", *CASE_COLUMNS], rows)
            census.adjust(run, chunk)


@without_collection()
def _first_cases(problem: Problem, candidates: Candidates, balance: Balance) -> list[CaseRow]:
    graph, exclusive = problem.source, problem.cardinality == Cardinality.ONE_TO_ONE
    degree = np.bincount(graph.relations[:, [0, 2]].ravel(), minlength=len(graph)).astype(np.int32)
    rival = strongest_rival(candidates.target, balance.probability) * exclusive
    outlooks = by_source(
        assess(candidates.source, candidates.target, balance.probability, rival, degree[candidates.source])
    )
    cases = [CaseRow(source, int(degree[source])) for source in np.flatnonzero(problem.linkable_sources).tolist()]
    for case in cases:
        case.expect(outlooks.get(case.source, NO_CANDIDATE), UNLISTED)
        case.sort_by_doubt()
    return cases


def _sorting_name(graph: Graph, entity: int) -> str:
    return fold(graph.names[entity] or graph.ids[entity])[:60]


def _classes(graph: Graph) -> dict[int, str]:
    classes: dict[int, str] = {}
    for entity, number in graph.types.tolist():
        classes[entity] = f"{classes.get(entity, ' ')}{number} "
    return classes


def follow(
    alignment: Alignment, run: Run | None, source_ids: Collection[str], undone: Collection[Decision] = ()
) -> set[int]:
    """Bring these sources' cases into line with the log, under the lock. Returns the sources that this touched."""
    if run is None:
        return set()
    numbers = numbers_of(run.source_id, source_ids)
    corner = Corner(run, numbers.values())
    standing = positions(alignment, (source_id for source_id, number in numbers.items() if number in corner.cases))
    named = (entry.target_identifier for position in standing.values() for entry in position.entries)
    targets = numbers_of(run.target_id, named)
    for decision in undone:
        if decision.source_identifier in standing:
            _recall_candidates(corner, numbers[decision.source_identifier], decision)
    for source_id, position in standing.items():
        _apply_verdicts(corner, numbers[source_id], position, targets)
        _apply_state(corner, numbers[source_id], position, alignment.double_review)
    return corner.settle(after_undo=bool(undone))


def _recall_candidates(corner: Corner, source: int, undone: Decision) -> None:
    """A later run was told of the decision and proposed nothing against it, so its own run's candidates return."""
    run = corner.run
    if undone.run_id in (None, run.pk):
        return
    earlier = Candidate.objects.filter(
        run=undone.run_id, run__source=run.source_id, run__target=run.target_id, source=source, practice=False
    )
    for target, score, probability in earlier.values_list("target", "score", "probability"):
        claim = corner.claim(source, target)
        if claim.score is None:
            # What the later run assumed counts as told to the neighbours, so that the excess is taken back.
            claim.score, claim.passed_on = score, claim.passed_on + claim.assumed - probability
            claim.assumed = probability


def _apply_verdicts(corner: Corner, source: int, position: Position, targets: Mapping[str, int]) -> None:
    rejected = {targets.get(entry.target_identifier) for entry in position.rejections}
    closed = position.answer is not None and not (position.links and corner.cardinality == Cardinality.MANY_TO_MANY)
    for claim in corner.claims[source].values():
        claim.verdict = EXCLUDED if closed or claim.target in rejected else OPEN
    for link in position.links:
        if link.target_identifier in targets:
            claim = corner.claim(source, targets[link.target_identifier])
            claim.verdict = CONFIRMED
            if claim.score is None and link.created < corner.run.started:
                claim.assumed = 1.0


def _apply_state(corner: Corner, source: int, position: Position, double_review: bool) -> None:
    case = corner.cases[source]
    # Under many-to-many a first link does not close a case that proposes more.
    more = any(claim.competes and claim.log_odds > 0 for claim in corner.claims[source].values())
    opinions = position.answering_opinions if double_review else []
    if position.answer and not more:
        state, decision = Case.State.DECIDED, position.answer
    elif double_review and position.disagreed:
        state, decision = Case.State.DISAGREED, None
    else:
        state, decision = Case.State.SKIPPED if position.skip else Case.State.UNRESOLVED, position.skip
    case.state, case.decision_id = state.value, decision.pk if decision else None
    case.answered_by_id = opinions[0].author_id if opinions else None
    if state == Case.State.DECIDED:
        case.flag = ""
    elif position.reopened:
        case.flag = Case.Flag.CHANGED.value


def follow_batch(alignment: Alignment, batch: Batch, source_ids: Collection[str]) -> None:
    """Called under the lock, in the transaction that records or undoes the batch."""
    if alignment.current_run is None:
        return
    if len(source_ids) > FOLLOWED_AT_ONCE:
        enqueue("follow-batch", title=f"Update the cases after: {batch}", arguments={"batch": batch.pk})
    else:
        _follow_part(alignment, batch, source_ids)


def _follow_part(alignment: Alignment, batch: Batch, source_ids: Collection[str]) -> None:
    for chunk in chunks(source_ids, SOURCES_A_BATCH):
        undone = batch.decisions.filter(source_identifier__in=chunk, alignment=alignment) if batch.undone else ()
        follow(alignment, alignment.current_run, chunk, list(undone))


def _follow_large_batch(work: Work) -> None:
    batch = Batch.objects.filter(pk=work.job.arguments["batch"]).first()
    if batch is None:
        return
    source_ids = sorted(set(batch.decisions.values_list("source_identifier", flat=True)))
    for start in range(work.checkpoint.get("followed", 0), len(source_ids), FOLLOWED_AT_ONCE):
        work.progress("Updating cases", start, len(source_ids))
        with work.batch(followed=start + FOLLOWED_AT_ONCE):
            _follow_part(lock(batch.alignment_id), batch, source_ids[start : start + FOLLOWED_AT_ONCE])


@dataclass(frozen=True)
class VoteResult:
    """How a case's ballot ended. `shifts` are log-odds to add to each target's score."""

    source: int
    outcome: Case.Vote
    winner: int | None = None
    shifts: Mapping[int, float] = field(default_factory=dict)


def _choices(proposed: Mapping[int, float]) -> set[int | None]:
    """The selector's links or, without any, no counterpart and each candidate that is at least as likely as that."""
    if links := {target for target, probability in proposed.items() if probability > LINKED}:
        return {*links}
    unmatched = 1 - sum(proposed.values())
    return {None, *(target for target, probability in proposed.items() if probability >= unmatched)}


def apply_votes(run: Run, results: Iterable[VoteResult]) -> None:
    """Each result replaces any earlier one of its source. No decision is disturbed."""
    of_source = {result.source: result for result in results}
    with locked(run.alignment_id):
        corner = Corner(run, of_source)
        for source, case in corner.cases.items():
            result, claims = of_source[source], corner.claims[source].values()
            for claim in claims:
                claim.from_votes = float(result.shifts.get(claim.target, 0.0))
            proposed = {claim.target: claim.assumed for claim in claims if claim.score is not None}
            case.vote, case.vote_target = str(result.outcome), result.winner
            case.disputed = result.outcome == Case.Vote.WON and result.winner not in _choices(proposed)
        corner.settle()


JOBS = [JobKind("follow-batch", Queue.IMPORT, _follow_large_batch)]

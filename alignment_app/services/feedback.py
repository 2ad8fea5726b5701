"""Carrying a change through the claims and cases around it, and no further."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from django.db.models import F, Q

from alignment_app.models.bulk import chunks, insert_rows, update_rows
from alignment_app.models.cases import Case, Claim, Experience
from alignment_app.models.runs import Run
from alignment_app.queries.neighbours import neighbours_of
from alignment_app.services import census
from reasoning.review import neighbours
from reasoning.review.outlook import FOUND, LINKED, UNCERTAIN, UNLISTED, Outlook, assess, strongest_rival
from reasoning.review.rivals import CERTAIN_BID, NEGLIGIBLE_BID, Doubles, compete
from reasoning.settings import Cardinality

WAVES = 5  # how many times a change may spread from sources to their rivals
NOTICEABLE = 0.01  # the change in a probability that a rival is told of
HOPELESS = math.log(NEGLIGIBLE_BID)
RIVALS = 10  # the most that one source passes a change on to
RELEARNED = 0.25  # the relative change of a learned rate for which the queue is reordered
OPEN, CONFIRMED, EXCLUDED = (verdict.value for verdict in Claim.Verdict)


@dataclass(slots=True)
class ClaimRow:
    """A `Claim` without the cost of a model instance."""

    source: int
    target: int
    verdict: int = OPEN
    score: float | None = None
    from_votes: float = 0.0
    from_neighbours: float = 0.0
    assumed: float = 0.0
    passed_on: float = 0.0
    probability: float = 0.0
    bid: float = 0.0

    @property
    def competes(self) -> bool:
        return self.verdict == OPEN and self.score is not None

    @property
    def log_odds(self) -> float:
        return (self.score or 0.0) + self.from_votes + self.from_neighbours

    @property
    def belief(self) -> float:
        """What people have made of the pair; where they have said nothing, what the run made of it."""
        return self.assumed if self.competes else float(self.verdict == CONFIRMED)

    def differs_from(self, stored: ClaimRow) -> bool:
        """Most claims of a corner move only in their far decimals, which is not worth a write."""
        return (
            claim_values(self)[:-2] != claim_values(stored)[:-2]
            or abs(self.probability - stored.probability) > 1e-4
            or not math.isclose(self.bid, stored.bid, rel_tol=1e-3, abs_tol=1e-4)
        )


@dataclass(slots=True)
class CaseRow:
    """The part of a `Case` that follows from claims, votes and decisions."""

    source: int
    degree: int = 0
    state: str = Case.State.UNRESOLVED.value
    target: int | None = None
    probability: float = 0.0
    unmatched: float = 0.0
    expected_errors: float = 0.0
    priority: float = 0.0
    contested: bool = False
    disputed: bool = False
    vote: str = ""
    vote_target: int | None = None
    flag: str = ""
    decision_id: int | None = None
    answered_by_id: int | None = None

    def expect(self, outlook: Sequence[Any], unlisted: float) -> None:
        """Take one source's entries of an `Outlook`, and count in a partner that no candidate is."""
        self.target, self.probability, self.unmatched, errors, priority, self.contested = outlook
        missing = unlisted * self.unmatched
        self.expected_errors, self.priority = errors + missing, priority + FOUND * missing

    def sort_by_doubt(self) -> None:
        """Choose between the two states that no decision accounts for."""
        if self.state in (Case.State.UNRESOLVED, Case.State.CONFIDENT):
            marked = self.disputed or self.flag or self.answered_by_id
            undecided_vote = self.vote in (Case.Vote.SPLIT, Case.Vote.FAILED)
            doubtful = marked or undecided_vote or self.target is None or self.expected_errors >= UNCERTAIN
            self.state = Case.State.UNRESOLVED.value if doubtful else Case.State.CONFIDENT.value


# The same rule as `sort_by_doubt`, for the database.
DOUBTFUL = (
    Q(disputed=True)
    | ~Q(flag="")
    | Q(answered_by__isnull=False)
    | Q(vote__in=[Case.Vote.SPLIT, Case.Vote.FAILED])
    | Q(target=None)
    | Q(expected_errors__gte=UNCERTAIN)
)
NO_CANDIDATE = (None, 0.0, 1.0, 0.0, 0.0, False)


def by_source(outlook: Outlook) -> dict[int, Sequence[Any]]:
    columns = [getattr(outlook, field.name).tolist() for field in fields(outlook)]
    return {row[0]: row[1:] for row in zip(*columns, strict=True)}


def unlisted_of(run: Run) -> float:
    return next(iter(Experience.objects.filter(run=run).values_list("unlisted", flat=True)), UNLISTED)


def learn(run: Run, unlisted: float) -> None:
    """Reorder the whole queue, on the few occasions when the curators' answers have moved this rate."""
    change = unlisted - unlisted_of(run)
    if abs(change) < RELEARNED * max(unlisted, unlisted - change) or abs(change) < RELEARNED * UNCERTAIN:
        return
    Experience.objects.update_or_create(run=run, defaults={"unlisted": unlisted})
    cases, added = Case.objects.filter(run=run, unmatched__gt=0), change * F("unmatched")
    cases.update(expected_errors=F("expected_errors") + added, priority=F("priority") + FOUND * added)
    cases.filter(DOUBTFUL, state=Case.State.CONFIDENT).update(state=Case.State.UNRESOLVED)
    cases.filter(~DOUBTFUL, state=Case.State.UNRESOLVED).update(state=Case.State.CONFIDENT)
    census.recount(run)


CLAIM_COLUMNS = [field.name for field in fields(ClaimRow)]
CASE_COLUMNS = [field.name for field in fields(CaseRow)]
claim_values, case_values = attrgetter(*CLAIM_COLUMNS), attrgetter(*CASE_COLUMNS)


class Bid(NamedTuple):
    """The claim of a source that may lie outside the corner."""

    source: int
    target: int
    bid: float
    probability: float


class Corner:
    """Some sources of a run, held in memory while they change. Use it only with the alignment locked."""

    def __init__(self, run: Run, sources: Iterable[int]) -> None:
        self.run = run
        self.cardinality = Cardinality(run.cardinality)
        self.cases: dict[int, CaseRow] = {}
        self.claims: dict[int, dict[int, ClaimRow]] = defaultdict(dict)
        self._stored_cases: dict[int, CaseRow] = {}
        self._stored_claims: dict[tuple[int, int], ClaimRow] = {}
        self._contested: set[int] = set()  # the targets whose bids have been read
        self._outside: list[Bid] = []
        self.include(sources)

    def include(self, sources: Iterable[int]) -> None:
        for chunk in chunks(set(sources) - self.cases.keys()):
            for row in Case.objects.filter(run=self.run, source__in=chunk).values_list(*CASE_COLUMNS):
                self.cases[row[0]], self._stored_cases[row[0]] = CaseRow(*row), CaseRow(*row)
            for row in Claim.objects.filter(run=self.run, source__in=chunk).values_list(*CLAIM_COLUMNS):
                self.claims[row[0]][row[1]], self._stored_claims[row[0], row[1]] = ClaimRow(*row), ClaimRow(*row)

    def claim(self, source: int, target: int) -> ClaimRow:
        """The pair's claim, which is new if the selector did not propose it."""
        return self.claims[source].setdefault(target, ClaimRow(source, target))

    def settle(self, *, after_undo: bool = False) -> set[int]:
        """Spread the changes and store the outcome. Returns the sources whose screens are now out of date."""
        changed = set(self.cases)
        self._tell_neighbours()
        for wave in range(WAVES):
            self._compete()
            rivals = self._rivals_to_tell()
            if not rivals or wave == WAVES - 1:
                break
            self.include(rivals)
        self._assess()
        for case in self.cases.values():
            if after_undo and case.source not in changed and self._has_weakened(case):
                case.flag = case.flag or Case.Flag.LEANED.value
            case.sort_by_doubt()
        self._store()
        return set(self.cases)

    def _all_claims(self) -> Iterator[ClaimRow]:
        return (claim for claims in self.claims.values() for claim in claims.values())

    def _tell_neighbours(self) -> None:
        for claim in list(self._all_claims()):
            news = neighbours.correction(claim.belief, claim.assumed) - claim.passed_on
            if abs(news) > 1e-9:
                claim.passed_on += news
                self._support_neighbours(claim, news)

    def _support_neighbours(self, link: ClaimRow, news: float) -> None:
        sources = neighbours_of(self.run.source_id, link.source)
        targets = neighbours_of(self.run.target_id, link.target) if sources else set()
        if not targets:
            return
        near = Claim.objects.filter(run=self.run, source__in=sources, score__isnull=False)
        pairs = [pair for pair in near.values_list("source", "target") if pair[1] in targets]
        self.include(source for source, _ in pairs)
        for source, target in pairs:
            self.claims[source][target].from_neighbours += news * neighbours.support(len(sources), len(targets))

    def _compete(self) -> None:
        for claim in self._all_claims():
            confirmed = claim.verdict == CONFIRMED
            claim.probability, claim.bid = float(confirmed), CERTAIN_BID * confirmed
        rivals = [claim for claim in self._all_claims() if claim.competes]
        self._load_bids({claim.target for claim in self._all_claims() if self._matters(claim)})
        if not rivals:
            return
        fixed = _bids_by_target([*self._outside, *(c for c in self._all_claims() if c.verdict == CONFIRMED)])
        balance = compete(
            np.array([claim.log_odds for claim in rivals]),
            np.array([claim.source for claim in rivals], np.int32),
            np.array([claim.target for claim in rivals], np.int32),
            np.array([fixed[claim.target] for claim in rivals]),
            self.cardinality,
        )
        for claim, probability, bid in zip(rivals, balance.probability.tolist(), balance.bid.tolist(), strict=True):
            claim.probability, claim.bid = probability, bid

    def _matters(self, claim: ClaimRow) -> bool:
        """Whether the claim bids, or did, enough for anyone to notice."""
        before = self._stored_claims.get((claim.source, claim.target), claim)
        return max(claim.bid, before.bid) > NEGLIGIBLE_BID or (claim.competes and claim.log_odds > HOPELESS)

    def _load_bids(self, targets: set[int]) -> None:
        """Keep the bids on the corner's targets from outside it. Only under one-to-one do they bear on its claims."""
        if self.cardinality != Cardinality.ONE_TO_ONE:
            return
        for chunk in chunks(targets - self._contested):
            bids = Claim.objects.filter(run=self.run, target__in=chunk, bid__gt=NEGLIGIBLE_BID)
            self._outside += map(Bid._make, bids.values_list(*Bid._fields))
        self._contested |= targets
        self._outside = [bid for bid in self._outside if bid.source not in self.cases]

    def _rivals_to_tell(self) -> list[int]:
        """The outsiders whose share of a target the corner's new bids have moved most."""
        totals = _bids_by_target([*self._outside, *self._all_claims()])
        moved = [(abs(bid / (1 + totals[target]) - before), source) for source, target, bid, before in self._outside]
        noticeable = sorted((move for move in moved if move[0] > NOTICEABLE), reverse=True)
        return [source for _, source in noticeable[: RIVALS * len(self.cases)]]

    def _assess(self) -> None:
        claims = [claim for claim in self._all_claims() if claim.competes]
        outlook = assess(
            np.array([claim.source for claim in claims], np.int32),
            np.array([claim.target for claim in claims], np.int32),
            np.array([claim.probability for claim in claims]),
            self._strongest_rivals(claims),
            np.array([self.cases[claim.source].degree for claim in claims], np.int32),
        )
        outlooks, unlisted = by_source(outlook), unlisted_of(self.run)
        for source, case in self.cases.items():
            if case.state != Case.State.DECIDED:
                case.expect(outlooks.get(source, NO_CANDIDATE), unlisted)
                continue
            link = next((claim for claim in self.claims[source].values() if claim.verdict == CONFIRMED), None)
            case.expect((link.target if link else None, link.assumed if link else 0.0, 0.0, 0.0, 0.0, False), 0)

    def _strongest_rivals(self, claims: Sequence[ClaimRow]) -> Doubles:
        if self.cardinality != Cardinality.ONE_TO_ONE:
            return np.zeros(len(claims))
        everyone: list[ClaimRow | Bid] = [*claims, *self._outside]
        targets = np.array([claim.target for claim in everyone], np.int32)
        return strongest_rival(targets, np.array([claim.probability for claim in everyone]))[: len(claims)]

    def _has_weakened(self, case: CaseRow) -> bool:
        """Whether the link that the case proposed has lost a neighbour's support, or ground to a rival."""
        before = self._stored_cases[case.source]
        if case.state == Case.State.DECIDED or before.target is None or before.probability <= LINKED:
            return False
        return self.claims[case.source][before.target].probability < before.probability - NOTICEABLE

    def _store(self) -> None:
        run, new, changed = self.run.pk, [], []
        for claim in self._all_claims():
            stored = self._stored_claims.get((claim.source, claim.target))
            if stored is None:
                new.append((run, *claim_values(claim)))
            elif claim.differs_from(stored):
                changed.append((run, *claim_values(claim)))
        if new:
            insert_rows(Claim, ["run_id", *CLAIM_COLUMNS], new)
        update_rows(Claim, ["run_id", *CLAIM_COLUMNS], 3, changed)
        cases = [(run, *case_values(case)) for case in self.cases.values() if case != self._stored_cases[case.source]]
        update_rows(Case, ["run_id", *CASE_COLUMNS], 2, cases)
        census.adjust(self.run, self.cases.values(), self._stored_cases.values())


def _bids_by_target(claims: Iterable[ClaimRow | Bid]) -> dict[int, float]:
    totals: dict[int, float] = defaultdict(float)
    for claim in claims:
        totals[claim.target] += claim.bid
    return totals

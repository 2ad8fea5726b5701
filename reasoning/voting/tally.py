"""The orders of a stage's rounds, and the count of its votes."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reasoning.voting.ballots import Ballot, Round
from reasoning.voting.settings import Order, VotingSettings

Arrangement = tuple[int, ...]


def draw_orders(ballot: Ballot, settings: VotingSettings, stages: int) -> list[list[Arrangement]]:
    """Each stage's distinct orders. Stages share none either, unless the candidates have too few."""
    chance = random.Random(f"{settings.random_seed} {ballot.source}")
    possible = math.factorial(len(ballot.candidates))
    count = min(settings.rounds, possible)
    apart = possible >= count * stages and settings.order in (Order.ROTATED, Order.RANDOM)
    used: set[Arrangement] = set()
    drawn: list[list[Arrangement]] = []
    for _ in range(stages):
        orders: list[Arrangement] = []
        proposals = _proposals(ballot.candidates, settings.order, count, chance)
        while len(orders) < count:
            if (order := next(proposals)) not in used:
                used.add(order)
                orders.append(order)
        drawn.append(orders)
        if not apart:
            used.clear()
    # The exam is recorded as one stage, whose orders must be distinct like any other's.
    return drawn[:1] if ballot.exam and not apart else drawn


def _proposals(candidates: Arrangement, order: Order, count: int, chance: random.Random) -> Iterator[Arrangement]:
    if order in (Order.SIMILARITY, Order.REVERSED):
        yield candidates if order == Order.SIMILARITY else candidates[::-1]
    turns = min(count, len(candidates)) if order == Order.ROTATED else 1
    while True:
        shuffled = tuple(chance.sample(candidates, len(candidates)))
        for turn in range(turns):
            cut = turn * len(shuffled) // turns
            yield shuffled[cut:] + shuffled[:cut]


@dataclass(frozen=True)
class Tally:
    """One stage's votes so far."""

    picks: Sequence[int | None]
    rounds: int
    needed: int

    @property
    def _leaders(self) -> tuple[int, int]:
        counts = sorted(Counter(pick for pick in self.picks if pick is not None).values(), reverse=True)
        first, second, *_ = *counts, 0, 0
        return first, second

    @property
    def winner(self) -> int | None:
        """The option with most votes, if it has enough. A tie has no winner."""
        first, second = self._leaders
        if first < self.needed or first == second:
            return None
        return Counter(pick for pick in self.picks if pick is not None).most_common(1)[0][0]

    @property
    def rounds_to_settle(self) -> int:
        """The fewest further rounds after which a winner could be certain; 0 when the result cannot change."""
        (first, second), left = self._leaders, self.rounds - len(self.picks)
        if first + left < self.needed:
            return 0
        return min(left, max(0, self.needed - first, (second + left - first) // 2 + 1))


def margin(rounds: Sequence[Round], winner: int, settings: VotingSettings) -> float:
    """The winner's lead, as a share of a full ballot's majority. A hesitant vote counts for less."""
    support: dict[int, float] = {}
    for held in rounds:
        if held.pick is not None:
            support[held.pick] = support.get(held.pick, 0) + (held.reply.confidence or 1)
    lead = support.pop(winner) - max(support.values(), default=0)
    return min(1.0, max(0.0, lead / (settings.rounds // 2 + 1)))

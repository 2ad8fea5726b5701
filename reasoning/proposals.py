"""Candidates that another tool proposed, by the entities' own ids."""

from dataclasses import dataclass
from typing import NamedTuple


class Proposal(NamedTuple):
    source_id: str
    target_id: str
    rank: int  # from 1
    score: float | None  # higher is better


@dataclass(frozen=True)
class Proposals:
    file: str  # for messages
    rows: list[Proposal]  # each pair once, and each source's together in rank order
    probabilities: bool = False  # the scores are probabilities
    warnings: tuple[str, ...] = ()  # what reading left out or guessed

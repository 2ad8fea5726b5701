"""The records of a vote: what was to be asked, each round, and how it ended. Entities are given by number."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from reasoning.llm.voter import Reply
from reasoning.voting.settings import Stage

NONE_OF_THESE = -1  # stands where a target's number would
VALUE_LENGTH = 160  # characters of a name or value that a model is shown


@dataclass(frozen=True)
class Ballot:
    """One source and the candidates that it is to be compared with, in the selector's order."""

    source: int
    candidates: tuple[int, ...]
    answer: int | None = None  # known only in the exam: a target, or NONE_OF_THESE

    @property
    def exam(self) -> bool:
        return self.answer is not None


class ShownTriple(NamedTuple):
    """A triple of the source or of a candidate, as it went into a prompt."""

    of_source: bool  # otherwise its numbers are the target graph's
    entity: int
    predicate: int
    incoming: bool  # the entity is the triple's object
    neighbour: int | None  # None for an attribute triple
    text: str  # the value, or what the neighbour was called: the first VALUE_LENGTH characters
    identifiability: float


@dataclass(frozen=True)
class Round:
    ballot: Ballot
    stage: Stage
    number: int  # within the stage, from 1
    order: tuple[int, ...]
    triples: tuple[ShownTriple, ...]
    prompt: str
    reply: Reply
    pick: int | None  # a target, NONE_OF_THESE, or None for an abstention
    model: str


class Outcome(StrEnum):
    WON = "won"
    NONE = "none"  # "none of these" won
    UNRESOLVED = "unresolved"  # no stage had a winner
    FAILED = "failed"  # a request failed; the ballot can be held again, and keeps its rounds


@dataclass(frozen=True)
class Verdict:
    ballot: Ballot
    outcome: Outcome
    winner: int | None = None  # a target, when the outcome is WON
    margin: float = 0.0  # how clear the win was, from 0 to 1
    error: str = ""

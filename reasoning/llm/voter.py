"""The interface that every back end offers."""

from collections.abc import Generator, Hashable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase
from typing import Protocol

# Single letters, because each is one token: the first token of a reply is then the whole answer.
LABELS = ascii_uppercase + ascii_lowercase


@dataclass(frozen=True)
class Question:
    prompt: str
    labels: str = ""  # the letters that answer it; empty for a free-text reply
    # Which entities it is about, for the asker's records. A model sees only the prompt.
    source: int = -1
    order: tuple[int, ...] = ()


@dataclass(frozen=True)
class Reply:
    text: str
    confidence: float | None = None  # the answer's share of the probability of all labels, where the model tells
    prompt_tokens: int | None = None
    answer_tokens: int | None = None
    cached: bool = False


@dataclass(frozen=True)
class Failure:
    """A question that got no reply. It may be asked again."""

    cause: str
    too_long: bool = False


Replies = Generator[tuple[int, Reply | Failure]]


class Voter(Hashable, Protocol):
    name: str  # the model, as users see it
    identity: str  # equal for two voters only if one's answers may stand for the other's
    served: bool  # on a server, and so fit for more and longer questions than a model in this process
    window: int  # the longest prompt to send, in the units of `measure`
    reads_any_script: bool

    def measure(self, prompt: str) -> int:
        """A prompt's length in tokens, or an estimate that errs on the long side."""

    def ask(self, questions: Sequence[Question]) -> Replies:
        """Each question's index with its result, as they arrive. Raises `ModelError` when asking on is useless."""

"""How long work reports where it is."""

from typing import Protocol


class Progress(Protocol):
    """Told the current step, in words for a user, and how far it is; `total` is 0 when unknown.

    It may raise `Cancelled`, so long work calls it every few seconds at least.
    """

    def __call__(self, step: str, done: int = 0, total: int = 0) -> None: ...


def silent(step: str, done: int = 0, total: int = 0) -> None:
    """The progress callback of a caller who does not watch."""

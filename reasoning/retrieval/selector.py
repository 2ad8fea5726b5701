"""The interface that every selector offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from reasoning.candidates import Retrieval
from reasoning.graph import Floats
from reasoning.problem import Problem
from reasoning.progress import Progress, silent
from reasoning.settings import RetrievalSettings


class Encode(Protocol):
    """One vector a text, by the named model."""

    def __call__(self, model: str, texts: Sequence[str], progress: Progress) -> Floats: ...


@dataclass(frozen=True)
class Workspace:
    """What the caller lends to a selector."""

    progress: Progress = silent
    cache: Path | None = None  # a folder for vectors and training checkpoints, safe to empty
    encode: Encode | None = None  # replaces encoding in this process, so that a caller can share the work out
    describe: Callable[[Sequence[str]], list[str]] | None = None  # an LLM's free-text replies to prompts


class Selector(Protocol):
    def __call__(self, problem: Problem, settings: RetrievalSettings, workspace: Workspace) -> Retrieval: ...

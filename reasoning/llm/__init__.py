"""Language models that answer single-choice questions. Importing this package loads no model library."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from pkgutil import resolve_name

from reasoning.errors import ModelError
from reasoning.llm.cache import CachedVoter
from reasoning.llm.voter import Failure, Question, Voter
from reasoning.progress import Progress, silent

DEFAULT_MODEL = "google/flan-t5-base"
CONCURRENCY = 8
TIMEOUT = 60
SERVER, LOCAL = "reasoning.llm.server:ServerVoter", "reasoning.llm.local:LocalVoter"


def is_server(llm: str) -> bool:
    return "://" in llm


def connect(
    llm: str = "",
    model: str = "",
    key: str = "",
    *,
    concurrency: int = CONCURRENCY,
    timeout: float = TIMEOUT,
    patient: bool = True,
    progress: Progress = silent,
) -> Voter:
    """A voter, given a server's base URL or a model's name or folder; by default, a small model in this process.

    `model` chooses among a server's models, and may be left out when it has only one.
    A voter that is not `patient` repeats no failed request.
    """
    back_end: Callable[..., Voter] = resolve_name(SERVER if is_server(llm) else LOCAL)
    if is_server(llm):
        return back_end(llm, model, key, concurrency, timeout, patient)
    return back_end(llm or model or DEFAULT_MODEL, progress)


def describe(voter: Voter, prompts: Sequence[str], cache: Path | None = None, progress: Progress = silent) -> list[str]:
    """The model's free-text reply to each prompt."""
    texts = [""] * len(prompts)
    asked = CachedVoter(voter, cache) if cache else voter
    with closing(asked.ask([Question(prompt) for prompt in prompts])) as replies:
        for done, (index, reply) in enumerate(replies, 1):
            if isinstance(reply, Failure):
                raise ModelError(f"{voter.name} could not describe an entity: {reply.cause}")
            texts[index] = reply.text.strip()
            progress("Describing entities", done, len(prompts))
    return texts

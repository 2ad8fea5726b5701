"""Where written files go."""

import io
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from reasoning.errors import KgalignError


def check_writable(path: Path) -> None:
    """Fail now, not after a long run, if no file can be made at this path."""
    if path.is_dir():
        raise KgalignError(f"{path}: cannot be written: it is a folder")
    with _draft_of(path) as draft:
        draft.touch()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose bytes appear at the path only once all are written. A failure leaves what was there."""
    with _draft_of(path) as draft:
        with draft.open("xb") as stream:
            yield stream
        draft.replace(path.resolve())


@contextmanager
def as_text(stream: IO[bytes], encoding: str = "utf-8") -> Iterator[io.TextIOWrapper]:
    """A text view of the stream, which stays open afterwards."""
    text = io.TextIOWrapper(stream, encoding, newline="")
    try:
        yield text
    finally:
        text.detach()


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    if path.exists() and not (path.is_file() or path.is_dir()):  # a rename would destroy the device or pipe
        raise KgalignError(f"{path}: cannot be written: it is not a regular file")
    draft = path.resolve().with_name(f".kgalign-{secrets.token_hex(8)}.part")
    try:
        yield draft
    except OSError as error:
        cause = error.strerror if draft.parent.is_dir() else "its folder does not exist"
        raise KgalignError(f"{path}: cannot be written: {cause}") from error
    finally:
        if draft.exists():
            draft.unlink()

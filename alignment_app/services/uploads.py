"""Uploaded files, for the readers, which take a path."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.files import File


@contextmanager
def local_copy(file: File[Any]) -> Iterator[Path]:
    with NamedTemporaryFile() as copy:
        copy.writelines(file.chunks())
        copy.flush()
        yield Path(copy.name)

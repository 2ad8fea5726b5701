"""Where an installation keeps its files. Light enough for commands that need no Django."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

DATABASE_FILE = "db.sqlite3"
DEMO_FILE = "demo_loaded"
SECRET_FILE = "secret_key"


def data_folder() -> Path:
    return Path(os.environ.get("KGALIGN_DATA") or platformdirs.user_data_dir("kgalign")).expanduser().resolve()


def cache_folder() -> Path:
    """Cached vectors and answers, which may be deleted at any time."""
    return Path(os.environ.get("KGALIGN_CACHE") or platformdirs.user_cache_dir("kgalign")).expanduser().resolve()


def secret_key(folder: Path) -> str:
    """The key kept in this folder, made on first use and readable by its owner only."""
    path = folder / SECRET_FILE
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            # A link appears whole and never replaces, so processes that start together agree on one key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()

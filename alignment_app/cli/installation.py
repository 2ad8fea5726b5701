"""What the commands that use the database share: the data folder, and starting Django on it."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alignment_app import folders
from reasoning.errors import KgalignError

ADDRESS_FILE = "address"
DEFAULT_ADDRESS = "http://127.0.0.1:8000"


def add_data_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data", metavar="DIR", type=Path, help="the data folder (default: KGALIGN_DATA, else your data directory)"
    )


def choose_folder(data: Path | None) -> Path:
    """Settle on the data folder, for this process and for those that it starts."""
    if data:
        os.environ["KGALIGN_DATA"] = str(data)
    os.environ["KGALIGN_DATA"] = str(folders.data_folder())
    return folders.data_folder()


@contextmanager
def installation(data: Path | None = None) -> Iterator[None]:
    """Start Django. Inside, a failure of the database becomes a message for the user."""
    import django
    from django.db import Error

    choose_folder(data)
    # The database holds password hashes and the keys of LLM servers.
    os.umask(0o077)
    os.environ["DJANGO_SETTINGS_MODULE"] = "alignment_app.settings"
    django.setup()
    try:
        yield
    except Error as error:
        raise KgalignError(f"{database_name()}: {' '.join(str(error).split())}") from error


def database_name() -> str:
    from django.db import connection

    name = connection.settings_dict["NAME"]
    return str(name) if connection.vendor == "sqlite" else f"PostgreSQL database {name}"


def site_address() -> str:
    """Where a browser finds this installation: KGALIGN_URL, else where `serve` last listened."""
    from django.conf import settings

    noted = folders.data_folder() / ADDRESS_FILE
    return str(settings.PUBLIC_URL or (noted.exists() and noted.read_text()) or DEFAULT_ADDRESS)

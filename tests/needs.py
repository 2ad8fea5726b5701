"""Things that some tests need. A test is skipped where one is missing, and fails for it in CI."""

import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(relative):
    """A path among the public data that lies beside the checkout."""
    if not (SHARED / relative).exists():
        missing(f"../shared/{relative} is not here")
    return SHARED / relative


def program(*names):
    """The path of the first of these programs that is installed."""
    found = next(filter(None, map(shutil.which, names)), None)
    return found or missing(f"{names[0]} is not installed")

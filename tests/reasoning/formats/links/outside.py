"""Other people's readers, which live in an environment of their own because their pins clash with ours."""

import json
import subprocess
from pathlib import Path

from tests.needs import missing

PYTHON = Path(__file__).resolve().parents[4] / ".venv-sssom" / "bin" / "python"


def run_outside(script, *arguments):
    """The JSON on the last line that the script prints."""
    if not PYTHON.exists():
        missing(".venv-sssom is not installed")
    done = subprocess.run([PYTHON, "-c", script, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout.splitlines()[-1])

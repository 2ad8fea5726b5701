"""The peers' own Python environment, which keeps their hundreds of packages out of ours."""

import shutil
import subprocess
import sys
from pathlib import Path

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
PYTHON = "python3.13"  # the last that OntoAligner accepts
TORCH = "torch==2.16.0"  # installed first, so that no peer chooses the build


def python_of(environment: Path) -> Path:
    return environment.absolute() / "bin" / "python"


def install(environment: Path) -> bool:
    """Bring it to the pinned versions, unless it is there already. False if pip fails, which says why itself."""
    pins, installed = f"{TORCH}\n{REQUIREMENTS.read_text()}", environment / "installed"
    if installed.exists() and installed.read_text() == pins:
        return True
    print(f"Installing the peers in {environment} (up to 7.5 GB)", file=sys.stderr)
    pip: list[str | Path] = [python_of(environment), "-m", "pip", "install", "--quiet"]
    steps: list[list[str | Path]] = [[*pip, TORCH], [*pip, "--requirement", REQUIREMENTS]]
    if not python_of(environment).exists():
        if not shutil.which(PYTHON):
            print(f"The peers need {PYTHON}, which is not on PATH", file=sys.stderr)
            return False
        steps.insert(0, [PYTHON, "-m", "venv", environment])
    if any(subprocess.run(step, stdout=sys.stderr).returncode for step in steps):
        return False
    installed.write_text(pins)
    return True

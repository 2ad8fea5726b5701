"""The cost of a whole process, from its start to its end."""

import os
import resource
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float  # of all its threads, and of the workers that it waited for
    failure: str = ""


def timed(command: Sequence[str | Path], log: Path, limit: float | None = None) -> Timing:
    """Run with an empty KGALIGN_CACHE and all output in `log`. Past `limit` seconds it is ended, workers and all."""
    with TemporaryDirectory(prefix="kgalign-cache-") as cache, log.open("wb") as output:
        environment = os.environ | {"KGALIGN_CACHE": cache}
        start, used = time.perf_counter(), _cpu_seconds()
        process = subprocess.Popen(
            command, cwd=ROOT, env=environment, stdout=output, stderr=output, start_new_session=True
        )
        try:
            failure = f"failed: {_last_line(log)}" if process.wait(limit) else ""
        except subprocess.TimeoutExpired:
            failure = f"did not finish in {limit:g} s"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        return Timing(time.perf_counter() - start, _cpu_seconds() - used, failure)


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _last_line(log: Path) -> str:
    return log.read_text(errors="replace").strip().rpartition("\n")[2][:200] or "no message"

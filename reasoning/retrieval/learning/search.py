"""Each vector's nearest neighbours, by faiss."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np

from reasoning.errors import KgalignError
from reasoning.graph import Floats, Numbers

Measure = Literal["inner product", "L1", "LSH"]

# On macOS the wheels of faiss and torch each bring an OpenMP runtime, and a process that starts both aborts.
APART = sys.platform == "darwin"
SCRIPT = Path(__file__).with_name("faiss_search.py")


def search(
    measure: Measure, queries: Floats, keys: Floats, count: int, report: Callable[[int, int], None]
) -> tuple[Numbers, Numbers, Floats]:
    """(query, key, measure) for each query's nearest keys, in order."""
    count, done = min(count, len(keys)), 0
    measures, found = np.empty((len(queries), count), np.float32), np.empty((len(queries), count), np.int32)
    with closing((_apart if APART else _here)(measure, queries, keys, count)) as chunks:
        while count and done < len(queries):
            report(done, len(queries))
            some_measures, some_found = next(chunks)
            rows = slice(done, done + len(some_found))
            measures[rows], found[rows], done = some_measures, some_found, rows.stop
    return np.arange(len(queries), dtype=np.int32).repeat(count), found.ravel(), measures.ravel()


def _here(*task: Any) -> Generator[Any]:
    from reasoning.retrieval.learning.faiss_search import nearest

    yield from nearest(*task)


def _apart(*task: Any) -> Generator[Any]:
    """Not by multiprocessing, whose child would import the user's script, and torch with it."""
    command = [sys.executable, "-P", str(SCRIPT)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout
        try:
            with suppress(BrokenPipeError), child.stdin:
                pickle.dump(task, child.stdin, protocol=5)
            while True:
                yield pickle.load(child.stdout)
        except EOFError, pickle.UnpicklingError:
            raise KgalignError(f"The search ended early (status {child.wait()}), perhaps for want of memory.") from None
        finally:
            child.kill()

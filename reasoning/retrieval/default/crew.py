"""Steps run side by side on threads, while the caller's own thread goes on reporting progress."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait

from reasoning.progress import Progress

THREADS = min(os.cpu_count() or 1, 4)
SECONDS_A_REPORT = 1.0


class Crew:
    """NumPy and SciPy let go of the interpreter's lock, so channels that run together finish sooner."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._last: tuple[str, int, int] = ("", 0, 0)

    def report(self, step: str, done: int = 0, total: int = 0) -> None:
        self._last = step, done, total
        self._progress(step, done, total)

    def run[T](self, tasks: Iterable[Callable[[], T]]) -> list[T]:
        """A cancelled run returns at once. Steps that have begun end by themselves, and their results are dropped."""
        threads = ThreadPoolExecutor(THREADS)
        try:
            futures = [threads.submit(task) for task in tasks]
            while wait(futures, SECONDS_A_REPORT).not_done:
                self._progress(*self._last)
            return [future.result() for future in futures]
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

"""What an operation costs, whichever processes do its work."""

import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

SAMPLE_SECONDS = 0.02


@dataclass(frozen=True)
class Operation:
    name: str
    interface: str
    one_page: bool = False  # it shows or changes as much on a small graph as on a large one


@dataclass(frozen=True)
class Cost:
    """`cpu_seconds` and `peak_mb` are of the busiest process. The peak includes what it held beforehand."""

    seconds: float
    cpu_seconds: float
    peak_mb: float


class Watch(threading.Thread):
    """Samples some processes until it is stopped. A process that ends keeps its last sample."""

    def __init__(self, processes: Sequence[psutil.Process]) -> None:
        super().__init__(daemon=True)
        self._stopping = threading.Event()
        self._cpu, self._peak = dict.fromkeys(processes, 0.0), dict.fromkeys(processes, 0)
        self._sample()
        self._cpu_before = dict(self._cpu)

    def run(self) -> None:
        while not self._stopping.wait(SAMPLE_SECONDS):
            self._sample()

    def stop(self, seconds: float) -> Cost:
        self._stopping.set()
        self.join()
        self._sample()
        used = {process: cpu - self._cpu_before[process] for process, cpu in self._cpu.items()}
        busiest = max(used, key=lambda process: used[process])
        return Cost(seconds, used[busiest], self._peak[busiest] / 1e6)

    def _sample(self) -> None:
        for process in self._cpu:
            with suppress(psutil.NoSuchProcess):
                self._cpu[process] = sum(process.cpu_times()[:2])
                self._peak[process] = max(self._peak[process], process.memory_info().rss)


class Meter:
    """Every measurement at one size."""

    def __init__(self) -> None:
        self._samples: dict[Operation, list[Cost]] = defaultdict(list)

    @contextmanager
    def measuring(self, operation: Operation, processes: Sequence[psutil.Process]) -> Iterator[None]:
        watch = Watch(processes)
        watch.start()
        start = time.perf_counter()
        try:
            yield
        finally:
            cost = watch.stop(time.perf_counter() - start)
        self._samples[operation].append(cost)

    def costs(self) -> dict[Operation, Cost]:
        """Medians, but for CPU time, whose clock ticks too coarsely for one quick request."""
        return {
            operation: Cost(
                statistics.median(cost.seconds for cost in costs),
                statistics.mean(cost.cpu_seconds for cost in costs),
                statistics.median(cost.peak_mb for cost in costs),
            )
            for operation, costs in self._samples.items()
        }

"""The installation's processes, and SIGKILL for them. Only processes that were started here are ever chosen."""

import random
import time
from collections import Counter
from contextlib import suppress

import psutil

from alignment_app.models.jobs import Job
from benchmarks.servers import Redis
from benchmarks.site import Site, kill_group, wait_until


class Killer:
    """Embedded, the server has its own workers, and a second command one more. A team's server has none."""

    def __init__(self, site: Site, broker: Redis | None, chance: random.Random) -> None:
        self._site, self._broker, self._random = site, broker, chance
        self._server_arguments = ["--queues", "none"] if broker else []
        self._worker_arguments = ["worker", "--queues", "import,retrieval,voting,voting" if broker else "voting"]
        self.killed: Counter[str] = Counter()
        self._server = site.serve(*self._server_arguments)
        self._supervisor = site.start(*self._worker_arguments)

    def strike(self) -> None:
        """Kill one kind of victim, and start again whatever an init system would."""
        blows = {"worker": self._kill_worker, "web server": self._kill_server, "machine": self._kill_machine}
        kinds = ["worker"] * 6 + ["web server"] * 2 + ["machine"]
        if self._broker:
            blows["broker"] = self._kill_broker
            kinds += ["broker"] * 2
        untried = [kind for kind in blows if not self.killed[kind]]
        kind = self._random.choice(untried or kinds)
        blows[kind]()
        self.killed[kind] += 1

    def stop(self) -> None:
        kill_group(self._server)
        kill_group(self._supervisor)

    def _kill_worker(self) -> None:
        """One that holds a job, if any does."""
        workers = wait_until(self._workers, "a worker")
        busy = set(Job.objects.filter(state=Job.State.RUNNING).values_list("worker__pid", flat=True))
        with suppress(psutil.NoSuchProcess):
            self._random.choice([worker for worker in workers if worker.pid in busy] or workers).kill()

    def _workers(self) -> list[psutil.Process]:
        return [child for parent in (self._server, self._supervisor) for child in psutil.Process(parent.pid).children()]

    def _kill_server(self) -> None:
        self._server.kill()
        self._server.wait()
        self._server = self._site.serve(*self._server_arguments)

    def _kill_machine(self) -> None:
        """Workers and their supervisor at once, so that nobody is left to hand their jobs back."""
        kill_group(self._supervisor)
        self._supervisor = self._site.start(*self._worker_arguments)

    def _kill_broker(self) -> None:
        if self._broker:
            self._broker.stop()
            time.sleep(self._random.uniform(0, 3))
            self._broker.start()

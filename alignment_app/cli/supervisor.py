"""Keeps one worker process running for each queue."""

import logging
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from django.db import Error, connection

from alignment_app.jobs.lifecycle import release
from alignment_app.models.jobs import Worker

# A worker that dies sooner than this is started again more and more slowly.
STEADY_SECONDS = 10

logger = logging.getLogger(__name__)


class Keeper(threading.Thread):
    """Starts a worker, hands its job back when it dies, and starts another."""

    def __init__(self, queue: str) -> None:
        super().__init__(daemon=True)
        self._queue = queue
        self._stopping = threading.Event()

    def run(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            started = time.monotonic()
            self._keep_one()
            pause = 0.0 if time.monotonic() - started > STEADY_SECONDS else min(pause + 0.5, 5)

    def stop(self) -> None:
        self._stopping.set()

    def _keep_one(self) -> None:
        command = [sys.executable, "-P", "-m", "alignment_app.cli.worker_process", self._queue]
        # The worker ends when its input does, so it cannot outlive this process even if we are killed.
        with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
            while process.poll() is None and not self._stopping.wait(0.2):
                pass
            process.kill()
        cause = "" if self._stopping.is_set() else cause_of_death(process.returncode)
        if cause:
            logger.warning("%s Starting another for the %s queue.", cause, self._queue)
        hand_back(process.pid, cause)


def cause_of_death(status: int) -> str:
    if status in (-signal.SIGTERM, -signal.SIGINT):
        return ""
    if status == -signal.SIGKILL:
        return "The worker was killed (SIGKILL), which usually means that the machine ran out of memory."
    if status < 0:
        return f"The worker crashed ({signal.strsignal(-status)})."
    return f"The worker exited with status {status}; its log has the cause."


def hand_back(pid: int, cause: str = "") -> None:
    """Free the job of a worker on this machine. Without a database that must wait until its lease runs out."""
    with suppress(Error):
        release(Worker.objects.filter(host=socket.gethostname(), pid=pid), cause)
    connection.close()


@contextmanager
def workers(queues: Sequence[str]) -> Iterator[None]:
    """Run workers for the length of the block, which Ctrl-C or SIGTERM ends quietly."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    keepers = [Keeper(queue) for queue in queues]
    for keeper in keepers:
        keeper.start()
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        for keeper in keepers:
            keeper.stop()
        for keeper in keepers:
            keeper.join(timeout=10)

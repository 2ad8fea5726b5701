"""One size's files and running site, and the four ways in."""

import multiprocessing
import os
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import requests

from alignment_app.folders import DATABASE_FILE
from benchmarks.interfaces.meter import SAMPLE_SECONDS, Meter, Operation
from benchmarks.review_pace import CSRF
from benchmarks.site import Site, session_cookie

PAGES, REST, COMMAND, PYTHON = "pages", "REST", "command line", "Python"
YARDSTICK = "yardstick"  # not an operation of the product
REPEATS = 7
SPAWN = multiprocessing.get_context("spawn")


class Client:
    def __init__(self, base: str, headers: dict[str, str]) -> None:
        self.base, self._session = base, requests.Session()
        self._session.trust_env = False
        self._session.headers.update(headers)

    def get(self, path: str) -> requests.Response:
        return self.send("GET", path)

    def post(self, path: str, **body: Any) -> requests.Response:
        return self.send("POST", path, **body)

    def submit(self, path: str, **body: Any) -> str:
        """Post a form, which must be accepted. Gives the address that it leads to."""
        response = self.post(path, **body)
        if not response.is_redirect:
            raise RuntimeError(f"the form at {path} was refused")
        return response.headers["Location"].lstrip("/")

    def send(self, method: str, path: str, **body: Any) -> requests.Response:
        response = self._session.request(method, f"{self.base}/{path}", allow_redirects=False, **body)
        if not response.ok or (method == "GET" and response.is_redirect):
            raise RuntimeError(f"{method} {path} answered {response.status_code}: {response.text[:300]}")
        return response


def api_token() -> str:
    """Run inside the site."""
    from alignment_app.services.tokens import create_token
    from benchmarks.prepared import user_called

    return create_token(user_called("admin"), "benchmark")


class Trial:
    def __init__(self, site: Site, files: Path, thorough: bool) -> None:
        self.site, self.files, self.thorough, self.meter = site, files, thorough, Meter()
        self._server = psutil.Process(site.serve().pid)
        name, session = site.call(session_cookie, "admin", True)
        self.pages = Client(site.url, {"Cookie": f"{name}={session}; csrftoken={CSRF}", "X-CSRFToken": CSRF})
        self.rest = Client(f"{site.url}/api/v1", {"Authorization": f"Bearer {site.call(api_token)}"})
        self._wait(lambda: len(self._select("queue FROM alignment_app_worker")) >= 3)
        self._processes = [self._server, *self._server.children()]

    def timing(self, name: str, interface: str) -> AbstractContextManager[None]:
        """For work of the server or its workers that follows the size of the graphs."""
        return self.meter.measuring(Operation(name, interface), self._processes)

    def timing_page(self, name: str, interface: str) -> AbstractContextManager[None]:
        return self.meter.measuring(Operation(name, interface, one_page=True), [self._server])

    def show(self, name: str, page: str = "", rest: str = "") -> None:
        """Time the same thing as a page and through the API."""
        for interface, client, path in (PAGES, self.pages, page), (REST, self.rest, rest):
            for _ in range(REPEATS if path else 0):
                with self.timing_page(name, interface):
                    client.get(path)

    def command(self, name: str, command: Sequence[str | Path], interface: str = COMMAND) -> None:
        """Time a whole process, with an empty cache."""
        with TemporaryDirectory() as cache, self.site.log.open("ab") as log:
            environment = self.site.environment | {"KGALIGN_CACHE": cache}
            process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=log)
            with self.meter.measuring(Operation(name, interface), [psutil.Process(process.pid)]):
                if process.wait():
                    raise RuntimeError(f"{name} failed: {self.site.log.read_text()[-500:]}")

    def call(self, name: str, function: Callable[..., None], *arguments: Any, interface: str = PYTHON) -> None:
        """Time a function in a new process that has done its imports."""
        with ProcessPoolExecutor(1, SPAWN, import_module, (function.__module__,)) as pool:
            process = psutil.Process(pool.submit(os.getpid).result())
            with self.meter.measuring(Operation(name, interface), [process]):
                pool.submit(function, *arguments).result()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with TemporaryDirectory(dir=self.files) as folder:
            yield Path(folder)

    def finish_jobs(self, unless: Callable[[str, str], bool] = lambda kind, step: False) -> None:
        """Wait until the workers are idle, or one has reached a step. A job that failed ends the benchmark."""
        active = "kind, step FROM alignment_app_job WHERE state IN ('queued', 'running')"
        self._wait(lambda: not (jobs := self._select(active)) or any(unless(*job) for job in jobs))
        if failed := self._select("title, error FROM alignment_app_job WHERE state = 'failed'"):
            raise RuntimeError(": ".join(failed[0]))

    def _select(self, query: str) -> list[Any]:
        """Not through the site, whose time is being measured."""
        with closing(sqlite3.connect(self.site.data / DATABASE_FILE, timeout=60)) as database:
            return database.execute(f"SELECT {query}").fetchall()

    def _wait(self, condition: Callable[[], bool]) -> None:
        while not condition():
            if self._server.status() == psutil.STATUS_ZOMBIE:
                raise RuntimeError(f"kgalign serve ended: {self.site.log.read_text()[-500:]}")
            time.sleep(2 * SAMPLE_SECONDS)

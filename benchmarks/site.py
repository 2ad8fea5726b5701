"""A real installation on a scratch folder, for benchmarks and tests to drive from outside."""

import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

KGALIGN = [sys.executable, "-m", "alignment_app.cli"]
# A scratch installation must never reach the database, broker or storage of a real one.
OUTSIDE = ("DATABASE_URL", "DJANGO_SETTINGS_MODULE", "KGALIGN_")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_until[T](condition: Callable[[], T], what: str, seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds:.0f} s for {what}")
        time.sleep(0.1)
    return found


class Site:
    """`kgalign serve` on `folder`/data, with its output in `folder`/log. Leaving the `with` block ends all of it."""

    def __init__(self, folder: Path, **environment: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.data, self.log = folder / "data", folder / "log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(OUTSIDE)}
        own = {"KGALIGN_DATA": str(self.data), "KGALIGN_CACHE": str(folder / "cache")}
        self.environment = inherited | own | environment
        self._processes: list[subprocess.Popen[bytes]] = []
        self._inside = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _enter, (self.environment,))

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        """A command in the background, in a process group of its own."""
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                [*KGALIGN, *arguments], env=self.environment, stdout=log, stderr=log, process_group=0
            )
        self._processes.append(process)
        return process

    def serve(self, *arguments: str) -> subprocess.Popen[bytes]:
        """Start the server and wait until it answers."""
        process = self.start("serve", "--port", str(self.port), *arguments)
        wait_until(lambda: process.poll() is not None or self.healthy(), "the server")
        if process.poll() is not None:
            raise RuntimeError(f"kgalign serve ended:\n{self.log.read_text()}")
        return process

    def healthy(self) -> bool:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), direct.open(f"{self.url}/healthz", timeout=120):
            return True
        return False

    def command(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*KGALIGN, *arguments], env=self.environment, capture_output=True, text=True, timeout=300)

    def call[T](self, function: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
        """Call a module-level function in a process whose Django is on this site's database and storage."""
        return self._inside.submit(function, *arguments, **keywords).result()

    def enter(self) -> None:
        """Start this process's own Django on the site. That can be done once in a process."""
        _enter(self.environment)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._inside.shutdown()
        for process in self._processes:
            kill_group(process)


def kill_group(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _enter(environment: Mapping[str, str]) -> None:
    import django

    os.environ.clear()
    os.environ.update(environment, DJANGO_SETTINGS_MODULE="alignment_app.settings")
    django.setup()


def session_cookie(name: str, site_admin: bool = False) -> tuple[str, str]:
    """For `Site.call`: the name and value of a cookie that signs this user in. A missing user is made."""
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.test import Client

    user, _ = User.objects.get_or_create(username=name, defaults={"is_staff": site_admin, "password": "!"})
    client = Client()
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return settings.SESSION_COOKIE_NAME, client.cookies[settings.SESSION_COOKIE_NAME].value

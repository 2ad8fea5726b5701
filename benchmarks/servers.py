"""PostgreSQL and Redis as plain processes on loopback, with their files in a scratch folder.

`python -m benchmarks.servers COMMAND...` runs a command with DATABASE_URL and KGALIGN_BROKER_URL set to them.
"""

import os
import secrets
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psycopg
import redis

from benchmarks.site import free_port, wait_until


def postgresql_programs() -> Path | None:
    """Debian keeps the server's programs off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


class PostgreSQL:
    def __init__(self, folder: Path) -> None:
        programs = postgresql_programs()
        if programs is None:
            raise SystemExit("PostgreSQL is not installed")
        self._programs, self._folder = programs, folder
        self._port, self._password = free_port(), secrets.token_hex(16)
        (folder / "password").write_text(self._password)
        # PostgreSQL refuses to run as root.
        self._as: dict[str, Any] = {"cwd": folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            self._as["user"] = "nobody"
        options = ["-U", "kgalign", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--locale=C.UTF-8", "-N"]
        subprocess.run([programs / "initdb", "-D", "data", *options], check=True, **self._as)

    def start(self) -> None:
        address = ["-h", "127.0.0.1", "-p", str(self._port), "-k", ""]
        with (self._folder / "log").open("ab") as log:
            command: list[str | Path] = [self._programs / "postgres", "-D", "data", *address]
            self._process = subprocess.Popen(command, stderr=log, **self._as)
        wait_until(self._answers, "PostgreSQL", 60)

    def stop(self) -> None:
        """Without a clean shutdown, so that the next start is a recovery from a crash."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://kgalign:{self._password}@127.0.0.1:{self._port}/{database}"

    def new_database(self) -> str:
        name = f"kgalign_{secrets.token_hex(4)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _answers(self) -> bool:
        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True
        return False


class Redis:
    """It saves nothing, so every restart loses all its messages."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._port, self._password = folder, free_port(), secrets.token_hex(16)
        self.url = f"redis://:{self._password}@127.0.0.1:{self._port}/0"

    def start(self) -> None:
        options = ["--bind", "127.0.0.1", "--port", str(self._port), "--requirepass", self._password, "--save", ""]
        self._process = subprocess.Popen(["redis-server", *options], cwd=self._folder, stdout=subprocess.DEVNULL)
        wait_until(self._answers, "Redis", 60)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def _answers(self) -> bool:
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return bool(client.ping())
        return False


@contextmanager
def team_servers() -> Iterator[tuple[PostgreSQL, Redis]]:
    with TemporaryDirectory(prefix="kgalign-servers-") as folder:
        database, broker = PostgreSQL(Path(folder)), Redis(Path(folder))
        database.start()
        try:
            broker.start()
            try:
                yield database, broker
            finally:
                broker.stop()
        finally:
            database.stop()


def main() -> int:
    with team_servers() as (database, broker):
        environment = os.environ | {"DATABASE_URL": database.new_database(), "KGALIGN_BROKER_URL": broker.url}
        return subprocess.run(sys.argv[1:], env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())

"""The commands, as real processes on the embedded set-up."""

import os
import re
import signal
import sqlite3
import stat
from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest

from benchmarks.site import Site, wait_until


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


def sql(site, statement):
    with closing(sqlite3.connect(site.data / "db.sqlite3", timeout=30)) as database, database:
        return database.execute(statement).fetchall()


def reply(site, path, method="GET", **headers):
    with closing(HTTPConnection("127.0.0.1", site.port, timeout=30)) as connection:
        connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        return connection.getresponse()


def workers(site):
    return {pid for (pid,) in sql(site, "SELECT pid FROM alignment_app_worker")}


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def add_job_without_telling_the_broker():
    from alignment_app.models.jobs import Job

    Job.objects.create(kind="unheard of", queue="import", title="Unannounced")


def test_the_life_of_an_installation(site):
    site.data.mkdir(mode=0o755)
    server = site.serve("--queues", "import")
    (first,) = wait_until(lambda: workers(site), "a worker")
    assert f"Data folder: {site.data}" in site.log.read_text()
    assert reply(site, re.search(r"/password/\S+", site.log.read_text())[0]).status == 302
    assert {stat.S_IMODE(path.stat().st_mode) for path in site.data.iterdir()} == {0o600}
    assert reply(site, "/healthz", Host="elsewhere.example").status == 400
    assert reply(site, "/sign-in/", "POST", Content_Length=str(10**10)).status == 413

    rival = site.command("serve", "--port", str(site.port))
    assert (rival.returncode, rival.stderr.count("\n")) == (1, 1)
    assert "Address already in use" in rival.stderr
    assert site.command("user", "add", "ada").stdout.startswith(f"{site.url}/password/")

    os.kill(first, signal.SIGKILL)
    (second,) = wait_until(lambda: workers(site) - {first}, "another worker")
    site.call(add_job_without_telling_the_broker)
    wait_until(lambda: sql(site, "SELECT 1 FROM alignment_app_job WHERE attempts = 1"), "the job to be taken")

    os.killpg(server.pid, signal.SIGINT)
    assert server.wait(30) == 0
    assert gone(second)
    assert workers(site) == set()
    assert "Traceback" not in site.log.read_text()


def test_behind_a_proxy_an_upgrade_and_a_kill(tmp_path):
    with Site(tmp_path, KGALIGN_URL="https://links.example") as site:
        site.command("user", "add", "ada")
        sql(site, "DELETE FROM django_migrations WHERE app = 'sessions'")
        sql(site, "DROP TABLE django_session")
        server = site.serve("--queues", "import")

        (copy,) = (site.data / "backups").iterdir()
        with closing(sqlite3.connect(copy)) as before:
            assert before.execute("SELECT username FROM auth_user").fetchall() == [("ada",)]
            assert not before.execute("SELECT 1 FROM sqlite_master WHERE name = 'django_session'").fetchall()
        assert sql(site, "SELECT * FROM django_session") == []

        assert reply(site, "/sign-in/", Host="links.example").headers["Location"] == "https://links.example/sign-in/"
        page = reply(site, "/sign-in/", Host="links.example", X_Forwarded_Proto="https")
        assert (page.status, "Secure" in page.headers["Set-Cookie"]) == (200, True)
        assert page.headers["Strict-Transport-Security"]
        assert site.call(deployment_warnings) == []

        (worker,) = wait_until(lambda: workers(site), "a worker")
        server.kill()
        wait_until(lambda: gone(worker), "the worker to end with its server")

        sql(site, "INSERT INTO django_migrations VALUES (NULL, 'alignment_app', '9999_later', '2100-01-01')")
        assert "written by a newer version" in site.command("serve", "--port", "0").stderr


def deployment_warnings():
    from django.core.checks import run_checks

    return [str(message) for message in run_checks(include_deployment_checks=True)]

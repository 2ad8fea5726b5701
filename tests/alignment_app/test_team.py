"""A team's installation, as real processes on PostgreSQL and Redis servers of its own."""

import os
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError
from zipfile import ZipFile

import pytest
import yaml

from alignment_app.outages import LOST_DATABASE
from benchmarks.servers import team_servers
from benchmarks.site import Site, wait_until
from tests.alignment_app.stored import contents, exports_then_and_now
from tests.alignment_app.test_backup import RELEASES, columns_of, unpacked, upgrade

pytestmark = pytest.mark.skipif(not os.environ.get("DATABASE_URL"), reason="run by .ci/team")

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "compose.yaml").read_text())["services"]


@pytest.fixture(scope="module")
def servers():
    with team_servers() as started:
        yield started


@pytest.fixture
def site(servers, tmp_path):
    database, broker = servers
    with Site(tmp_path / "team", DATABASE_URL=database.new_database(), KGALIGN_BROKER_URL=broker.url) as site:
        yield site


def test_the_way_from_sqlite_to_postgresql_and_back(site, tmp_path):
    there, back = tmp_path / "there.zip", tmp_path / "back.zip"
    with unpacked(RELEASES[-1], tmp_path / "old") as old, Site(tmp_path / "new") as new:
        old.call(upgrade)
        old.command("backup", there)
        assert site.command("restore", there).returncode == 0
        site.command("backup", back)
        assert new.command("restore", back).returncode == 0
        assert old.call(contents) == site.call(contents) == new.call(contents)
        for moved in site, new:
            then, again = moved.call(exports_then_and_now)
            assert then == again


def back_up_while_users_are_added(path):
    from alignment_app.services import accounts, backups, schema

    def add_one(step, done=0, total=0):
        if step == "Copying tables" and done:
            elsewhere.submit(accounts.add_user, f"late{done}").result()

    schema.migrate()
    accounts.add_user("early")
    with ThreadPoolExecutor(1) as elsewhere:
        backups.back_up(path, add_one)


def test_a_backup_of_postgresql_is_of_one_moment(site, tmp_path):
    site.call(back_up_while_users_are_added, tmp_path / "backup.zip")
    with ZipFile(tmp_path / "backup.zip") as archive:
        assert columns_of(archive.extract("db.sqlite3", tmp_path))["auth_user", "username"] == [("early",)]


def upload():
    from django.core.files.base import ContentFile

    from alignment_app.services.accounts import first_admin
    from alignment_app.services.graphs import add_graph
    from benchmarks.faults.workload import invented_graph

    add_graph(first_admin(), ContentFile(invented_graph(10_000, "source", 0), "source.nt"))


def jobs(state):
    from django.db import connection

    from alignment_app.models.jobs import Job

    connection.close()
    return Job.objects.filter(state=state).count()


def test_the_compose_files_commands_outlast_their_broker_and_database(site, servers):
    database, broker = servers
    site.start(*SERVICES["worker"]["command"])
    # The last --host counts, and keeps the test on loopback.
    site.serve(*SERVICES["web"]["command"][1:], "--host", "127.0.0.1")
    site.call(upload)
    wait_until(lambda: site.call(jobs, "queued") == 0, "the first import to begin")

    broker.stop()  # so the worker cannot acknowledge its message
    wait_until(lambda: site.call(jobs, "done") == 1, "the first import")
    site.call(upload)
    database.stop()
    try:
        with pytest.raises(HTTPError) as failure:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{site.url}/healthz")
        assert (failure.value.code, failure.value.read().decode()) == (503, LOST_DATABASE)
        refusal = site.command("user", "add", "ada")
        assert (refusal.returncode, refusal.stderr.count("\n")) == (1, 1)
    finally:
        database.start()
        broker.start()
    wait_until(lambda: site.healthy() and site.call(jobs, "done") == 2, "the second import")
    assert "no longer hears" not in site.log.read_text()

"""Backups, and the data folders of earlier releases, which are kept as backups."""

import sqlite3
import stat
from contextlib import closing
from zipfile import ZipFile

import pytest

from benchmarks.site import Site
from tests.alignment_app.stored import FOLDER, VOTER_KEY, contents, exports_then_and_now

RELEASES = sorted(FOLDER.glob("*.zip"))
# Django keeps these up to date itself.
BOOKKEEPING = ("django_migrations", "django_content_type", "auth_permission", "sqlite_")


def unpacked(release, folder):
    site = Site(folder)
    with ZipFile(release) as archive:
        archive.extractall(site.data)
    return site


def columns_of(path):
    """Each column's values, so that a later version may add columns and tables."""
    with closing(sqlite3.connect(path)) as database:
        named = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        return {
            (table, column): database.execute(f'SELECT "{column}" FROM "{table}" ORDER BY rowid').fetchall()
            for table, column in database.execute(named).fetchall()
            if not table.startswith(BOOKKEEPING)
        }


def upgrade():
    from alignment_app.services import schema

    schema.upgrade()


def open_everything():
    from alignment_app.models.graphs import GraphVersion
    from alignment_app.models.runs import Run
    from alignment_app.models.votes import Vote, Voter
    from alignment_app.queries.graphs import load_graph
    from alignment_app.queries.runs import load_problem, load_retrieval
    from alignment_app.services.voters import _key_of

    run = Run.objects.get()
    assert all(len(load_graph(version)) == version.entity_count for version in GraphVersion.objects.all())
    assert len(load_problem(run).source) == run.source.entity_count
    assert len(load_retrieval(run).candidates) == run.candidates.filter(practice=False).count() > 0
    assert Vote.objects.earliest("pk").shown
    assert _key_of(Voter.objects.get()) == VOTER_KEY


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_the_data_of_every_release_opens_whole(release, tmp_path):
    with unpacked(release, tmp_path) as site:
        written = columns_of(site.data / "db.sqlite3")
        site.call(upgrade)
        now = columns_of(site.data / "db.sqlite3")
        assert [column for column, values in written.items() if now.get(column) != values] == []
        site.call(open_everything)
        then, again = site.call(exports_then_and_now)
    assert then == again
    assert len(then[0].splitlines()) > 15


def hold_an_unfinished_write():
    from django.db import connection

    from alignment_app.models.graphs import KnowledgeGraph

    KnowledgeGraph.objects.create(name="Committed, but only in the write-ahead log")
    state = contents()
    connection.cursor().execute("BEGIN IMMEDIATE")
    KnowledgeGraph.objects.create(name="Never committed")
    return state


def test_a_backup_taken_during_a_write_restores_to_the_same_data_and_exports(tmp_path):
    backup = tmp_path / "backup.zip"
    with unpacked(RELEASES[-1], tmp_path / "old") as old, Site(tmp_path / "new") as new:
        old.call(upgrade)
        before = old.call(hold_an_unfinished_write)
        assert old.command("backup", backup).returncode == 0
        assert stat.S_IMODE(backup.stat().st_mode) == 0o600
        assert "never overwrites" in old.command("backup", backup).stderr
        assert "no kgalign database" in new.command("backup", tmp_path / "nothing.zip").stderr

        assert new.command("restore", backup).returncode == 0
        assert new.call(contents) == before
        then, again = new.call(exports_then_and_now)
        assert then == again
        assert "never overwrites" in new.call(refusal_of, backup)


def refusal_of(path):
    from alignment_app.services.backups import restore
    from reasoning.errors import KgalignError

    with pytest.raises(KgalignError) as refusal:
        restore(path)
    return str(refusal.value)


def test_a_damaged_or_foreign_file_restores_nothing(tmp_path):
    whole, path = RELEASES[-1].read_bytes(), tmp_path / "backup.zip"
    with Site(tmp_path) as site:
        for content in b"", whole[:-500], whole[:5000] + bytes(20) + whole[5020:]:
            path.write_bytes(content)
            assert "damaged" in site.call(refusal_of, path)
        path.write_bytes(whole)
        with ZipFile(path, "a") as archive:
            archive.writestr("files/../outside", "")
        assert "not a kgalign backup" in site.call(refusal_of, path)
        assert not (site.data / "files").exists()

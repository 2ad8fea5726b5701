"""Bringing the database's tables up to this version."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from reasoning.errors import KgalignError


def pending_migrations(alias: str = DEFAULT_DB_ALIAS) -> bool:
    """Whether the database is behind this version. One that is ahead is refused, since we might damage it."""
    executor = MigrationExecutor(connections[alias])
    if set(executor.loader.applied_migrations) - set(executor.loader.disk_migrations):
        raise KgalignError("This data was written by a newer version of kgalign. Upgrade kgalign to open it.")
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def is_set_up() -> bool:
    return bool(MigrationRecorder(connection).applied_migrations())


def migrate(alias: str = DEFAULT_DB_ALIAS) -> None:
    if pending_migrations(alias):
        call_command("migrate", database=alias, interactive=False, skip_checks=True, verbosity=0)


def upgrade() -> Path | None:
    """Migrate. An embedded database that holds anything is copied first, and the copy's path returned."""
    copy = None
    if pending_migrations() and is_set_up() and connection.vendor == "sqlite":
        copy = settings.DATA_DIR / "backups" / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
        copy.parent.mkdir(exist_ok=True)
        copy_embedded(copy)
    migrate()
    return copy


def ensure_current() -> None:
    """Set up an empty database, but leave an upgrade to `serve`: an older version may be running on it."""
    if not is_set_up():
        migrate()
    elif pending_migrations():
        raise KgalignError("This data is from an older version of kgalign. Start `kgalign serve` once to upgrade it.")


def copy_embedded(path: Path) -> None:
    """A copy of the SQLite database as of one moment, taken without stopping its writers."""
    connection.ensure_connection()
    draft = path.with_suffix(".part")
    try:
        with closing(sqlite3.connect(draft)) as copy:
            connection.connection.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
        draft.replace(path)
    except sqlite3.Error as error:
        raise KgalignError(f"{path}: the database could not be copied: {error}") from error
    finally:
        draft.unlink(missing_ok=True)

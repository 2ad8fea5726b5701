"""Copying the whole database, to or from an SQLite file, whichever database the installation uses."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction

from alignment_app.models.bulk import insert_rows
from alignment_app.services import schema
from reasoning.progress import Progress

COPY = "copy"
CHUNK = 5000
# Values of these pass from one database to the other as they are.
PLAIN = (models.IntegerField, models.FloatField, models.TextField, models.CharField, models.ForeignKey)


@contextmanager
def opened(path: Path) -> Iterator[str]:
    """The alias of a connection to this SQLite file."""
    described = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}
    connections.settings[COPY] = connections.configure_settings(described)["default"]
    try:
        yield COPY
    finally:
        connections[COPY].close()
        del connections[COPY]
        del connections.settings[COPY]


def copy_out(path: Path, progress: Progress) -> None:
    """Write the database, as of one moment, to a new file. Nobody has to stop working meanwhile."""
    if connection.vendor == "sqlite":
        schema.copy_embedded(path)
        return
    schema.ensure_current()
    with opened(path) as alias:
        schema.migrate(alias)
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            _copy_rows(DEFAULT_DB_ALIAS, alias, progress)


def copy_in(alias: str, progress: Progress) -> None:
    """Replace the database with an opened copy of this version, wholly or not at all."""
    if connection.vendor == "sqlite":
        connections[alias].ensure_connection()
        connection.ensure_connection()
        with connection.wrap_database_errors:
            connections[alias].connection.backup(connection.connection)
    else:
        schema.migrate()
        _copy_rows(alias, DEFAULT_DB_ALIAS, progress)


def _copy_rows(source: str, destination: str, progress: Progress) -> None:
    """Foreign keys are checked at the commit, so the tables may come in any order."""
    tables = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    operations = connections[destination].ops
    with transaction.atomic(destination), connections[destination].cursor() as cursor:
        operations.execute_sql_flush(operations.sql_flush(no_style(), [model._meta.db_table for model in tables]))
        for done, model in enumerate(tables):
            progress("Copying tables", done, len(tables))
            columns = [str(field.column) for field in model._meta.concrete_fields]
            rows = _rows(model, source, destination)
            while chunk := list(islice(rows, CHUNK)):
                insert_rows(model, columns, chunk, using=destination)
        for statement in operations.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _rows(model: type[models.Model], source: str, destination: str) -> Iterator[list[Any]]:
    fields, database = model._meta.concrete_fields, connections[destination]
    adapted = [(place, field) for place, field in enumerate(fields) if not isinstance(field, PLAIN)]
    stored = model._base_manager.using(source).order_by("pk").values_list(*(field.attname for field in fields))
    for row in map(list, stored.iterator(CHUNK)):
        for place, field in adapted:
            row[place] = field.get_db_prep_save(row[place], database)
        yield row

"""Writing many rows without building a model instance for each, which costs ten times the insert."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction

ROWS_A_DELETE = 10_000


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]], using: str = DEFAULT_DB_ALIAS) -> None:
    """Insert rows of plain values; JSON goes in as text. Defaults are not applied, so name every required column."""
    connection = connections[using]
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(columns))})", list(rows))


def delete_rows(
    rows: models.QuerySet[Any], batch: Callable[[], AbstractContextManager[object]] = transaction.atomic
) -> None:
    """Delete in short transactions, so that curators' writes get their turn."""
    while rows.exists():
        with batch():
            rows.model._default_manager.filter(pk__in=rows.values("pk")[:ROWS_A_DELETE]).delete()

"""Many rows at once. A model instance for each would cost ten times the insert."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction

ROWS_A_DELETE = 50_000  # each batch rewrites much of an index, so smaller ones cost more the larger the table
VALUES_A_STATEMENT = 999  # which any SQLite takes


def chunks[Item](items: Iterable[Item], size: int = 900) -> Iterator[list[Item]]:
    """Pieces small enough for one `IN (...)`."""
    listed = list(items)
    return (listed[start : start + size] for start in range(0, len(listed), size))


def insert_rows(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]], using: str = DEFAULT_DB_ALIAS
) -> None:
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
            values, places = list(chain.from_iterable(rows)), f"({', '.join(['%s'] * len(columns))})"
            for count in _rows_a_statement(model, columns), 1:
                size = count * len(columns)
                whole = [values[end - size : end] for end in range(size, len(values) + 1, size)]
                cursor.executemany(f"INSERT OR FAIL INTO {table} VALUES {', '.join([places] * count)}", whole)
                del values[: size * len(whole)]


def _rows_a_statement(model: type[models.Model], columns: Sequence[str]) -> int:
    """Many are twice as fast, unless SQLite keeps a journal of each statement: without OR FAIL, or to check JSON."""
    checks_json = any(isinstance(field, models.JSONField) for field in model._meta.concrete_fields)
    return 1 if checks_json else VALUES_A_STATEMENT // len(columns)


def update_rows(model: type[models.Model], columns: Sequence[str], keys: int, rows: Sequence[Sequence[Any]]) -> None:
    """Write rows that their first `keys` columns find. `bulk_update` takes a millisecond a row to build its SQL."""
    if not rows:
        return
    connection = connections[DEFAULT_DB_ALIAS]
    quote = connection.ops.quote_name
    equal = [f"{quote(column)} = %s" for column in columns]
    # Without OR FAIL, SQLite copies every page that a statement touches to a journal, once for each row.
    verb = "UPDATE OR FAIL" if connection.vendor == "sqlite" else "UPDATE"
    with connection.cursor() as cursor:
        cursor.executemany(
            f"{verb} {quote(model._meta.db_table)} SET {', '.join(equal[keys:])} WHERE {' AND '.join(equal[:keys])}",
            [(*row[keys:], *row[:keys]) for row in rows],
        )


def delete_rows(
    rows: models.QuerySet[Any], batch: Callable[[], AbstractContextManager[object]] = transaction.atomic
) -> None:
    """Delete in short transactions, so that curators' writes get their turn."""
    while rows.exists():
        with batch():
            rows.model._default_manager.filter(pk__in=rows.values("pk")[:ROWS_A_DELETE]).delete()

"""Fair turns at SQLite's write lock.

SQLite's waiters sleep and try again, so a job that writes batch after batch would win the lock every time and keep a
curator waiting until it ends. Here a writer holds a file lock while it waits; the job's next batch queues behind it.
"""

import fcntl
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")


def install(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if connection.vendor == "sqlite" and _take_turns not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _take_turns)


def _take_turns(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    database = context["connection"]
    if database.connection.in_transaction or not sql.startswith(WRITES) or database.is_in_memory_db():
        return execute(sql, params, many, context)
    with Path(f"{database.settings_dict['NAME']}-turn").open("a") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        return execute(sql, params, many, context)

"""Failures of the machine rather than of the program, in words for a user."""

import errno

from django.db import DatabaseError, InterfaceError, OperationalError

FULL_DISK = "The disk is full. Free some space and try again; nothing that was saved before is lost."
LOST_DATABASE = "The database cannot be reached, or is too busy. Try again shortly."


def outage(error: BaseException | None) -> str | None:
    """What is wrong with the machine, if that is the cause of this error or of one that led to it."""
    found = None
    while error is not None:
        if _full_disk(error):
            return FULL_DISK
        if isinstance(error, OperationalError | InterfaceError) and not _faulty_sql(error):
            found = LOST_DATABASE
        error = error.__cause__ or error.__context__
    return found


def _full_disk(error: BaseException) -> bool:
    return (
        (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT))
        or getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        or getattr(error, "sqlstate", "") == "53100"
    )


def _faulty_sql(error: DatabaseError | InterfaceError) -> bool:
    """Both drivers also call it operational when a statement is wrong or passes a limit."""
    cause = error.__cause__
    return getattr(cause, "sqlite_errorname", "") == "SQLITE_ERROR" or str(getattr(cause, "sqlstate", ""))[:2] == "54"

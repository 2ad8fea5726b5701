"""Comparing streams of links of any length. The pairs are kept on disk, in a temporary SQLite database."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from reasoning.links import Link, Status


def _scratch() -> closing[sqlite3.Connection]:
    connection = sqlite3.connect("")
    connection.execute("PRAGMA cache_size=-16000")  # in kB; past it, pairs in no order cost a write each
    return closing(connection)


def distinct(links: Iterable[Link]) -> Iterator[Link]:
    """The first link of each pair."""
    with _scratch() as seen:
        seen.execute("CREATE TABLE pairs (source, target, PRIMARY KEY (source, target)) WITHOUT ROWID")
        for link in links:
            if seen.execute("INSERT OR IGNORE INTO pairs VALUES (?, ?)", (link.source_id, link.target_id)).rowcount:
                yield link


def compared(before: Iterable[Link], after: Iterable[Link]) -> Iterator[tuple[Link, Status | None]]:
    """Each link of `after` and then each retracted one, with the status that it had before, if any."""
    with _scratch() as held:
        held.execute("CREATE TABLE links (source, target, status, source_name, target_name, UNIQUE (source, target))")
        rows = ((old.source_id, old.target_id, old.status.value, old.source_name, old.target_name) for old in before)
        held.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?, ?)", rows)
        for link in after:
            pair = link.source_id, link.target_id
            found = held.execute("SELECT rowid, status FROM links WHERE source = ? AND target = ?", pair).fetchone()
            if found:
                held.execute("DELETE FROM links WHERE rowid = ?", found[:1])
            yield link, Status(found[1]) if found else None
        for source_id, target_id, status, *names in held.execute("SELECT * FROM links ORDER BY rowid"):
            yield Link(source_id, target_id, Status.RETRACTED, None, *names), Status(status)

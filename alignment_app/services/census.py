"""Keeping a run's census in step with its cases. Whatever writes a case calls this in the same transaction."""

from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from django.db import connection

from alignment_app.models.cases import Census
from alignment_app.models.runs import Run

COUNTED = (*Census.TRAITS, "probability", "expected_errors")
GROUP = ", ".join(("run_id", *Census.TRAITS, "tenth"))
# The ORM's upsert can only replace a value, not add to it.
ADD = f"""
    INSERT INTO {Census._meta.db_table} AS kept ({GROUP}, cases, expected_errors)
    VALUES ({"%s, " * len(Census.TRAITS)}%s, %s, %s, %s) ON CONFLICT ({GROUP})
    DO UPDATE SET cases = kept.cases + excluded.cases, expected_errors = kept.expected_errors + excluded.expected_errors
"""


def adjust(run: Run, now: Iterable[Any], before: Iterable[Any] = ()) -> None:
    """Count these cases as they are now, in place of what they were. A case is anything with the `COUNTED` fields."""
    changes = [
        (run.pk, *group, sign * len(errors), sign * sum(errors))
        for sign, cases in ((1, now), (-1, before))
        for group, errors in _errors_by_group(cases).items()
    ]
    with connection.cursor() as cursor:
        cursor.executemany(ADD, changes)


def _errors_by_group(cases: Iterable[Any]) -> dict[tuple[Any, ...], list[float]]:
    groups, traits = defaultdict(list), attrgetter(*Census.TRAITS)
    for case in cases:
        groups[*traits(case), min(int(case.probability * Census.BINS), Census.BINS - 1)].append(case.expected_errors)
    return groups


def recount(run: Run) -> None:
    run.census.all().delete()
    adjust(run, run.cases.values_list(*COUNTED, named=True).iterator())

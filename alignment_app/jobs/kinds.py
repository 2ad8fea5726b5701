"""The kinds of job. Each module of services lists its own as `JOBS`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from alignment_app.models.jobs import Job

if TYPE_CHECKING:
    from alignment_app.jobs.work import Work


@dataclass(frozen=True)
class JobKind:
    """`on_end` marks or clears the subject of a job that has failed for good or was cancelled.

    Like `handle`, it is called again if its process dies. A cancelling web process calls it too, so it loads no model.
    """

    name: str
    queue: str
    handle: Callable[[Work], None]
    on_end: Callable[[Job], None] | None = None


@cache
def known_kinds() -> dict[str, JobKind]:
    services = import_module("alignment_app.services")
    modules = (import_module(found.name) for found in iter_modules(services.__path__, f"{services.__name__}."))
    return {kind.name: kind for module in modules for kind in getattr(module, "JOBS", [])}


def is_housekeeping(job: Job) -> bool:
    """Whether the job, like clearing away a failed import, has no page of its own on which a failure would show."""
    kind = known_kinds().get(job.kind)
    return kind is not None and kind.on_end is None and job.run_id is None

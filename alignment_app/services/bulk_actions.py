"""Deciding the ticked rows of the list of cases as one act."""

from collections.abc import Sequence

from alignment_app.models.access import Role
from alignment_app.models.decisions import Batch
from alignment_app.queries.access import Access
from alignment_app.queries.comparison import named
from alignment_app.services.batches import record_batch
from alignment_app.services.decisions import Conflict
from reasoning.errors import KgalignError
from reasoning.links import Link, Status

ACTIONS = {
    Status.CONFIRMED.value: "Confirmed from the list",
    Status.REJECTED.value: "Rejected from the list",
    Status.NO_COUNTERPART.value: "No counterpart, from the list",
}


def may_act_in_bulk(access: Access) -> bool:
    """A bulk action stands at once, so under double review it is an admin's."""
    return access.allows(Role.ADMIN if access.alignment.double_review else Role.CURATOR)


def decide_rows(access: Access, run_id: int, action: str, rows: Sequence[tuple[int, int | None]], key: str) -> Batch:
    """`rows` are the sources and targets that the list showed, whatever their cases propose by now."""
    run = access.alignment.current_run
    if not may_act_in_bulk(access):
        raise KgalignError("Under double review only an admin may decide in bulk.")
    if run is None or run.pk != run_id:
        raise Conflict("A new run has replaced this list. Nothing was changed.")
    status = Status(action)
    sources = named(run.source_id, (source for source, _ in rows))
    targets = named(run.target_id, (target for _, target in rows if target is not None))
    paired = {} if status == Status.NO_COUNTERPART else {number: e.identifier for number, e in targets.items()}
    links = [
        Link(sources[source].identifier, "" if target is None else paired.get(target, ""), status)
        for source, target in rows
        if source in sources
    ]
    return record_batch(access.alignment, access.user, links, ACTIONS[action], key=key, bulk=True)

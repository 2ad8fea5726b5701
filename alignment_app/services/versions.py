"""Moving an alignment to another version of one of its graphs."""

from dataclasses import dataclass

from django.contrib.auth.models import User

from alignment_app.models.alignments import Alignment
from alignment_app.models.graphs import Comparison, GraphVersion
from alignment_app.models.runs import Run
from alignment_app.queries.versions import SIDES, disturbed
from alignment_app.services.batches import check_no_batch_under_way, reinstate, reopen
from alignment_app.services.cases import locked
from alignment_app.services.runs import start_run
from reasoning.errors import KgalignError
from reasoning.settings import RetrievalSettings


@dataclass(frozen=True)
class Moved:
    """Counts of decisions."""

    reopened: int
    reinstated: int


def move_to_version(alignment: Alignment, user: User, side: str, version: GraphVersion) -> Moved:
    """Keep the decisions whose entities did not change, and reopen the others. Moving back reinstates those.

    The cases under review show the old version's triples, so they are put away. The next run opens the new ones.
    """
    if side not in SIDES:
        raise KgalignError(f"The side is one of: {', '.join(SIDES)}.")
    with locked(alignment.pk) as current:
        comparison = _checked_comparison(current, side, version)
        decision_ids = list(disturbed(current, side, comparison).values_list("pk", flat=True))
        Alignment.objects.filter(pk=current.pk).update(current_run=None, **{side: version})
        title = f"The {side} moved to version {version.number}"
        batch = reopen(current, user, decision_ids, title, key=_leaving(current))
        alignment.refresh_from_db()
        earlier = alignment.batches.filter(key=_leaving(alignment), bulk=False, undone=None)
        return Moved(batch.recorded, sum(reinstate(alignment, user, reopened) for reopened in earlier))


def _leaving(alignment: Alignment) -> str:
    """The key of the batch that a move away from these two versions makes."""
    return f"leaving versions {alignment.source_id} and {alignment.target_id}"


def repeat_last_run(alignment: Alignment, user: User) -> Run | None:
    """Queue the new and the reopened entities by a run like the last. None if there was none, or it read a file."""
    last = alignment.runs.order_by("number").last()
    if last is None or last.candidate_file:
        return None
    return start_run(alignment, user, RetrievalSettings.from_json(last.retrieval), last.voting)


def _checked_comparison(alignment: Alignment, side: str, version: GraphVersion) -> Comparison:
    if version.pk in (alignment.source_id, alignment.target_id):
        raise KgalignError(f"The alignment already uses {version}.")
    if not GraphVersion.objects.select_for_update().filter(pk=version.pk, state=GraphVersion.State.READY).first():
        raise KgalignError(f"{version} is not ready.")
    if alignment.runs.filter(state__in=Run.ACTIVE).exists():
        raise KgalignError("A run is under way. Wait for it, or cancel it, before moving to another version.")
    check_no_batch_under_way(alignment)
    comparison = Comparison.objects.filter(old=getattr(alignment, side), new=version, complete=True).first()
    if comparison is None:
        raise KgalignError(f"Compare the alignment's {side} with {version} first.")
    return comparison

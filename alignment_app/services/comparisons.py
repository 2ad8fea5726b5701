"""Working out, in the background, what changed between two versions of a graph."""

from django.db import transaction

from alignment_app.jobs import JobKind, Work, enqueue
from alignment_app.models.bulk import insert_rows
from alignment_app.models.graphs import Change, Comparison, GraphVersion
from alignment_app.models.jobs import Job, Queue
from alignment_app.queries.graphs import load_graph
from alignment_app.services.graph_rows import ROWS_A_BATCH
from reasoning.changes import compare
from reasoning.errors import KgalignError
from reasoning.formats.garbage import without_collection


@transaction.atomic
def compare_versions(old: GraphVersion, new: GraphVersion) -> Comparison:
    """The comparison of the two, which is queued if it is new. It has its counts once it is `complete`."""
    if old.graph_id != new.graph_id or old == new or {old.state, new.state} != {GraphVersion.State.READY}:
        raise KgalignError("Only two different versions of one graph, both read, can be compared.")
    comparison, created = Comparison.objects.get_or_create(old=old, new=new)
    if created:
        title = f"Compare versions {old.number} and {new.number} of {new.graph}"
        enqueue("compare_versions", title=title, version=new, arguments={"comparison": comparison.pk})
    return comparison


@without_collection()
def _compare(work: Work) -> None:
    comparison = Comparison.objects.filter(pk=work.job.arguments["comparison"]).first()
    if comparison is None:
        return
    work.progress("Comparing the versions")
    changes = compare(load_graph(comparison.old), load_graph(comparison.new))
    rows = [(comparison.pk, kind, id_) for kind in Change.Kind.values for id_ in getattr(changes, kind)]
    for first in range(work.checkpoint.get("rows", 0), len(rows), ROWS_A_BATCH):
        with work.batch(rows=first + ROWS_A_BATCH):
            insert_rows(Change, ("comparison_id", "kind", "identifier"), rows[first : first + ROWS_A_BATCH])
    counts = {kind: len(getattr(changes, kind)) for kind in Change.Kind.values}
    with work.last_batch():
        Comparison.objects.filter(pk=comparison.pk).update(complete=True, unchanged=changes.unchanged, **counts)


def _drop(job: Job) -> None:
    Comparison.objects.filter(pk=job.arguments["comparison"], complete=False).delete()


JOBS = [JobKind("compare_versions", Queue.IMPORT, _compare, _drop)]

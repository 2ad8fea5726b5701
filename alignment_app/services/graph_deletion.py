"""Deleting graphs. A version vanishes at once, and a job then removes its rows a few at a time."""

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q

from alignment_app.jobs import JobKind, Work, cancel, enqueue
from alignment_app.models.bulk import delete_rows
from alignment_app.models.graphs import Change, Comparison, GraphVersion, KnowledgeGraph
from alignment_app.models.jobs import Queue
from alignment_app.queries.graphs import is_in_use
from reasoning.errors import KgalignError


@transaction.atomic
def delete_version(version: GraphVersion) -> None:
    """Also stops a version that is being read, and dismisses a failed one. A graph goes with its last version."""
    version = GraphVersion.objects.select_for_update().get(pk=version.pk)
    if is_in_use(version):
        raise KgalignError(f"{version} cannot be deleted while an alignment, or one of its runs, uses it.")
    GraphVersion.objects.filter(pk=version.pk).update(state=GraphVersion.State.DELETED)
    cancel(version.jobs.all())
    queue_clearing(version)


@transaction.atomic
def delete_graph(graph: KnowledgeGraph) -> None:
    for version in graph.versions.exclude(state=GraphVersion.State.DELETED):
        delete_version(version)


def queue_clearing(version: GraphVersion) -> None:
    # The job does not point at the version, or it would be deleted with it.
    enqueue("clear_version", title=f"Clear away {version}", arguments={"version": version.pk})


def _clear(work: Work) -> None:
    version = GraphVersion.objects.exclude(state__in=GraphVersion.LIVE).filter(pk=work.job.arguments["version"]).first()
    if version is None:
        return
    comparisons = Comparison.objects.filter(Q(old=version) | Q(new=version))
    comparisons.update(complete=False)
    entities = version.entities.order_by("number")  # as they were written, so that each batch touches few pages
    for rows in (version.triples.all(), entities, Change.objects.filter(comparison__in=comparisons)):
        delete_rows(rows, work.batch)
    _delete_files(version)
    with work.last_batch():
        GraphVersion.objects.filter(pk=version.pk).update(file="", snapshot="")
        GraphVersion.objects.filter(pk=version.pk, state=GraphVersion.State.DELETED).delete()
        KnowledgeGraph.objects.filter(pk=version.graph_id, versions=None).delete()


def _delete_files(version: GraphVersion) -> None:
    if version.snapshot.name:
        default_storage.delete(version.snapshot.name)
    if (
        version.file.name
        and not GraphVersion.objects.filter(file=version.file.name, state__in=GraphVersion.LIVE).exists()
    ):
        default_storage.delete(version.file.name)


JOBS = [JobKind("clear_version", Queue.IMPORT, _clear)]

"""Taking in graphs: an upload is stored at once, and read by a job."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from itertools import chain, count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from alignment_app.jobs import JobKind, Work, enqueue
from alignment_app.models.graphs import GraphVersion, KnowledgeGraph
from alignment_app.models.jobs import Job, Queue
from alignment_app.queries.graph_lists import deletable_versions
from alignment_app.queries.graphs import is_in_use
from alignment_app.queries.versions import SIDES
from alignment_app.services.comparisons import compare_versions
from alignment_app.services.graph_deletion import delete_version, queue_clearing
from alignment_app.services.graph_rows import inserts, row_count, storable, version_fields
from alignment_app.services.uploads import local_copy
from reasoning.errors import InputError, KgalignError
from reasoning.formats.archives import pair_layout
from reasoning.formats.files import PACKED_SUFFIXES, InputFile, size_in_words
from reasoning.formats.garbage import without_collection
from reasoning.formats.graphs import DEFAULTS, Reading, read_graph
from reasoning.formats.options import ReadOptions
from reasoning.formats.snapshot import save_snapshot
from reasoning.graph import Graph

State = GraphVersion.State
FAILURES_KEPT = timedelta(days=1)


@dataclass(frozen=True)
class Upload:
    stored_as: str
    name: str
    checksum: str


def add_graph(user: User, file: File[Any], name: str = "", options: ReadOptions = DEFAULTS) -> GraphVersion:
    """A new graph's first version, which is ready once its job has run. A bad file leaves only its message."""
    with _stored(file) as upload:
        return _add_graph(user, upload, name, options)


def add_graphs(user: User, file: File[Any], name: str = "", options: ReadOptions = DEFAULTS) -> list[GraphVersion]:
    """As `add_graph`, but an archive that holds a pair gives both its graphs, the source first."""
    with _stored(file) as upload:
        with stored_file(upload.stored_as, upload.name, options) as stored:
            layout = pair_layout(stored)
        if layout is None:
            return [_add_graph(user, upload, name, options)]
        name = name or PurePosixPath(layout.source).parent.name or _stem(upload.name)
        return [
            _add_graph(user, upload, f"{name[:190]} {side}", replace(options, member=member))
            for side, member in (("source", layout.source), ("target", layout.target))
        ]


def add_sides(
    user: User, files: Mapping[str, tuple[File[Any], str]], options: ReadOptions = DEFAULTS
) -> dict[str, GraphVersion]:
    """Takes a file and a name for the source, the target or both. If one is refused, neither is kept."""
    added: list[GraphVersion] = []
    try:
        for file, name in files.values():
            added += add_graphs(user, file, name, options)
        if len(added) > len(SIDES):
            raise KgalignError("An archive that holds both graphs is uploaded alone.")
    except KgalignError:
        for version in added:
            delete_version(version)
        raise
    return dict(zip(files if len(added) == len(files) else SIDES, added, strict=True))


def add_version(user: User, graph: KnowledgeGraph, file: File[Any], options: ReadOptions = DEFAULTS) -> GraphVersion:
    """The graph's next version. Alignments stay with theirs until they are moved to it."""
    with _stored(file) as upload:
        return _add_version(user, graph, upload, options)


@transaction.atomic
def read_again(user: User, version: GraphVersion, options: ReadOptions) -> GraphVersion:
    """A new version from the same file. It takes the old one's place, if by then the user could have deleted that."""
    version = GraphVersion.objects.select_for_update().get(pk=version.pk)
    if version.state != State.READY or not version.file.name:
        raise KgalignError(f"{version} has no file to read again.")
    if options.member != version.options.get("member", "") and not user.is_staff and version.uploaded_by != user:
        raise KgalignError("Only a site admin, or whoever uploaded the archive, may read another of its files.")
    upload = Upload(version.file.name, version.file_name, version.checksum)
    replaces = version.pk if deletable_versions(user).filter(pk=version.pk).exists() else None
    return _add_version(user, version.graph, upload, options, replaces)


def rename_graph(graph: KnowledgeGraph, name: str) -> None:
    graph.name = name
    graph.save(update_fields=["name"])


def store_graph(version: GraphVersion, graph: Graph) -> None:
    """Fill a new version with a graph that is already in memory, without a job."""
    version.snapshot.name = _new_name("snapshots")
    _save_snapshot(version, graph)
    with transaction.atomic():
        for _, insert in inserts(version.pk, graph):
            insert()
        _mark_ready(version, version_fields(Reading(graph)))
    version.refresh_from_db()


@contextmanager
def stored_file(stored_as: str, name: str, options: ReadOptions = DEFAULTS) -> Iterator[InputFile]:
    """A stored file on this machine's disk, wherever the storage keeps it."""
    if isinstance(default_storage, FileSystemStorage):
        yield InputFile(Path(default_storage.path(stored_as)), options, name)
        return
    with default_storage.open(stored_as) as stored, local_copy(stored) as path:
        yield InputFile(path, options, name)


def _check_size(file: File[Any]) -> None:
    if file.size > settings.MAX_UPLOAD_BYTES:
        cause = f"it is past the limit of {size_in_words(settings.MAX_UPLOAD_BYTES)} for an upload"
        raise InputError(file.name or "upload", cause)


def _new_name(folder: str) -> str:
    return f"{folder}/{uuid4().hex}"


@contextmanager
def _stored(file: File[Any]) -> Iterator[Upload]:
    """Stores the file, and opens the transaction that must account for it."""
    name = storable(PurePosixPath(file.name or "upload").name[-255:])
    _check_size(file)
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    stored_as = _new_name("uploads")
    try:
        stored_as = default_storage.save(stored_as, file)
        with transaction.atomic():
            yield Upload(stored_as, name, digest.hexdigest())
    except BaseException:
        default_storage.delete(stored_as)
        raise


def _stem(file_name: str) -> str:
    path = PurePosixPath(file_name)
    return (PurePosixPath(path.stem) if path.suffix.lower() in PACKED_SUFFIXES else path).stem


def _unused_name(stem: str) -> str:
    """Many files are called `source` or `export`."""
    alike = GraphVersion.objects.filter(state__in=GraphVersion.LIVE, graph__name__startswith=stem)
    taken = set(alike.values_list("graph__name", flat=True))
    return next(name for name in chain([stem], (f"{stem} {number}" for number in count(2))) if name not in taken)


def _dismiss_old_failures() -> None:
    for version in GraphVersion.objects.filter(state=State.FAILED, created__lt=timezone.now() - FAILURES_KEPT):
        delete_version(version)


def _add_graph(user: User, upload: Upload, name: str, options: ReadOptions) -> GraphVersion:
    _dismiss_old_failures()
    graph = KnowledgeGraph.objects.create(name=name[:200] or _unused_name(_stem(upload.name)[:190]))
    return _add_version(user, graph, upload, options)


def _add_version(
    user: User, graph: KnowledgeGraph, upload: Upload, options: ReadOptions, replaces: int | None = None
) -> GraphVersion:
    graph = KnowledgeGraph.objects.select_for_update().get(pk=graph.pk)
    last = graph.versions.filter(state__in=GraphVersion.LIVE).aggregate(last=Max("number"))["last"]
    version = graph.versions.create(
        number=(last or 0) + 1,
        file=upload.stored_as,
        snapshot=_new_name("snapshots"),  # named now, so that it is found if the job dies while it is being written
        file_name=upload.name,
        checksum=upload.checksum,
        options=storable(asdict(options)),
        uploaded_by=user,
    )
    enqueue("import_graph", title=f"Read {upload.name}", version=version, arguments={"replaces": replaces})
    return version


@without_collection()
def _import(work: Work) -> None:
    version = GraphVersion.objects.filter(pk=work.job.version_id or 0, state=State.READING).first()
    if version is None:
        raise KgalignError("This upload was cleared away when it failed or was cancelled. Upload the file again.")
    with stored_file(version.file.name or "", version.file_name) as file:
        reading = read_graph(file.path, ReadOptions.of(version.options), name=file.name, progress=work.progress)
    if reading.graph.blank.all():
        raise InputError(version.file_name, "it is empty of entities that could be linked: none has an id or an IRI")
    _store(work, version, reading.graph)
    fields = version_fields(reading)
    with work.last_batch():
        _mark_ready(version, fields)
        _succeed(version, work.job.arguments["replaces"])


def _store(work: Work, version: GraphVersion, graph: Graph) -> None:
    work.progress("Storing the graph")
    _save_snapshot(version, graph)
    for done, insert in inserts(version.pk, graph, work.checkpoint.get("rows", 0)):
        with work.batch(rows=done):
            insert()
        work.progress("Storing the graph", done, row_count(graph))


def _save_snapshot(version: GraphVersion, graph: Graph) -> None:
    with TemporaryFile() as stream:
        save_snapshot(graph, stream)
        default_storage.delete(version.snapshot.name or "")
        version.snapshot.name = default_storage.save(version.snapshot.name, File(stream))


def _mark_ready(version: GraphVersion, fields: dict[str, Any]) -> None:
    GraphVersion.objects.filter(pk=version.pk).update(state=State.READY, snapshot=version.snapshot.name, **fields)
    version.state = State.READY


def _succeed(version: GraphVersion, replaces: int | None) -> None:
    """Take the place of an unused reading of the same file, and have the changes since the last version listed."""
    ready = version.graph.versions.filter(state=State.READY)
    if (replaced := ready.select_for_update().filter(pk=replaces or 0).first()) and not is_in_use(replaced):
        delete_version(replaced)
        version.number = replaced.number
        version.save(update_fields=["number"])
    if previous := ready.filter(number__lt=version.number).order_by("number").last():
        compare_versions(previous, version)


@transaction.atomic
def _fail(job: Job) -> None:
    reading = GraphVersion.objects.filter(pk=job.version_id or 0, state=State.READING)
    if version := reading.first():
        reading.update(state=State.FAILED, error=job.error or f"Reading {version.file_name} was cancelled.")
        queue_clearing(version)


JOBS = [JobKind("import_graph", Queue.IMPORT, _import, _fail)]

"""Bringing in links that exist already: as seeds, as decisions, or as a reference."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.utils import timezone

from alignment_app.models.alignments import Alignment
from alignment_app.models.bulk import chunks, insert_rows
from alignment_app.models.decisions import Batch
from alignment_app.models.graphs import GraphVersion
from alignment_app.models.references import LinkImport, ReferenceLink
from alignment_app.services.batches import record_batch, undo_batch
from alignment_app.services.uploads import local_copy
from reasoning.errors import InputError, KgalignError
from reasoning.formats.links.reading import read_links
from reasoning.formats.links.resolving import UNCONFIRMED_COUNT, Entities, counted, resolve_among
from reasoning.formats.options import ReadOptions
from reasoning.links import Link, Status

Use = LinkImport.Use
ROWS_A_WRITE = 10_000
# What each use can do with a row. Nobody decided an unconfirmed link, and a reference holds right answers alone.
USABLE = {
    Use.SEEDS: set(Status) - {Status.RETRACTED},
    Use.DECISIONS: set(Status) - {Status.RETRACTED, Status.UNCONFIRMED},
    Use.REFERENCE: {status for status in Status if status.positive},
}


def import_links(alignment: Alignment, user: User, file: File[Any], use: str, encoding: str = "") -> LinkImport:
    """Read a file of any link format. One that is refused raises `InputError` and leaves nothing behind."""
    name, warnings = PurePath(file.name or "links").name[-255:], list[str]()
    with local_copy(file) as path:
        links = read_links(path, name=name, options=ReadOptions(encoding=encoding), warn=warnings.append)
    return add_links(alignment, user, links, name, use, warnings)


def add_links(
    alignment: Alignment, user: User, links: Sequence[Link], name: str, use: str, warnings: Sequence[str] = ()
) -> LinkImport:
    """Import links that are already read. `name` says where they came from."""
    if use not in Use.values:
        raise KgalignError(f"Links are imported as one of: {', '.join(Use.values)}.")
    resolved = resolve_among(links, _entities(alignment.source), _entities(alignment.target), name)
    usable = [link for link in resolved.links if link.status in USABLE[Use(use)]]
    unusable = _unusable(resolved.links, Use(use))
    if not usable:
        raise InputError(name, f"none of its links can be imported as {use}: {'; '.join(unusable)}")
    # Where unconfirmed links are left out, the warning that they count as true would be wrong.
    doubts = [doubt for doubt in resolved.warnings if use != Use.DECISIONS or UNCONFIRMED_COUNT not in doubt]
    notes = [*warnings, *doubts, *(f"{name}: {note}" for note in unusable)]
    record = LinkImport(alignment=alignment, author=user, use=use, file_name=name, warnings=notes)
    (_store_reference if use == Use.REFERENCE else _store_decisions)(record, usable)
    return record


def undo_import(record: LinkImport, user: User) -> None:
    """Take back all that an import brought. The reference before an undone one applies again."""
    if record.batch:
        undo_batch(record.batch, user)
    else:
        LinkImport.objects.filter(pk=record.pk, withdrawn=None).update(withdrawn=timezone.now())
    record.refresh_from_db()


def _entities(version: GraphVersion) -> Entities:
    return lambda: version.entities.filter(blank=False).values_list("identifier", "number").iterator(10_000)


def _unusable(links: Sequence[Link], use: Use) -> list[str]:
    counts = {status: sum(link.status == status for link in links) for status in Status if status not in USABLE[use]}
    return [f"left out {counted(count, 'row')} marked {status.value!r}" for status, count in counts.items() if count]


def _store_decisions(record: LinkImport, links: Sequence[Link]) -> None:
    seeds = record.use == Use.SEEDS
    # A file that tells confirmed links from seeds, as our exports do, is taken at its word.
    if seeds or not any(link.status in (Status.CONFIRMED, Status.AUDITED) for link in links):
        status = Status.SEED if seeds else Status.CONFIRMED
        links = [
            replace(link, status=status, by_search=link.by_search and not seeds) if link.status.positive else link
            for link in links
        ]

    def conclude(batch: Batch) -> None:
        if not batch.recorded:
            raise InputError(record.file_name, f"it adds nothing. {' '.join(batch.warnings)}".strip())
        record.batch, record.count = batch, batch.recorded
        record.warnings += batch.warnings
        record.save()

    title = f"{record.use.title()} from {record.file_name}"
    record_batch(record.alignment, record.author, links, title, conclude=conclude)


def _store_reference(record: LinkImport, links: Sequence[Link]) -> None:
    """Short writes keep reviews moving. Nobody sees the reference until its count is set."""
    record.save()
    try:
        for piece in chunks(links, ROWS_A_WRITE):
            rows = ((record.pk, link.source_id, link.target_id) for link in piece)
            with transaction.atomic():
                insert_rows(ReferenceLink, ("link_import_id", "source_identifier", "target_identifier"), rows)
    except Exception:
        record.delete()
        raise
    record.count = len(links)
    record.save(update_fields=["count"])

"""Giving links out, with a receipt. Links stream through temporary files, so memory stays level."""

import gzip
import hashlib
import secrets
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import asdict
from functools import partial
from io import BufferedRandom
from tempfile import TemporaryFile

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify

from alignment_app.models.alignments import Alignment
from alignment_app.models.exports import Export
from alignment_app.queries.exports import awaiting_review, held_after, holding_line, links_in_scope
from alignment_app.services.batches import check_no_batch_under_way
from reasoning.errors import KgalignError
from reasoning.formats.links.changes import compared
from reasoning.formats.links.options import LinkOptions
from reasoning.formats.links.writing import DEFAULTS, FORMATS, LinkFormat, format_of
from reasoning.links import Link, Status

Scope = Export.Scope
Pairs = Collection[tuple[str, str]]


def create_export(
    alignment: Alignment,
    user: User,
    suffix: str = ".tsv",
    scope: str = Scope.CONFIRMED,
    options: LinkOptions = DEFAULTS,
) -> Export:
    if scope not in Scope.values:
        raise KgalignError(f"An export's scope is one of: {', '.join(Scope.values)}.")
    format_ = format_of(suffix)
    if scope == Scope.REJECTIONS:
        _require(format_, Status.REJECTED, "rejections")
    return _written(Export(alignment=alignment, author=user, scope=scope), format_, options)


def export_changes(
    since: Export,
    user: User,
    suffix: str = ".tsv",
    options: LinkOptions = DEFAULTS,
    *,
    additions_only: bool = False,
    retract_reopened: bool = False,
) -> Export:
    """What an earlier export's taker must add and retract, in that export's scope.

    A link that only awaits review after a move stays with the taker, unless `retract_reopened` says otherwise.
    """
    if since.scope == Scope.REJECTIONS:
        raise KgalignError("Changes are given for exports of links. Export the rejections again instead.")
    format_ = format_of(suffix)
    if not additions_only:
        _require(format_, Status.RETRACTED, "retractions")
        _check_links_are_known(since)
    export = Export(
        alignment=since.alignment, author=user, scope=since.scope, since=since, additions_only=additions_only
    )
    waiting = awaiting_review(since.alignment).values_list("source_identifier", "target_identifier")
    return _written(export, format_, options, spared=() if retract_reopened else set(waiting))


def _check_links_are_known(since: Export) -> None:
    """Between a move and the next run the engine has no links, and all of its earlier ones would seem withdrawn."""
    if since.scope == Scope.ALL and since.alignment.current_run is None and since.alignment.runs.exists():
        raise KgalignError(
            "No run has candidates for these versions of the graphs, so every unconfirmed link would be retracted. "
            "Let a run finish first, or export the additions only."
        )


def delete_export_files(alignment: Alignment) -> None:
    """For the transaction that deletes an alignment: its files go once that has committed."""
    for export in alignment.exports.all():
        for file in export.file, export.holdings:
            transaction.on_commit(partial(file.delete, save=False))


def _require(format_: LinkFormat, status: Status, what: str) -> None:
    if status not in format_.statuses:
        able = ", ".join(other.title for other in FORMATS if status in other.statuses)
        raise KgalignError(f"In {format_.title}, {what} would be read as links. These formats can hold them: {able}.")


def _written(export: Export, format_: LinkFormat, options: LinkOptions, spared: Pairs = ()) -> Export:
    if export.scope == Scope.ALL:  # an incomplete batch's links count as neither decided nor open
        check_no_batch_under_way(export.alignment)
    counts: Counter[str] = Counter()
    with TemporaryFile() as content, TemporaryFile() as holdings:
        with gzip.GzipFile(fileobj=holdings, mode="wb", compresslevel=1) as held:
            format_.write(_rows(export, held, counts, spared), content, options)
        export.suffix, export.options, export.counts = format_.suffix, asdict(options), dict(counts)
        export.source_version, export.target_version = export.alignment.source.number, export.alignment.target.number
        export.file_name = _file_name(export)
        _store(export, content, holdings)
    return export


def _rows(export: Export, held: gzip.GzipFile, counts: Counter[str], spared: Pairs) -> Iterator[Link]:
    """The file's links. As they pass, they are counted, and what the taker will then hold is written down."""
    current = links_in_scope(export.alignment, export.scope)
    comparison = compared(held_after(export.since), current) if export.since else ((link, None) for link in current)
    for link, earlier in comparison:
        if link.status != Status.RETRACTED:
            held.write(holding_line(link, link.status))
        elif earlier and (export.additions_only or (link.source_id, link.target_id) in spared):
            # The taker is not told, so a later export must still be able to retract it.
            held.write(holding_line(link, earlier))
            continue
        if link.status != earlier:
            counts[link.status.value] += 1
            yield link


def _file_name(export: Export) -> str:
    kinds = {Scope.ALL.value: "with-unconfirmed", Scope.REJECTIONS.value: "rejections"}
    changes = export.since and f"{'additions' if export.additions_only else 'changes'}-since-{export.since.pk}"
    stamp = timezone.localtime(export.created).strftime("%Y%m%d-%H%M")
    parts = slugify(export.alignment.name, allow_unicode=True)[:50] or "links", kinds.get(export.scope), changes, stamp
    return "-".join(part for part in parts if part) + export.suffix


def _store(export: Export, content: BufferedRandom, holdings: BufferedRandom) -> None:
    content.seek(0)
    export.checksum, export.size = hashlib.file_digest(content, "sha256").hexdigest(), content.tell()
    stem = secrets.token_hex(12)
    try:
        export.file.save(stem + export.suffix, File(content), save=False)
        export.holdings.save(f"{stem}.held.jsonl.gz", File(holdings), save=False)
        export.save()
    except Exception:
        export.file.delete(save=False)
        export.holdings.delete(save=False)
        raise

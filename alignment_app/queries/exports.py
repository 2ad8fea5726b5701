"""The links that an export holds, and what has changed since one."""

import gzip
import json
from collections.abc import Iterator
from itertools import chain

from django.db.models import QuerySet
from django.http import FileResponse, Http404

from alignment_app.models.alignments import Alignment
from alignment_app.models.exports import Export
from alignment_app.queries.cases import open_links
from alignment_app.queries.decisions import standing_links
from reasoning.formats.links.changes import compared, distinct
from reasoning.formats.links.writing import format_of
from reasoning.links import Link, Status

DECIDED = {
    Export.Scope.CONFIRMED: (Status.SEED, Status.CONFIRMED, Status.AUDITED),
    Export.Scope.SEEN: (Status.SEED, Status.CONFIRMED),
    Export.Scope.ALL: (Status.SEED, Status.CONFIRMED, Status.AUDITED),
    Export.Scope.REJECTIONS: (Status.REJECTED, Status.NO_COUNTERPART),
}


def receipts(alignment: Alignment) -> QuerySet[Export]:
    return alignment.exports.select_related("author").order_by("-pk")


def export_file(export: Export) -> FileResponse:
    try:
        content = export.file.open("rb")
    except FileNotFoundError:
        raise Http404("This export's file is no longer in storage.") from None
    media_type = format_of(export.suffix).media_type
    return FileResponse(content, as_attachment=True, filename=export.file_name, content_type=media_type)


def links_in_scope(alignment: Alignment, scope: str) -> Iterator[Link]:
    """Each pair once, even if a curator undoes a decision while they are read."""
    run = alignment.current_run if scope == Export.Scope.ALL else None
    return distinct(chain(standing_links(alignment, DECIDED[Export.Scope(scope)]), open_links(run) if run else ()))


def changes_since(export: Export) -> Iterator[Link]:
    """Links that are new or have another status, and then those to take back, with `Status.RETRACTED`."""
    comparison = compared(held_after(export), links_in_scope(export.alignment, export.scope))
    return (link for link, earlier in comparison if link.status != earlier)


def held_after(export: Export) -> Iterator[Link]:
    with export.holdings.storage.open(str(export.holdings.name)) as packed, gzip.open(packed) as lines:
        for line in lines:
            source_id, target_id, status, *names = json.loads(line)
            yield Link(source_id, target_id, Status(status), None, *names)


def holding_line(link: Link, status: Status) -> bytes:
    """A link in the form that `held_after` reads."""
    return json.dumps([link.source_id, link.target_id, status, link.source_name, link.target_name]).encode() + b"\n"

"""The links that an export holds, and those that its taker holds after it."""

import gzip
import json
from collections.abc import Iterator

from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.http import FileResponse, Http404

from alignment_app.models.alignments import Alignment
from alignment_app.models.decisions import Decision
from alignment_app.models.exports import Export
from alignment_app.models.graphs import Entity
from alignment_app.queries.cases import open_links
from alignment_app.queries.decisions import standing_links
from reasoning.formats.links.changes import distinct
from reasoning.formats.links.writing import format_of
from reasoning.links import Link, Status
from reasoning.settings import Cardinality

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
    """Each pair once, whatever curators do while they are read."""
    return distinct(_read_scope(alignment, Export.Scope(scope)))


def _read_scope(alignment: Alignment, scope: Export.Scope) -> Iterator[Link]:
    mark = Decision.objects.aggregate(last=Max("pk", default=0))["last"]
    yield from standing_links(alignment, DECIDED[scope])
    if scope == Export.Scope.ALL and alignment.current_run:
        yield from open_links(alignment.current_run)
        # A link that was confirmed between the two readings is in neither, and would be retracted.
        if alignment.decisions.filter(pk__gt=mark).exists():
            yield from standing_links(alignment, DECIDED[scope])


def awaiting_review(alignment: Alignment) -> QuerySet[Decision]:
    """The links that a move reopened, whose two entities remain, and that nobody has settled since."""
    kind, decisions = Decision.Kind, alignment.decisions.filter(opinion=False)
    reopened = Q(undoing__kind=kind.REOPENED)
    later = decisions.filter(Q(undoing=None) | reopened, pk__gt=OuterRef("pk"))
    source, target = (Q(**{end: OuterRef(end)}) for end in ("source_identifier", "target_identifier"))
    closing = [kind.NO_COUNTERPART] if alignment.cardinality == Cardinality.MANY_TO_MANY else Decision.ANSWERS
    # Starting from the few reopenings keeps the database from reading every link.
    reopenings = alignment.decisions.filter(kind=kind.REOPENED, batch__undone=None)
    links = Decision.objects.filter(
        Exists(Entity.objects.filter(version=alignment.source_id, identifier=OuterRef("source_identifier"))),
        Exists(Entity.objects.filter(version=alignment.target_id, identifier=OuterRef("target_identifier"))),
        ~Exists(later.filter(source, Q(kind__in=closing) | (target & Q(kind__in=Decision.VERDICTS)))),
        kind__in=Decision.LINKS,
        opinion=False,
        pk__in=reopenings.values("undoes"),
    )
    if alignment.cardinality == Cardinality.ONE_TO_ONE:
        return links.exclude(Exists(later.filter(target, kind__in=Decision.LINKS)))
    return links


def held_after(export: Export) -> Iterator[Link]:
    with export.holdings.storage.open(str(export.holdings.name)) as packed, gzip.open(packed) as lines:
        for line in lines:
            source_id, target_id, status, *names = json.loads(line)
            yield Link(source_id, target_id, Status(status), None, *names)


def holding_line(link: Link, status: Status) -> bytes:
    """A link in the form that `held_after` reads."""
    return json.dumps([link.source_id, link.target_id, status, link.source_name, link.target_name]).encode() + b"\n"

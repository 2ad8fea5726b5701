"""What stands, out of all that people have said."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.cache import cache
from django.db.models import Case, Count, Exists, Max, OuterRef, Q, QuerySet, Subquery, Value, When

from alignment_app.models.alignments import Alignment
from alignment_app.models.bulk import chunks
from alignment_app.models.decisions import Decision
from alignment_app.models.graphs import Entity
from reasoning.links import Decided, Link, Status
from reasoning.review.outlook import unlisted_rate

Kind = Decision.Kind
VERDICT = Q(kind__in=Decision.VERDICTS, opinion=False)


def live(alignment: Alignment) -> QuerySet[Decision]:
    """The entries that nobody has taken back. "No counterpart" holds only for the target graph that it was said of."""
    return Decision.objects.filter(_current(alignment), alignment=alignment, undoing__isnull=True)


def _current(alignment: Alignment) -> Q:
    return ~Q(kind=Kind.NO_COUNTERPART) | Q(target_version=alignment.target_id)


def standing(alignment: Alignment) -> QuerySet[Decision]:
    """The links, rejections and findings of no counterpart that are in force."""
    return live(alignment).filter(VERDICT)


def decision_counts(alignment: Alignment) -> dict[str, int]:
    """The decisions in force, by kind.

    An alignment's log only grows, one writer at a time, so a process counts just what is new since it last looked.
    """
    key = f"decisions-{alignment.pk}-{alignment.created.timestamp()}-{alignment.target_id}"
    counted, counts = cache.get(key, (0, Counter()))
    last = alignment.decisions.aggregate(last=Max("pk", default=0))["last"]
    news, verdict = alignment.decisions.filter(pk__gt=counted, pk__lte=last), VERDICT & _current(alignment)
    counts.update(dict(news.filter(verdict).values_list("kind").annotate(Count("pk"))))
    reversals = news.filter(Exists(Decision.objects.filter(verdict, pk=OuterRef("undoes"))))
    counts.subtract(dict(reversals.values_list("undoes__kind").annotate(Count("pk"))))
    cache.set(key, (max(last, counted), counts), None)
    return dict(+counts)


def standing_links(alignment: Alignment, statuses: Collection[Status]) -> Iterator[Link]:
    """In the order of their ids, which a new decision does not disturb. A batch counts once it is complete."""
    rows = (
        standing(alignment)
        .filter(kind__in=[str(status) for status in statuses])
        .exclude(batch__complete=False)
        .annotate(
            decided=_how_decided(alignment),
            source_name=_name(alignment.source_id, "source_identifier"),
            target_name=_name(alignment.target_id, "target_identifier"),
        )
        .order_by("source_identifier", "target_identifier", "pk")
        .values_list(
            "source_identifier",
            "target_identifier",
            "kind",
            "probability",
            "source_name",
            "target_name",
            "decided",
            "author__username",
            "created",
            "by_search",
        )
    )
    for source, target, kind, probability, source_name, target_name, how, author, time, found in rows.iterator(2000):
        names = source_name or None, target_name or None
        yield Link(source, target, Status(kind), probability, *names, author, time, found, decided=Decided(how))


def _how_decided(alignment: Alignment) -> Case:
    return Case(
        When(batch=None, then=Value(Decided.SINGLY.value)),
        When(batch__bulk=True, then=Value(Decided.IN_BULK.value)),
        When(batch__in=alignment.audits.values("acceptance"), then=Value(Decided.BY_AUDIT.value)),
        default=Value(Decided.BY_IMPORT.value),
    )


def _name(version: int, identifier: str) -> Subquery:
    return Subquery(Entity.objects.filter(version=version, identifier=OuterRef(identifier)).values("name")[:1])


def history(alignment: Alignment, source_id: str) -> QuerySet[Decision]:
    """Every entry about one source, the latest first."""
    entries = Decision.objects.filter(alignment=alignment, source_identifier=source_id)
    return entries.select_related("author", "batch").order_by("-pk")


def last_undoable(alignment: Alignment, user: User) -> Decision | None:
    """What the undo key takes back: the user's latest single decision that is still theirs to withdraw."""
    settled = standing(alignment).filter(source_identifier=OuterRef("source_identifier"), kind__in=Decision.ANSWERS)
    mine = live(alignment).filter(author=user, batch=None, kind__in=[*Decision.VERDICTS, Kind.SKIPPED])
    superseded = Exists(settled.filter(pk__gt=OuterRef("pk")))
    return mine.exclude(superseded).order_by("-pk").first()


def unlisted_so_far(alignment: Alignment) -> float:
    """Going by the latest single answers that named no candidate, how often a search found the partner."""
    unlisted = Q(kind=Kind.NO_COUNTERPART) | Q(kind=Kind.CONFIRMED, by_search=True, run__isnull=False)
    kinds = list(standing(alignment).filter(unlisted, batch=None).order_by("-pk").values_list("kind", flat=True)[:200])
    return unlisted_rate(kinds.count(Kind.CONFIRMED), kinds.count(Kind.NO_COUNTERPART))


@dataclass(frozen=True)
class Position:
    """Where one source stands, read from its live entries."""

    entries: Sequence[Decision] = ()  # oldest first

    def _standing(self, *kinds: str) -> list[Decision]:
        return [entry for entry in self.entries if entry.kind in kinds and not entry.opinion]

    @property
    def links(self) -> list[Decision]:
        return self._standing(*Decision.LINKS)

    @property
    def rejections(self) -> list[Decision]:
        return self._standing(Kind.REJECTED)

    @property
    def answer(self) -> Decision | None:
        """The latest link, or the finding that there is none."""
        return next(reversed(self._standing(*Decision.ANSWERS)), None)

    @property
    def reopened(self) -> bool:
        return any(entry.kind == Kind.REOPENED for entry in self.entries)

    @property
    def _since_reopened(self) -> list[Decision]:
        """What was said of an entity before it changed is not held against it."""
        start = max((entry.pk for entry in self.entries if entry.kind == Kind.REOPENED), default=0)
        return [entry for entry in self.entries if entry.pk > start]

    @property
    def opinions(self) -> list[Decision]:
        """Those that await a second curator or an adjudicator."""
        settled = self.answer.pk if self.answer else 0
        return [entry for entry in self._since_reopened if entry.opinion and entry.pk > settled]

    @property
    def answering_opinions(self) -> list[Decision]:
        return [entry for entry in self.opinions if entry.kind in Decision.ANSWERS]

    @property
    def disagreed(self) -> bool:
        return len({entry.author_id for entry in self.answering_opinions}) > 1

    @property
    def skip(self) -> Decision | None:
        """The skip that still holds the case aside."""
        moves = [entry for entry in self._since_reopened if entry.kind in (Kind.SKIPPED, *Decision.ANSWERS)]
        return moves[-1] if moves and moves[-1].kind == Kind.SKIPPED else None


def positions(alignment: Alignment, source_ids: Iterable[str]) -> dict[str, Position]:
    entries: dict[str, list[Decision]] = {source_id: [] for source_id in source_ids}
    for chunk in chunks(entries):
        for entry in live(alignment).filter(source_identifier__in=chunk).defer("evidence", "note"):
            entries[entry.source_identifier].append(entry)
    return {source_id: Position(sorted(found, key=lambda entry: entry.pk)) for source_id, found in entries.items()}


def numbers_of(version: int, identifiers: Iterable[str]) -> dict[str, int]:
    """The numbers of those of these ids that name a linkable entity of the version."""
    entities = Entity.objects.filter(version=version, blank=False).values_list("identifier", "number")
    storable = {identifier for identifier in identifiers if identifier and "\0" not in identifier}
    return dict(row for chunk in chunks(storable) for row in entities.filter(identifier__in=chunk))

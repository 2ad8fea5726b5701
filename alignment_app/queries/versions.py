"""How versions of a graph differ, and what a move from one to another would do to an alignment."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from alignment_app.models.alignments import Alignment
from alignment_app.models.decisions import Decision
from alignment_app.models.graphs import Change, Comparison, Entity, GraphVersion
from alignment_app.queries.decisions import live
from alignment_app.queries.entities import Fact, class_names, facts
from alignment_app.queries.graphs import entities_by_identifier

SIDES = ("source", "target")
TRIPLES_COMPARED = 500
FACTS_SHOWN = 8


@dataclass(frozen=True)
class Difference:
    """One entity in two versions. The lists are cut to what a row of a page can show."""

    old: Entity | None
    new: Entity | None
    lost: Sequence[Fact] = ()
    gained: Sequence[Fact] = ()
    lost_types: Sequence[str] = ()
    gained_types: Sequence[str] = ()
    partial: bool = False


def differences(comparison: Comparison, changes: Sequence[Change]) -> list[Difference]:
    ids = [change.identifier for change in changes]
    old, new = entities_by_identifier(comparison.old, ids), entities_by_identifier(comparison.new, ids)
    return [_difference(comparison, old.get(id_), new.get(id_)) for id_ in ids]


def _difference(comparison: Comparison, old: Entity | None, new: Entity | None) -> Difference:
    if old is None or new is None:
        return Difference(old, new)
    before, after = _facts(comparison.old, old), _facts(comparison.new, new)
    if TRIPLES_COMPARED in (len(before), len(after)):
        return Difference(old, new, partial=True)
    lost = [fact for key, fact in before.items() if key not in after]
    gained = [fact for key, fact in after.items() if key not in before]
    was, now = {*class_names(comparison.old, old)}, {*class_names(comparison.new, new)}
    partial = max(len(lost), len(gained)) > FACTS_SHOWN
    return Difference(old, new, lost[:FACTS_SHOWN], gained[:FACTS_SHOWN], sorted(was - now), sorted(now - was), partial)


def _facts(version: GraphVersion, entity: Entity) -> dict[tuple[str | None, ...], Fact]:
    return {fact.key: fact for fact in facts(version, version.triples.filter(subject=entity.number)[:TRIPLES_COMPARED])}


def verdicts(alignment: Alignment) -> QuerySet[Decision]:
    """All that a move could disturb: standing decisions, and answers that await a second curator."""
    return live(alignment).filter(kind__in=Decision.VERDICTS)


def disturbed(alignment: Alignment, side: str, comparison: Comparison) -> QuerySet[Decision]:
    """The decisions that do not survive the move. Any new target may be the partner of a source that had none."""
    gone = comparison.changes.filter(kind__in=[Change.Kind.CHANGED, Change.Kind.REMOVED]).values("identifier")
    about = Q(**{f"{side}_identifier__in": gone})
    return verdicts(alignment).filter(about | Q(kind=Decision.Kind.NO_COUNTERPART) if side == "target" else about)


@dataclass(frozen=True)
class Move:
    """A version that one side of an alignment could move to. The counts wait for a complete comparison."""

    version: GraphVersion
    comparison: Comparison | None
    kept: int = 0
    reopened: int = 0
    reopened_links: int = 0

    @property
    def waiting(self) -> bool:
        return self.version.state == GraphVersion.State.READING or bool(
            self.comparison and not self.comparison.complete
        )


def moves(alignment: Alignment, side: str) -> list[Move]:
    current: GraphVersion = getattr(alignment, side)
    others = current.graph.versions.filter(state__in=GraphVersion.LIVE).exclude(pk=current.pk).order_by("-number")
    comparisons = {comparison.new_id: comparison for comparison in Comparison.objects.filter(old=current)}
    return [_move(alignment, side, version, comparisons.get(version.pk)) for version in others[:10]]


def _move(alignment: Alignment, side: str, version: GraphVersion, comparison: Comparison | None) -> Move:
    if comparison is None or not comparison.complete:
        return Move(version, comparison)
    reopened = disturbed(alignment, side, comparison)
    count, links = reopened.count(), reopened.filter(kind__in=Decision.LINKS, opinion=False).count()
    return Move(version, comparison, verdicts(alignment).count() - count, count, links)

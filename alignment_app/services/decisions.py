"""Adding to the log of decisions. Nothing here changes or removes an entry."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q

from alignment_app.models.access import Role
from alignment_app.models.alignments import Alignment
from alignment_app.models.bulk import chunks
from alignment_app.models.cases import Claim
from alignment_app.models.decisions import Decision
from alignment_app.queries.access import access_to
from alignment_app.queries.decisions import Position, live, numbers_of, positions, standing, unlisted_so_far
from alignment_app.services.cases import follow, locked
from alignment_app.services.feedback import learn
from alignment_app.services.leases import release
from reasoning.errors import KgalignError
from reasoning.settings import Cardinality

Kind = Decision.Kind
SINGLE_KINDS = (Kind.CONFIRMED, Kind.REJECTED, Kind.NO_COUNTERPART, Kind.SKIPPED, Kind.NOTE)
LONGEST_NOTE = 2000


class Conflict(KgalignError):
    """The decision does not fit what has been decided meanwhile. Nothing was recorded."""


class TargetTaken(Conflict):
    """Another source is linked to the target. Deciding again with `take_from=claim.pk` moves the link."""

    def __init__(self, claim: Decision) -> None:
        super().__init__(f"{claim.target_identifier} is already linked to {claim.source_identifier}.")
        self.claim = claim


@dataclass(frozen=True)
class Recorded:
    decision: Decision
    touched: frozenset[int] = frozenset()  # the sources, by number, whose cases changed with it
    repeated: bool = False  # an earlier request had already recorded it


def decide(
    alignment: Alignment,
    author: User,
    kind: str,
    source_id: str,
    target_id: str = "",
    *,
    key: str | None = None,
    seen: int | None = None,
    note: str = "",
    take_from: int | None = None,
    evidence: dict[str, Any] | None = None,
) -> Recorded:
    """Record one curator's word on one source.

    A request that repeats `key` records nothing more. `seen` is the id of the source's latest entry that the curator
    was shown, or 0; any later one is a conflict.
    """
    _check_form(kind, target_id, note, key)
    with locked(alignment.pk) as alignment:
        decision = Decision(
            alignment=alignment,
            author=author,
            kind=kind,
            source_identifier=source_id,
            target_identifier=target_id,
            key=key or None,
            note=note.strip(),
            evidence=evidence,
            run_id=alignment.current_run_id,
            target_version_id=alignment.target_id,
        )
        _describe_pair(decision)
        if earlier := _repeat_of(decision):
            return Recorded(earlier, repeated=True)
        if kind != Kind.NOTE:
            _check_and_place(decision, seen, take_from)
        decision.save()
        if kind == Kind.NOTE:
            return Recorded(decision)
        if kind == Kind.SKIPPED or (decision.opinion and kind in Decision.ANSWERS):
            release(alignment.current_run, source_id, author)
        displaced = [decision.replaces] if decision.replaces else []
        for link in displaced:
            _take_back(link, author, f"The target went to {source_id}.")
        sources = [entry.source_identifier for entry in (decision, *displaced)]
        return Recorded(decision, _feed_back(alignment, decision, sources, displaced))


def _feed_back(
    alignment: Alignment, decision: Decision, source_ids: Sequence[str], undone: Sequence[Decision]
) -> frozenset[int]:
    run = alignment.current_run
    if run and (decision.by_search or decision.kind == Kind.NO_COUNTERPART):
        learn(run, unlisted_so_far(alignment))
    return frozenset(follow(alignment, run, source_ids, undone))


def _check_form(kind: str, target_id: str, note: str, key: str | None) -> None:
    if kind not in SINGLE_KINDS:
        raise KgalignError(f"A decision is one of: {', '.join(SINGLE_KINDS)}.")
    if bool(target_id) != (kind in (Kind.CONFIRMED, Kind.REJECTED)):
        raise KgalignError("Name a target to confirm or reject, and none for any other decision.")
    if len(note) > LONGEST_NOTE or "\0" in note:
        raise KgalignError(f"A note is plain text of at most {LONGEST_NOTE:,} characters.")
    if kind == Kind.NOTE and not note.strip():
        raise KgalignError("The note is empty.")
    if key and (len(key) > 100 or "\0" in key):
        raise KgalignError("A key is plain text of at most 100 characters.")


def _describe_pair(decision: Decision) -> None:
    """Check that the entities exist, and note what the run under review makes of them."""
    alignment, source_id, target_id = decision.alignment, decision.source_identifier, decision.target_identifier
    source = numbers_of(alignment.source_id, [source_id]).get(source_id)
    target = numbers_of(alignment.target_id, [target_id]).get(target_id)
    if source is None:
        raise KgalignError(f"The source graph has no entity {source_id!r}.")
    if target is None and target_id:
        raise KgalignError(f"The target graph has no entity {target_id!r}.")
    if target is not None:
        decision.probability = proposed_probabilities(alignment, [(source, target)]).get((source, target))
        decision.by_search = decision.probability is None


def proposed_probabilities(alignment: Alignment, pairs: Sequence[tuple[int, int]]) -> dict[tuple[int, int], float]:
    """Of those pairs that the run under review proposes."""
    run = alignment.current_run
    if run is None or (run.source_id, run.target_id) != (alignment.source_id, alignment.target_id):
        return {}
    claims = Claim.objects.filter(run=run, score__isnull=False).values_list("source", "target", "probability")
    rows = (row for chunk in chunks({source for source, _ in pairs}) for row in claims.filter(source__in=chunk))
    wanted = set(pairs)
    return {(source, target): probability for source, target, probability in rows if (source, target) in wanted}


def _repeat_of(decision: Decision) -> Decision | None:
    earlier = Decision.objects.filter(alignment=decision.alignment, key=decision.key).first() if decision.key else None
    said = ("author_id", "kind", "source_identifier", "target_identifier")
    if earlier and any(getattr(earlier, name) != getattr(decision, name) for name in said):
        raise Conflict("That key was already used for another decision.")
    return earlier


def _check_and_place(decision: Decision, seen: int | None, take_from: int | None) -> None:
    alignment = decision.alignment
    if seen is not None:
        _check_nothing_new(decision, seen)
    position = positions(alignment, [decision.source_identifier])[decision.source_identifier]
    _check_fits(decision, position)
    if alignment.double_review and decision.kind != Kind.SKIPPED:
        decision.opinion = _is_opinion(decision, position)
    if decision.kind == Kind.CONFIRMED and alignment.cardinality == Cardinality.ONE_TO_ONE:
        links = standing(alignment).filter(target_identifier=decision.target_identifier, kind__in=Decision.LINKS)
        claim = next(iter(links[:1]), None)
        if claim and claim.pk != take_from:
            raise TargetTaken(claim)
        decision.replaces = None if decision.opinion else claim


def _check_nothing_new(decision: Decision, seen: int) -> None:
    """Another curator's opinion is hidden by design, and notes and skips overwrite nothing."""
    entries = Decision.objects.filter(alignment=decision.alignment, source_identifier=decision.source_identifier)
    news = entries.filter(Q(opinion=False) | Q(author=decision.author), pk__gt=seen)
    latest = max(news.exclude(kind__in=[Kind.NOTE, Kind.SKIPPED]), key=lambda entry: entry.pk, default=None)
    if latest:
        raise Conflict(f"{_who(latest, decision.author)} changed this case after it was shown here ({latest.kind}).")


def _who(entry: Decision, user: User) -> str:
    return "You" if entry.author_id == user.pk else entry.author.get_username()


def _check_fits(decision: Decision, position: Position) -> None:
    mine = [entry for entry in position.opinions if entry.author_id == decision.author_id and not position.disagreed]
    said = [*position.links, *position.rejections, *(mine if decision.alignment.double_review else ())]
    for entry in said:
        if entry.target_identifier == decision.target_identifier:
            raise Conflict(f"{_who(entry, decision.author)} already decided this ({entry.kind}). Undo that first.")
    several = decision.alignment.cardinality == Cardinality.MANY_TO_MANY and decision.kind != Kind.NO_COUNTERPART
    for entry in filter(None, [position.answer, *(entry for entry in said if entry.kind in Decision.ANSWERS)]):
        if not (several and entry.kind in Decision.LINKS):
            raise Conflict(f"{_who(entry, decision.author)} already decided this case ({entry.kind}). Undo that first.")


def _is_opinion(decision: Decision, position: Position) -> bool:
    """Under double review a word stands when it seconds another curator's, or settles a disagreement."""
    if position.disagreed:
        involved = any(entry.author_id == decision.author_id for entry in position.answering_opinions)
        access = access_to(decision.author, decision.alignment_id) if involved else None
        if involved and not (access and access.allows(Role.ADMIN)):
            raise Conflict("You gave one of the answers. A third curator or an admin settles this case.")
        return False
    others = (entry for entry in position.opinions if entry.author_id != decision.author_id)
    return not any((e.kind, e.target_identifier) == (decision.kind, decision.target_identifier) for e in others)


def undo(decision: Decision, author: User) -> Recorded:
    """Take a decision back with another entry. Its case returns, and so does a link that gave way to it."""
    if decision.kind not in (*Decision.VERDICTS, Kind.SKIPPED):
        raise KgalignError("Only a decision or a skip can be undone.")
    with locked(decision.alignment_id) as alignment:
        if earlier := Decision.objects.filter(undoes=decision).first():
            if earlier.author_id != author.pk:
                raise Conflict(f"{earlier.author.get_username()} has already undone that.")
            return Recorded(earlier, repeated=True)
        if decision.opinion:
            _check_withdrawable(alignment, decision, author)
        entry = _take_back(decision, author)
        sources = [decision.source_identifier, *_restore_displaced(alignment, decision, author)]
        return Recorded(entry, _feed_back(alignment, decision, sources, [decision]))


def _check_withdrawable(alignment: Alignment, opinion: Decision, author: User) -> None:
    if opinion.author_id != author.pk:
        raise Conflict("Only its author can withdraw an answer that awaits a second.")
    if opinion not in positions(alignment, [opinion.source_identifier])[opinion.source_identifier].opinions:
        raise Conflict("This case has been settled since. Undo the decision that settled it first.")


def _take_back(decision: Decision, author: User, note: str = "") -> Decision:
    return Decision.objects.create(
        alignment_id=decision.alignment_id,
        kind=Kind.UNDONE,
        source_identifier=decision.source_identifier,
        target_identifier=decision.target_identifier,
        opinion=decision.opinion,
        undoes=decision,
        author=author,
        note=note,
    )


def _restore_displaced(alignment: Alignment, undone: Decision, author: User) -> list[str]:
    """Say again what the undone link had displaced, unless that source has been dealt with since."""
    link = undone.replaces
    if link is None or (link.batch and link.batch.undone) or not _on_same_versions(alignment, undone):
        return []
    since = live(alignment).filter(source_identifier=link.source_identifier, pk__gt=undone.pk)
    if since.filter(kind__in=Decision.VERDICTS).exists():
        return []
    Decision.objects.create(
        **{name: getattr(link, name) for name in (*BATCH_COLUMNS, "evidence") if name not in ("note", "created")},
        note=f"Restored when {author.get_username()} undid the link that had replaced it.",
    )
    return [link.source_identifier]


def _on_same_versions(alignment: Alignment, decision: Decision) -> bool:
    """Without a run to say which source version it was, any later batch may have been a move to another."""
    if decision.run:
        return (decision.run.source_id, decision.run.target_id) == (alignment.source_id, alignment.target_id)
    return not alignment.batches.filter(created__gt=decision.created).exists()


BATCH_COLUMNS = [
    *("alignment_id", "batch_id", "author_id", "created", "run_id", "target_version_id", "opinion", "note"),
    *("kind", "source_identifier", "target_identifier", "probability", "by_search", "undoes_id"),
]

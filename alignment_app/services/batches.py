"""Many decisions as one act: seeds, an import, a bulk action, an audit's band, or what a move between versions reopens.

A large batch is written, and taken back, a piece at a time, so that curators' decisions get their turn in between.
Meanwhile it is not `complete`: exports pass over it, and a job stands by to take it back if this process dies.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from alignment_app.jobs import JobKind, Work, enqueue
from alignment_app.models.alignments import Alignment
from alignment_app.models.bulk import chunks, insert_rows
from alignment_app.models.decisions import Batch, Decision
from alignment_app.models.jobs import Job, Queue
from alignment_app.queries.decisions import numbers_of, standing
from alignment_app.services.cases import follow_batch, lock, locked
from alignment_app.services.decisions import BATCH_COLUMNS, Conflict, proposed_probabilities
from reasoning.errors import KgalignError
from reasoning.links import Link, Status
from reasoning.settings import Cardinality

Kind = Decision.Kind
Row = tuple[Any, ...]  # the last six of `BATCH_COLUMNS`
ROWS_A_PIECE = 4000
TAKE_BACK = "take-back-batch"


def record_batch(
    alignment: Alignment,
    author: User,
    links: Iterable[Link],
    title: str,
    *,
    key: str = "",
    bulk: bool = False,
    conclude: Callable[[Batch], None] = lambda _: None,
) -> Batch:
    """Any link that clashes with a standing decision is left out, and counted in the batch.

    `conclude` is called in the transaction that completes the batch. If it refuses, nothing of the batch stands.
    """
    links = list(links)
    if unknown := {link.status for link in links} - set(Decision.VERDICTS):
        raise KgalignError(f"A link that is {min(unknown)} is not a decision.")
    batch = Batch(alignment=alignment, author=author, title=title, key=key, bulk=bulk)
    pieces, sources, begun = deque(chunks(links, ROWS_A_PIECE)) or deque([[]]), set[str](), False
    try:
        while pieces:
            piece = _Piece(alignment, pieces.popleft())
            with locked(alignment.pk) as current:
                if key and not begun and (earlier := current.batches.filter(key=key, author=author).first()):
                    return earlier
                sources |= _record_piece(current, batch, piece, last=not pieces)
                if batch.complete:
                    conclude(batch)
                    follow_batch(current, batch, sources)
            begun = True
    except KgalignError:
        if begun:
            undo_batch(batch, author)
        raise
    return batch


def check_no_batch_under_way(alignment: Alignment) -> None:
    if alignment.batches.filter(complete=False).exists():
        raise Conflict("A large import or acceptance is being written or taken back. Try again in a minute.")


class _Piece:
    """Some links, with all that can be looked up before the lock is taken."""

    def __init__(self, alignment: Alignment, links: Sequence[Link]) -> None:
        self.links, self.versions = links, (alignment.source_id, alignment.target_id)
        self.sources = numbers_of(alignment.source_id, (link.source_id for link in links))
        self.targets = numbers_of(alignment.target_id, (link.target_id for link in links))
        pairs = [(self.sources.get(link.source_id, -1), self.targets.get(link.target_id, -1)) for link in links]
        proposed = proposed_probabilities(alignment, pairs)
        self.probabilities = [proposed.get(pair, link.probability) for link, pair in zip(links, pairs, strict=True)]


def _record_piece(alignment: Alignment, batch: Batch, piece: _Piece, *, last: bool) -> set[str]:
    """Returns the sources that it decided."""
    if piece.versions != (alignment.source_id, alignment.target_id):
        raise Conflict("The alignment has just moved to another version of a graph. Try again.")
    if batch.pk is None and not batch.bulk:
        # Or this one would leave out, as decided already, links that are about to be taken back.
        check_no_batch_under_way(alignment)
    if batch.pk and Batch.objects.filter(pk=batch.pk, undone__isnull=False).exists():
        raise Conflict("Writing these decisions was held up for too long, so they were taken back. Try again.")
    screen, rows = _Screen(alignment, piece.sources, piece.targets), []
    for link, probability in zip(piece.links, piece.probabilities, strict=True):
        if cause := screen.admit(link):
            batch.left_out.setdefault(cause, [0, link.source_id.replace("\0", "")])[0] += 1
        else:
            rows.append((link.status.value, link.source_id, link.target_id, probability, link.by_search, None))
    batch.recorded += len(rows)
    _save(batch, complete=last)
    _append(alignment, batch, batch.author, rows)
    return {row[1] for row in rows}


class _Screen:
    """The standing decisions that a batch could clash with, its own earlier rows among them."""

    def __init__(self, alignment: Alignment, sources: dict[str, int], targets: dict[str, int]) -> None:
        self.sources, self.targets, self.cardinality = sources, targets, alignment.cardinality
        self.said: dict[tuple[str, str], bool] = {}  # whether the pair was linked; no counterpart has the target ""
        self.linked_sources: set[str] = set()
        self.linked_targets: set[str] = set()
        rows = standing(alignment).values_list("source_identifier", "target_identifier", "kind")
        for column, identifiers in ("source_identifier", sources), ("target_identifier", targets):
            for chunk in chunks(identifiers):
                for source, target, kind in rows.filter(**{f"{column}__in": chunk}):
                    self._add(source, target, kind in Decision.LINKS)

    def _add(self, source: str, target: str, linked: bool) -> None:
        self.said[source, target] = linked
        if linked:
            self.linked_sources.add(source)
            self.linked_targets.add(target)

    def admit(self, link: Link) -> str:
        """Take the link in, or say why not."""
        cause = self._misfit(link) or self._clash(link.source_id, link.target_id, link.status.positive)
        if not cause:
            self._add(link.source_id, link.target_id, link.status.positive)
        return cause

    def _misfit(self, link: Link) -> str:
        if link.source_id not in self.sources:
            return "the source is not in its graph"
        if link.status == Kind.NO_COUNTERPART.value:
            return "no counterpart was claimed together with a target" if link.target_id else ""
        return "" if link.target_id in self.targets else "the target is not in its graph"

    def _clash(self, source: str, target: str, linked: bool) -> str:
        if (source, target) in self.said:
            return "the same was already decided" if self.said[source, target] == linked else "the opposite was decided"
        if linked and (source, "") in self.said:
            return "the source was found to have no counterpart"
        one_a_source = linked and self.cardinality != Cardinality.MANY_TO_MANY
        if (one_a_source or not target) and source in self.linked_sources:
            return "the source already has a link"
        if linked and self.cardinality == Cardinality.ONE_TO_ONE and target in self.linked_targets:
            return "the target already has a link, and this alignment is one-to-one"
        return ""


def _save(batch: Batch, *, complete: bool) -> None:
    """Each piece puts off the job that stands by, and the last one dismisses it."""
    watched, batch.complete = not batch.complete, complete
    batch.save()
    if not (watched or complete):
        enqueue(TAKE_BACK, title=f"If it is interrupted, take back: {batch}", arguments={"batch": batch.pk})
    waiting = Job.objects.filter(state=Job.State.QUEUED, kind=TAKE_BACK, arguments__batch=batch.pk)
    if not complete:
        waiting.update(due_at=timezone.now() + settings.JOB_LEASE)
    elif watched:
        waiting.delete()


def _append(alignment: Alignment, batch: Batch, author: User, rows: Sequence[Row]) -> None:
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    common = alignment.pk, batch.pk, author.pk, now, alignment.current_run_id, alignment.target_id, False, ""
    insert_rows(Decision, BATCH_COLUMNS, (common + row for row in rows))


def _reversals(kind: str, decisions: Iterable[tuple[int, str, str]]) -> list[Row]:
    return [(kind, source, target, None, False, pk) for pk, source, target in decisions]


def undo_batch(batch: Batch, user: User) -> Batch:
    """Take back all of a batch that still stands. Doing so twice is harmless."""
    sources, reached = set(batch.decisions.values_list("source_identifier", flat=True)), 0
    made = batch.decisions.filter(kind__in=Decision.VERDICTS, undoing__isnull=True).order_by("pk")
    while True:
        with locked(batch.alignment_id) as alignment:
            batch.refresh_from_db()
            if batch.undone and batch.complete:
                return batch
            batch.undone, batch.undone_by = batch.undone or timezone.now(), batch.undone_by or user
            later = made.filter(pk__gt=reached).values_list("pk", "source_identifier", "target_identifier")
            piece = list(later[:ROWS_A_PIECE])
            sources.update(source for _, source, _ in piece)
            _save(batch, complete=len(piece) < ROWS_A_PIECE)
            _append(alignment, batch, user, _reversals(Kind.UNDONE.value, piece))
            if batch.complete:
                follow_batch(alignment, batch, sources)
                return batch
        reached = piece[-1][0]


def _take_back_interrupted(work: Work) -> None:
    batch = Batch.objects.filter(pk=work.job.arguments["batch"]).first()
    if batch is None:
        return
    with work.batch():
        lock(batch.alignment_id)
        batch.refresh_from_db()
        if batch.complete:
            return
        batch.undone, batch.undone_by = batch.undone or timezone.now(), batch.undone_by or batch.author
        batch.save()
    undo_batch(batch, batch.undone_by)


def reopen(alignment: Alignment, author: User, decision_ids: Iterable[int], title: str, key: str = "") -> Batch:
    """Withdraw decisions whose entities have changed in a new version of a graph. Their cases say so."""
    with locked(alignment.pk) as alignment:
        verdicts = Decision.objects.filter(undoing__isnull=True, kind__in=Decision.VERDICTS)
        entries = verdicts.values_list("alignment", "pk", "source_identifier", "target_identifier")
        found = [row for chunk in chunks(set(decision_ids)) for row in entries.filter(pk__in=chunk)]
        rows = _reversals(Kind.REOPENED.value, (row[1:] for row in found if row[0] == alignment.pk))
        batch = Batch.objects.create(alignment=alignment, author=author, title=title, key=key, recorded=len(rows))
        _append(alignment, batch, author, rows)
        follow_batch(alignment, batch, {row[1] for row in rows})
    return batch


def reinstate(alignment: Alignment, user: User, reopened: Batch) -> int:
    """Under the lock, say again what a batch reopened, in its authors' names. Whatever stands by now prevails.

    The alignment must be back on the versions that it had then, with no run under review. Returns how many hold again.
    """
    withdrawn = Decision.objects.filter(undoing__batch=reopened, opinion=False, batch__undone=None).order_by("pk")
    note, count = f"Reinstated when {user.get_username()} moved back to the version that it was made on.", 0
    for piece in chunks(withdrawn.values_list("pk", flat=True)):
        decisions = list(Decision.objects.filter(pk__in=piece).order_by("pk"))
        links = [Link(old.source_identifier, old.target_identifier, Status(old.kind)) for old in decisions]
        known = _Piece(alignment, links)
        screen = _Screen(alignment, known.sources, known.targets)
        fitting = [decision for decision, link in zip(decisions, links, strict=True) if not screen.admit(link)]
        for decision in fitting:
            decision.pk, decision.key, decision.replaces, decision.note = None, None, None, note
        count += len(Decision.objects.bulk_create(fitting))
    reopened.undone, reopened.undone_by = timezone.now(), user
    reopened.save()
    return count


JOBS = [JobKind(TAKE_BACK, Queue.IMPORT, _take_back_interrupted)]

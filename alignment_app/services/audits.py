"""Accept by audit: fix a band and a random sample, judge the sample blind, then accept the rest in one act."""

import secrets
from collections.abc import Iterator

from django.contrib.auth.models import User
from django.db.models import Max

from alignment_app.models.alignments import Alignment
from alignment_app.models.audits import Audit, AuditedLink
from alignment_app.models.bulk import chunks, insert_rows
from alignment_app.models.decisions import Batch, Decision
from alignment_app.models.graphs import Entity
from alignment_app.queries.access import access_to
from alignment_app.queries.audits import band, sample_of, tally
from alignment_app.queries.decisions import Position, positions
from alignment_app.services.batches import record_batch, undo_batch
from alignment_app.services.bulk_actions import may_act_in_bulk
from alignment_app.services.cases import locked
from alignment_app.services.decisions import Conflict, decide, undo
from reasoning.errors import KgalignError
from reasoning.links import Link, Status
from reasoning.review.audit import CONFIDENCE, draw_sample, percent_above

Verdict = AuditedLink.Verdict
LARGEST_SAMPLE = 10_000


def start_audit(alignment: Alignment, user: User, lowest: float, highest: float, size: int) -> Audit:
    if not (0.5 <= lowest <= highest <= 1 and 1 <= size <= LARGEST_SAMPLE):
        raise KgalignError(f"A band runs upwards between 50% and 100%, and a sample has 1 to {LARGEST_SAMPLE:,} links.")
    run = alignment.current_run
    if run is None:
        raise KgalignError("There are no links to audit until a run has found some.")
    pairs = list(band(run, lowest, highest).order_by("source", "target").values_list("source", "target"))
    if not pairs:
        raise KgalignError("No undecided link has a probability in that band.")
    audit = Audit(alignment=alignment, run=run, author=user, lowest=lowest, highest=highest, population=len(pairs))
    audit.size, audit.random_seed = min(size, len(pairs)), secrets.randbits(63)
    drawn = draw_sample(audit.population, audit.size, audit.random_seed).tolist()
    places = {position: place for place, position in enumerate(drawn, 1)}
    with locked(alignment.pk) as alignment:
        _check_current(audit, alignment)
        audit.number = alignment.audits.aggregate(last=Max("number", default=0))["last"] + 1
        audit.save()
        rows = ((audit.pk, *pair, places.get(position), "") for position, pair in enumerate(pairs))
        insert_rows(AuditedLink, ["audit_id", "source", "target", "place", "verdict"], rows)
    return audit


def _check_current(audit: Audit, alignment: Alignment) -> None:
    if (audit.run.source_id, audit.run.target_id) != (alignment.source_id, alignment.target_id):
        raise Conflict(f"{audit.run} was made on other versions of the graphs. Audit a newer run.")


def judge(audit: Audit, user: User, place: int, verdict: str) -> None:
    """Record a verdict on one link of the sample. Right and wrong are decisions too, like any other."""
    with locked(audit.alignment_id) as alignment:
        _check_current(audit, alignment)
        link = sample_of(audit).filter(place=place).first()
        if link is None or verdict not in Verdict.values:
            raise KgalignError(f"The sample has the places 1 to {audit.size}, each right, wrong or skipped.")
        if link.verdict and link.verdict != verdict:
            raise Conflict(f"That link has already been judged: {link.verdict}.")
        if not link.verdict:
            link.verdict = verdict
            link.decision = None if verdict == Verdict.SKIPPED else _decide(alignment, user, link)
            link.save()


def _decide(alignment: Alignment, user: User, link: AuditedLink) -> Decision:
    """The decision that says this: one that stands already, or else a new one."""
    (pair,) = _by_identifier(link.audit, [(link.source, link.target)])
    position = positions(alignment, [pair.source_id])[pair.source_id]
    right = link.verdict == Verdict.RIGHT
    if said := _saying(position, pair.target_id, right, user):
        return said
    kind = Decision.Kind.CONFIRMED if right else Decision.Kind.REJECTED
    try:
        return decide(alignment, user, kind, pair.source_id, pair.target_id, evidence={"audit": link.audit.pk}).decision
    except Conflict as conflict:
        raise Conflict(f"{conflict} Or skip this link, which counts it as wrong.") from conflict


def _saying(position: Position, target_id: str, right: bool, user: User) -> Decision | None:
    mine = [entry for entry in position.opinions if entry.author_id == user.pk]
    for entry in (*position.links, *position.rejections, *mine):
        if entry.target_identifier == target_id and (entry.kind in Decision.LINKS) == right:
            return entry
    return None


def take_back(audit: Audit, user: User, place: int) -> None:
    """Undo a verdict, and the decision that it made. The same link then comes up again."""
    with locked(audit.alignment_id):
        audit.refresh_from_db()
        if audit.accepted:
            raise Conflict("The band was accepted on these verdicts. Undo that first.")
        for link in sample_of(audit).filter(place=place):
            made = link.decision if link.decision and link.decision.evidence == {"audit": audit.pk} else None
            if made and not Decision.objects.filter(undoes=made).exists():
                undo(made, user)
            link.verdict, link.decision = "", None
            link.save()


def accept(audit: Audit, user: User) -> Batch:
    """Accept the links that were not sampled. Any that a curator has decided since keeps that decision."""
    audit.refresh_from_db()
    if audit.acceptance and audit.accepted:
        return audit.acceptance
    access = access_to(user, audit.alignment_id)
    if not (access and may_act_in_bulk(access)):
        raise KgalignError("Under double review only an admin may accept a band.")
    _check_current(audit, access.alignment)

    def conclude(batch: Batch) -> None:
        audit.refresh_from_db()
        if audit.accepted or _finding(audit) != batch.title:
            raise Conflict("Somebody has just accepted this band, or changed a verdict of its sample.")
        audit.acceptance = batch
        audit.save(update_fields=["acceptance"])

    title, unseen = _finding(audit), list(audit.links.filter(place=None).values_list("source", "target"))
    return record_batch(access.alignment, user, _by_identifier(audit, unseen), title, conclude=conclude)


def _finding(audit: Audit) -> str:
    found = tally(audit)
    if found.bound is None:
        raise Conflict(f"{audit.size - found.judged:,} links of the sample have yet to be judged.")
    return (
        f"{audit}: {found.errors:,} of {audit.size:,} sampled links were wrong, so at most "
        f"{percent_above(found.bound)} of the band is, with {CONFIDENCE:.0%} confidence"
    )


def undo_acceptance(audit: Audit, user: User) -> None:
    if audit.acceptance:
        undo_batch(audit.acceptance, user)


def _by_identifier(audit: Audit, pairs: list[tuple[int, int]]) -> Iterator[Link]:
    sources = _identifiers(audit.run.source_id, {source for source, _ in pairs})
    targets = _identifiers(audit.run.target_id, {target for _, target in pairs})
    return (Link(sources[source], targets[target], Status.AUDITED) for source, target in pairs)


def _identifiers(version: int, numbers: set[int]) -> dict[int, str]:
    entities = Entity.objects.filter(version=version).values_list("number", "identifier")
    return dict(row for chunk in chunks(numbers) for row in entities.filter(number__in=chunk))

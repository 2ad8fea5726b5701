"""Creating, changing and deleting alignments and their runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.db.models import Count

from alignment_app.models.access import Role
from alignment_app.models.alignments import Alignment
from alignment_app.models.audits import AuditedLink
from alignment_app.models.bulk import delete_rows
from alignment_app.models.decisions import Decision
from alignment_app.models.graphs import GraphVersion
from alignment_app.models.runs import Run
from alignment_app.models.votes import Vote
from alignment_app.queries.decisions import standing
from alignment_app.services.cases import locked
from alignment_app.services.exports import delete_export_files
from alignment_app.services.graph_archives import import_archive_links
from alignment_app.services.link_imports import import_links
from alignment_app.services.members import set_role
from alignment_app.services.runs import cancel_run
from reasoning.errors import KgalignError
from reasoning.settings import Cardinality


@dataclass(frozen=True)
class Created:
    alignment: Alignment
    seed_count: int
    warnings: list[str]


def create_alignment(
    user: User,
    name: str,
    source: GraphVersion,
    target: GraphVersion,
    *,
    cardinality: str = Cardinality.ONE_TO_ONE,
    types: Sequence[str] = (),
    seeds: File[Any] | None = None,
) -> Created:
    """If the seeds are refused, no alignment is left behind."""
    if source == target:
        raise KgalignError("Choose two different graphs.")
    alignment = Alignment(name=name or f"{source.graph} to {target.graph}"[:200], source=source, target=target)
    alignment.cardinality, alignment.types = str(Cardinality(cardinality)), _known_types(alignment, types)
    with transaction.atomic():
        versions = GraphVersion.objects.select_for_update().filter(pk__in=[source.pk, target.pk]).order_by("pk")
        if [version.state for version in versions] != [GraphVersion.State.READY] * 2:
            raise KgalignError("Both graphs must have been read before they can be aligned.")
        alignment.save()
        set_role(alignment, user, Role.ADMIN)
    # Outside that transaction, because reading a long file must not keep curators of other alignments waiting.
    try:
        warnings = import_links(alignment, user, seeds, "seeds").warnings if seeds else []
        warnings += import_archive_links(alignment, user)
    except Exception:
        delete_alignment(alignment)
        raise
    return Created(alignment, standing(alignment).count(), warnings)


def change_alignment(
    alignment: Alignment, *, name: str, cardinality: str, double_review: bool, types: Sequence[str] = ()
) -> Alignment:
    """A run keeps the cardinality and types that it started with; the next one takes the new ones."""
    with locked(alignment.pk) as alignment:
        if cardinality != alignment.cardinality:
            _check_links_fit(alignment, Cardinality(cardinality))
        alignment.name, alignment.cardinality, alignment.double_review = name, str(cardinality), double_review
        alignment.types = _known_types(alignment, types)
        alignment.save(update_fields=["name", "cardinality", "types", "double_review"])
    return alignment


def _known_types(alignment: Alignment, types: Sequence[str]) -> list[str]:
    known = {id_ for id_, _ in (*alignment.source.classes, *alignment.target.classes)}
    if unknown := set(types) - known:
        raise KgalignError(f"Neither graph has the type {min(unknown)!r}.")
    return sorted(set(types))


def _check_links_fit(alignment: Alignment, cardinality: Cardinality) -> None:
    single = {Cardinality.ONE_TO_ONE: ["source", "target"], Cardinality.MANY_TO_ONE: ["source"]}.get(cardinality, [])
    for side in single:
        ends = standing(alignment).filter(kind__in=Decision.LINKS).values_list(f"{side}_identifier")
        for identifier, links in ends.annotate(links=Count("pk")).filter(links__gt=1)[:1]:
            raise KgalignError(f"This cannot be {cardinality} while the {side} {identifier} has {links} links.")


def delete_run(run: Run) -> None:
    """Its candidates and votes go. Decisions made on them stay."""
    with locked(run.alignment_id) as alignment:
        run.refresh_from_db()
        if run.active or alignment.current_run_id == run.pk:
            raise KgalignError(f"{run} is still going or under review, so it cannot be deleted.")
        if run.audits.exists():
            raise KgalignError(f"{run} is kept as the record of its audits.")
    _empty(run)
    run.delete()


def delete_alignment(alignment: Alignment) -> None:
    """Everything goes but the graphs. The decisions go last and at once, so an interruption loses none of them."""
    Alignment.objects.filter(pk=alignment.pk).update(current_run=None)
    for run in alignment.runs.all():
        cancel_run(run)
        _empty(run)
    with locked(alignment.pk) as alignment:
        delete_export_files(alignment)
        alignment.delete()


def _empty(run: Run) -> None:
    """Clear away the rows that are too many for one transaction."""
    Run.objects.filter(pk=run.pk).update(retrieved=None)
    votes, audited = Vote.objects.filter(ballot__run=run), AuditedLink.objects.filter(audit__run=run)
    cases = run.cases.order_by("source")  # as they were written, so that each batch touches few pages
    for rows in (run.census.all(), cases, run.claims.all(), run.candidates.all(), votes, audited):
        delete_rows(rows)
    run.candidate_file.delete(save=False)

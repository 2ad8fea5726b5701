"""What an audit has shown so far, and the bands that there are to audit."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum

from alignment_app.models.audits import Audit, AuditedLink
from alignment_app.models.cases import Claim
from alignment_app.models.decisions import Decision
from alignment_app.models.runs import Run
from reasoning.review.audit import error_bound, most_wrong_unseen, percent_above
from reasoning.review.outlook import LINKED

Verdict = AuditedLink.Verdict
USUAL_BANDS = (0.999, 0.99, 0.95, 0.9, 0.5)


@dataclass(frozen=True)
class Tally:
    audit: Audit
    judged: int
    errors: int  # wrong, skipped, or judged right and taken back since

    @property
    def complete(self) -> bool:
        return self.judged == self.audit.size

    @property
    def unseen(self) -> int:
        return self.audit.population - self.audit.size

    @property
    def bound(self) -> float | None:
        """The share of the band that may be wrong. There is none until the whole sample is judged."""
        return error_bound(self.errors, self.audit.size) if self.complete else None

    @property
    def bound_in_words(self) -> str:
        return "" if self.bound is None else percent_above(self.bound)

    @property
    def most_wrong_unseen(self) -> int | None:
        return most_wrong_unseen(self.errors, self.audit.size, self.audit.population) if self.complete else None


def sample_of(audit: Audit) -> QuerySet[AuditedLink]:
    return audit.links.filter(place__isnull=False).order_by("place")


def tally(audit: Audit) -> Tally:
    taken_back = Exists(Decision.objects.filter(undoes=OuterRef("decision")))
    errors = Q(verdict__in=[Verdict.WRONG, Verdict.SKIPPED]) | Q(taken_back)
    counts = sample_of(audit).exclude(verdict="").aggregate(judged=Count("pk"), errors=Count("pk", filter=errors))
    return Tally(audit, **counts)


def next_to_judge(audit: Audit) -> AuditedLink | None:
    return sample_of(audit).filter(verdict="").first()


def band(run: Run, lowest: float, highest: float) -> QuerySet[Claim]:
    """The undecided links that the engine stands behind with a probability in this range."""
    links = Claim.objects.filter(run=run, verdict=Claim.Verdict.OPEN, probability__gt=LINKED)
    return links.filter(probability__gte=lowest, probability__lte=highest)


@dataclass(frozen=True)
class BandSize:
    lowest_percent: float
    links: int
    expected_errors: float


def usual_bands(run: Run) -> list[BandSize]:
    parts = {
        f"{name}{place}": total("probability", filter=Q(probability__gte=lowest))
        for place, lowest in enumerate(USUAL_BANDS)
        for name, total in (("links", Count), ("right", Sum))
    }
    totals = band(run, 0, 1).aggregate(**parts)
    return [
        BandSize(lowest * 100, totals[f"links{place}"], totals[f"links{place}"] - (totals[f"right{place}"] or 0))
        for place, lowest in enumerate(USUAL_BANDS)
    ]

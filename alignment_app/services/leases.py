"""Handing out cases, so that no two curators get the same one. A lease only steers: it never blocks a decision."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from alignment_app.models.cases import Case
from alignment_app.models.runs import Run
from alignment_app.queries.cases import unheld
from alignment_app.queries.decisions import numbers_of

LEASE = timedelta(minutes=5)  # an open page renews it


def hold(case: Case, user: User) -> bool:
    """Take or renew the lease, unless another curator has it."""
    now = timezone.now()
    if case.holder_id == user.pk and case.held_until and case.held_until > now + LEASE * 0.8:
        return True
    return bool(unheld(Case.objects.filter(pk=case.pk), user).update(holder=user, held_until=now + LEASE))


def release(run: Run | None, source_id: str, user: User) -> None:
    if run:
        sources = numbers_of(run.source_id, [source_id]).values()
        Case.objects.filter(run=run, source__in=sources, holder=user).update(holder=None, held_until=None)


def take_first(cases: QuerySet[Case], user: User) -> Case | None:
    """Whoever loses the race for a case tries the next."""
    while case := unheld(cases, user).first():
        if hold(case, user):
            return case
    return None

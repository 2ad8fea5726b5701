"""The end of a run, which retrieval and voting both reach."""

from django.utils import timezone

from alignment_app.models.runs import Run


def end_run(run: Run, state: Run.State, error: str = "") -> None:
    """The first ending stands: a job that finishes just after a cancel does not turn it into success."""
    active = Run.objects.filter(pk=run.pk, state__in=Run.ACTIVE)
    active.update(state=state, error=error, ended=timezone.now())
    run.refresh_from_db(fields=["state", "error", "ended"])

"""The site's workers and jobs, and whether it is up."""

from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from alignment_app import jobs
from alignment_app.jobs.kinds import is_housekeeping
from alignment_app.models.jobs import Job
from alignment_app.queries.jobs import listed_jobs, queue_summaries, workers_with_jobs
from alignment_app.views.access import site_admin


@site_admin
def job_list(request: HttpRequest) -> HttpResponse:
    state = request.GET.get("state", "")
    counts = Job.objects.aggregate(**{name: Count("pk", filter=Q(state=name)) for name in Job.State.values})
    page = Paginator(listed_jobs(state), 50).get_page(request.GET.get("page"))
    context = {
        "queues": queue_summaries(),
        "workers": workers_with_jobs(),
        "counts": counts,
        "retriable": [job for job in page if job.state != Job.State.DONE and is_housekeeping(job)],
        "state": state,
        "page": page,
    }
    return render(request, "jobs/list.html", context)


@site_admin
@require_POST
def job_cancel(request: HttpRequest, job_id: int) -> HttpResponse:
    jobs.cancel(Job.objects.filter(pk=job_id))
    return redirect("job_list")


@site_admin
@require_POST
def job_retry(request: HttpRequest, job_id: int) -> HttpResponse:
    """Only housekeeping. An upload or a run is tried again from its own page."""
    if is_housekeeping(job := get_object_or_404(Job, pk=job_id)):
        jobs.retry(job)
    return redirect("job_list")


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """200 while the database answers; without it, the error handler says 503."""
    Job.objects.exists()
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [
    path("healthz", health, name="health"),
    path("jobs/", job_list, name="job_list"),
    path("jobs/<int:job_id>/cancel/", job_cancel, name="job_cancel"),
    path("jobs/<int:job_id>/retry/", job_retry, name="job_retry"),
]

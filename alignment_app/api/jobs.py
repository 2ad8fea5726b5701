"""The site's jobs and workers."""

from typing import Any

from django.shortcuts import get_object_or_404

from alignment_app import jobs
from alignment_app.api.endpoints import SITE_ADMIN, Call, endpoint
from alignment_app.api.paging import PAGING, page_of, page_shape
from alignment_app.api.shapes import choice, flag, moment, shape, text, whole
from alignment_app.jobs.kinds import is_housekeeping
from alignment_app.models.jobs import Job, Queue
from alignment_app.queries.jobs import listed_jobs, queue_summaries, workers_with_jobs
from reasoning.errors import KgalignError

JOB_AT = "jobs/<int:job_id>"

JOB = shape(
    "Job",
    id=whole(),
    title=text(),
    queue=choice(Queue),
    state=choice(Job.State),
    step=text(),
    done=whole(),
    total=whole(help_text="0 when it is not known."),
    error=text(),
    attempts=whole(),
    run=whole("run_id", allow_null=True),
    version=whole("version_id", allow_null=True),
    created=moment("created_at"),
    ended=moment("ended_at", allow_null=True),
)
FILTERS = shape("JobFilters", PAGING, state=choice(Job.State, required=False))
QUEUE = shape("Queue", name=choice(Queue), workers=whole(), running=whole(), queued=whole())
WORKER = shape(
    "Worker",
    host=text(),
    pid=whole(),
    queue=choice(Queue),
    alive=flag(),
    seen=moment("seen_at"),
    running=JOB(many=True),
)


@endpoint("GET workers", SITE_ADMIN, shape("Workers", queues=QUEUE(many=True), workers=WORKER(many=True)))
def get_workers(call: Call) -> Any:
    """See each queue's load, and what each worker is doing."""
    return {"queues": queue_summaries(), "workers": workers_with_jobs()}


@endpoint("GET jobs", SITE_ADMIN, page_shape(JOB), query=FILTERS)
def list_jobs(call: Call) -> Any:
    """List jobs, the newest first."""
    return page_of(listed_jobs(call.query.get("state", "")), call.query)


@endpoint(f"POST {JOB_AT}/cancel", SITE_ADMIN, JOB)
def cancel_job(call: Call, job_id: int) -> Any:
    """Cancel a job, unless it has ended."""
    jobs.cancel(Job.objects.filter(pk=job_id))
    return get_object_or_404(Job, pk=job_id)


@endpoint(f"POST {JOB_AT}/retry", SITE_ADMIN, JOB)
def retry_job(call: Call, job_id: int) -> Any:
    """Resume a housekeeping job that failed or was cancelled."""
    if not is_housekeeping(job := get_object_or_404(Job, pk=job_id)):
        raise KgalignError("This job belongs to an upload, a run or a test. Start that again.")
    jobs.retry(job)
    job.refresh_from_db()
    return job

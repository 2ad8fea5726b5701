import errno
import threading
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.urls import reverse
from django.utils import timezone

from alignment_app.cli.supervisor import cause_of_death
from alignment_app.jobs import JobKind, Work, cancel, enqueue, heartbeat, lifecycle
from alignment_app.jobs.kinds import known_kinds
from alignment_app.jobs.work import attempt
from alignment_app.models.graphs import KnowledgeGraph
from alignment_app.models.jobs import Job, Worker
from alignment_app.outages import FULL_DISK
from reasoning.errors import Cancelled, KgalignError
from tests.alignment_app.working import drain

pytestmark = pytest.mark.django_db


class Killed(BaseException):
    """Like a kill, it leaves the job's row as it was."""


@pytest.fixture
def job_of(monkeypatch):
    def make(handle, on_end=None):
        kind = JobKind(f"test {len(known_kinds())}", "import", handle, on_end)
        monkeypatch.setitem(known_kinds(), kind.name, kind)
        return enqueue(kind.name, title="A test")

    return make


def fresh(job):
    return Job.objects.get(pk=job.pk)


def time_passes():
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def written():
    return sorted(KnowledgeGraph.objects.values_list("name", flat=True))


def raising(error):
    def handle(_):
        raise error

    return handle


def drain_through_kills(limit=50):
    for _ in range(limit):
        try:
            return drain()
        except Killed:
            time_passes()
    raise AssertionError("the job never ended")


def test_a_job_killed_in_every_batch_writes_each_batch_once(job_of):
    struck = set()

    def handle(work):
        for number in range(work.checkpoint.get("next", 0), 10):
            with work.batch(next=number + 1):
                KnowledgeGraph.objects.create(name=str(number))
                if number not in struck:
                    struck.add(number)
                    raise Killed

    job = job_of(handle)
    drain_through_kills()
    assert written() == list("0123456789")
    assert (fresh(job).state, fresh(job).attempts) == ("done", 11)


def test_a_job_that_keeps_killing_its_worker_fails(job_of):
    ended = []
    job = job_of(raising(Killed), ended.append)
    drain_through_kills()
    assert fresh(job).state == "failed"
    assert fresh(job).error.startswith("Given up after 5 attempts.")
    assert ended == [job]


def test_the_last_batch_is_not_repeated_after_a_kill(job_of):
    def handle(work):
        with work.last_batch():
            KnowledgeGraph.objects.create(name="once")
        raise Killed

    job = job_of(handle)
    drain_through_kills()
    assert (written(), fresh(job).state) == (["once"], "done")


def test_a_superseded_worker_can_write_nothing(job_of):
    job = job_of(print)
    slow = Work(lifecycle.claim(job.pk, None))
    assert lifecycle.claim(job.pk, None) is None
    time_passes()
    successor = lifecycle.claim(job.pk, None)

    with pytest.raises(Cancelled), slow.batch(place=1):
        KnowledgeGraph.objects.create(name="stale")
    with pytest.raises(Cancelled):
        slow.progress("Still here")
    assert written() == []
    assert (fresh(job).lease, fresh(job).checkpoint) == (successor.lease, {})


def test_the_heartbeat_keeps_the_lease_of_a_silent_handler(job_of):
    def handle(work):
        time_passes()
        heartbeat.beat(Worker(host="here", pid=1, queue="import"))
        assert not lifecycle.claimable().exists()

    job = job_of(handle)
    drain()
    assert fresh(job).state == "done"


def test_a_worker_that_is_deaf_to_its_own_calls_gives_up(job_of, settings, monkeypatch):
    settings.JOB_LEASE = timedelta(0)
    outcomes = [True] * 11 + [False] + [True] * 9  # taken from the end; a broker that is down proves nothing
    monkeypatch.setattr(heartbeat, "wake", lambda queue: outcomes.pop())
    job_of(print)
    heartbeat.beat_while_listening("import")
    assert outcomes == []


def test_cancelling_stops_the_handler_and_ends_the_job_once(job_of):
    ended = []

    def handle(work):
        work.progress("Counting", 1, 3)
        cancel(Job.objects.all())
        work.progress("Writing")
        KnowledgeGraph.objects.create(name="too late")

    job = job_of(handle, ended.append)
    drain()
    job = fresh(job)
    assert (job.state, job.step, job.done, job.total) == ("cancelled", "Counting", 1, 3)
    assert (written(), ended) == ([], [job])


def test_clearing_up_that_was_cut_short_is_done_again(job_of):
    calls = []

    def on_end(job):
        calls.append(job.state)
        if len(calls) == 1:
            raise Killed

    job_of(print, on_end)
    with pytest.raises(Killed):
        cancel(Job.objects.all())
    for _ in range(2):
        time_passes()
        lifecycle.settle_overdue("import")
    assert calls == ["cancelled", "cancelled"]


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (KgalignError("a.csv, line 3: \0 \ud800"), r"a.csv, line 3: \0 \ud800"),
        (OSError(errno.ENOSPC, "No space left on device"), FULL_DISK),
        (MemoryError(), "The worker ran out of memory."),
        (KeyError("x"), "Unexpected error (KeyError: 'x'). The worker's log has the details."),
    ],
)
def test_an_error_fails_the_job_at_once_with_its_cause(job_of, error, message):
    job = job_of(raising(error), on_end=print)
    attempt(job.pk, None)
    assert (fresh(job).state, fresh(job).error, fresh(job).attempts) == ("failed", message, 1)


def test_housekeeping_waits_out_a_full_disk(job_of):
    job = job_of(raising(OSError(errno.ENOSPC, "No space left on device")))
    for _ in range(2 * lifecycle.MAX_STALLS):
        drain()
        time_passes()
    assert (fresh(job).state, fresh(job).error) == ("queued", FULL_DISK)


def test_a_lost_database_only_delays_the_job(job_of):
    def handle(work):
        if work.job.attempts == 1:
            raise OperationalError("server closed the connection unexpectedly")

    job = job_of(handle)
    drain()
    assert fresh(job).state == "queued"
    time_passes()
    drain()
    assert (fresh(job).state, fresh(job).error) == ("done", "")


def test_a_site_admin_sees_a_failure_and_retries_the_job_from_its_checkpoint(job_of, admin_client):
    def handle(work):
        if not work.checkpoint:
            with work.batch(half=True):
                pass
            raise KgalignError("The server is away.")

    job = job_of(handle)
    drain()
    page, retry = admin_client.get(reverse("job_list"), {"state": "failed"}).text, reverse("job_retry", args=[job.pk])
    assert "The server is away." in page
    assert retry in page
    admin_client.post(retry)
    drain()
    assert fresh(job).state == "done"


@pytest.mark.parametrize(("failure", "state"), [("", "done"), ("No such model.", "failed")])
def test_one_worker_does_the_chunks_that_it_waits_for(job_of, failure, state):
    def chunk(_):
        if failure:
            raise KgalignError(failure)

    parent = job_of(lambda work: work.wait_for(Job.objects.exclude(pk=work.job.pk), lambda done: None))
    for _ in range(3):
        job_of(chunk)
    attempt(parent.pk, None)
    assert (fresh(parent).state, fresh(parent).error) == (state, failure)


def test_stopping_a_worker_costs_its_job_no_attempt(job_of):
    job = job_of(lambda work: None)
    for pid in range(2 * lifecycle.MAX_STALLS):
        assert lifecycle.claim(job.pk, Worker.objects.create(host="here", pid=pid, queue="import"))
        lifecycle.release(Worker.objects.all())
    drain()
    assert fresh(job).state == "done"


@pytest.mark.parametrize(("status", "cause"), [(-9, "ran out of memory"), (-11, "Segmentation fault"), (3, "status 3")])
def test_a_job_that_is_given_up_says_how_its_workers_died(job_of, status, cause):
    job = job_of(print)
    while lifecycle.claim(job.pk, Worker.objects.create(host="here", pid=1, queue="import")):
        lifecycle.release(Worker.objects.all(), cause_of_death(status))
    assert (fresh(job).state, cause in fresh(job).error) == ("failed", True)


def in_threads(*functions):
    def run(function):
        try:
            function()
        finally:
            connection.close()

    threads = [threading.Thread(target=run, args=[function]) for function in functions]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


@pytest.mark.django_db(transaction=True)
def test_rival_workers_do_each_job_once(job_of):
    done = []
    jobs = [job_of(lambda work: done.append(work.job.pk)) for _ in range(20)]
    in_threads(*[drain] * 4)
    assert sorted(done) == [job.pk for job in jobs]


@pytest.mark.django_db(transaction=True)
def test_a_curator_gets_to_write_between_a_jobs_batches(job_of):
    started, finished, batches = threading.Event(), threading.Event(), []

    def handle(work):
        while len(batches) < 200 and not finished.is_set():
            with work.batch():
                started.set()
                batches.append(finished.wait(0.02))

    def curate():
        started.wait()
        for number in range(5):
            KnowledgeGraph.objects.create(name=str(number))
        finished.set()

    job_of(handle)
    in_threads(drain, curate)
    assert len(batches) < 50

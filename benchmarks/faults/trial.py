"""One set-up's trial, in a process whose Django is on that set-up's database."""

import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from django.utils import timezone

from alignment_app.models.access import Role
from alignment_app.models.alignments import Alignment
from alignment_app.models.decisions import Decision
from alignment_app.models.jobs import Job, Worker
from alignment_app.models.runs import Run
from alignment_app.models.votes import Vote
from alignment_app.services import accounts, members
from benchmarks.faults.curators import Curator
from benchmarks.faults.killer import Killer
from benchmarks.faults.plan import Findings, Plan
from benchmarks.faults.workload import Workload
from benchmarks.servers import Redis
from benchmarks.site import Site, session_cookie, wait_until
from benchmarks.stand_in import stand_in_server
from reasoning.voting.plan import SERVER_CHUNK

DELAY = 0.4  # seconds that the stand-in takes over a request
SETTLING_SECONDS = 900
SIDE_ENTITIES, SIDE_CASES = 300, 20


class Trial:
    def __init__(self, site: Site, broker: Redis | None, plan: Plan, server_url: str) -> None:
        self._site, self._plan, self._random = site, plan, random.Random(plan.random_seed)
        self._deadline = time.monotonic() + plan.minutes * 60
        self._killer = Killer(site, broker, self._random)
        self._workload = Workload(accounts.first_admin(), server_url)
        self._stop = threading.Event()
        self._curators: list[Curator] = []

    def run(self) -> Findings:
        alignment = self._open_review()
        self._curators = [self._curator(f"curator{number}", alignment) for number in range(self._plan.curators)]
        for curator in self._curators:
            curator.start()
        try:
            self._kill_at_random()
        except TimeoutError as error:
            print(f"Cut short, having {error}", file=sys.stderr)
        self._stop.set()
        self._deadline = time.monotonic() + SETTLING_SECONDS
        self._wait(lambda: not any(curator.is_alive() for curator in self._curators), "the curators to finish")
        with suppress(TimeoutError):
            self._wait(_no_active_jobs, "the jobs to end")
        self._killer.stop()
        return self._findings()

    def _wait(self, condition: Callable[[], object], what: str) -> None:
        wait_until(condition, what, self._deadline - time.monotonic())

    def _open_review(self) -> Alignment:
        """Its voting goes on while the curators work."""
        pair = self._workload.upload(max(self._plan.decisions, 500))
        self._wait(_no_active_jobs, "the graphs to be read")
        run = self._workload.start(pair, cases=self._plan.decisions // 10)
        self._wait(Run.objects.exclude(state=Run.State.RETRIEVING).exists, "the candidates")
        return run.alignment

    def _curator(self, name: str, alignment: Alignment) -> Curator:
        members.set_role(alignment, accounts.add_user(name), Role.CURATOR)
        return Curator(name, session_cookie(name), self._site.port, alignment.pk, self._stop)

    def _kill_at_random(self) -> None:
        """The kills fall at random counts of decisions, each a random moment after new work was queued."""
        steps = self._workload.steps(SIDE_ENTITIES, SIDE_CASES)
        for count in sorted(self._random.sample(range(self._plan.decisions), self._plan.kills)):
            self._wait_for_decisions(count)
            next(steps)
            time.sleep(self._random.uniform(0, 2))
            self._workload.note_rounds()
            self._killer.strike()
            print(f"{self._killer.killed.total()} kills, {self._decided():,} decisions", file=sys.stderr)
        self._wait_for_decisions(self._plan.decisions)

    def _wait_for_decisions(self, count: int) -> None:
        self._wait(lambda: self._decided() >= count, f"{count} decisions")

    def _decided(self) -> int:
        return sum(len(curator.acknowledged) for curator in self._curators)

    def _findings(self) -> Findings:
        stored = Counter(Decision.objects.values_list("note", flat=True))
        errors = list(self._workload.discrepancies())
        for curator in self._curators:
            errors += [stored[note] - 1 for note in curator.acknowledged] + [stored[note] for note in curator.refused]
        stuck = Job.objects.exclude(state=Job.State.DONE)
        for job in stuck:
            print(f"{job.state}: {job.title}. {job.error}", file=sys.stderr)
        return Findings(
            curators=sum(bool(curator.acknowledged) for curator in self._curators),
            decisions=self._decided(),
            resent=sum(curator.resent for curator in self._curators),
            kills=self._killer.killed.total(),
            killed=dict(self._killer.killed),
            jobs=Job.objects.count(),
            resumed_jobs=Job.objects.filter(attempts__gt=1).count(),
            rounds=Vote.objects.count(),
            lost=-sum(error for error in errors if error < 0),
            doubled=sum(error for error in errors if error > 0),
            stuck_jobs=len(stuck),
            server_errors=sum(status >= 500 for curator in self._curators for status in curator.statuses),
        )


def _no_active_jobs() -> bool:
    return not Job.objects.filter(state__in=Job.ACTIVE).exists()


def under_kills(site: Site, broker: Redis | None, plan: Plan) -> Findings:
    with stand_in_server(DELAY) as url:
        return Trial(site, broker, plan, url).run()


def two_worker_speedup(site: Site, cases: int) -> float:
    """The time that one worker takes to vote on these cases, over the time that two take. No other may be running."""
    with stand_in_server(DELAY) as url:
        workload, seconds = Workload(accounts.first_admin(), url), []
        pair = workload.upload(cases)
        for queues in ("import,retrieval,voting", "voting"):
            _add_voting_worker(site, queues)
            # Untimed: a chunk for each worker, since its first one also loads the server's client library.
            _voting_seconds(workload.start(pair, min(cases, 2 * SERVER_CHUNK)))
            seconds.append(_voting_seconds(workload.start(pair, cases)))
    print(f"Voting took {seconds[0]:.1f} s on one worker and {seconds[1]:.1f} s on two", file=sys.stderr)
    return round(seconds[0] / seconds[1], 2)


def _add_voting_worker(site: Site, queues: str) -> None:
    new = Worker.objects.filter(queue="voting", started_at__gt=timezone.now())
    site.start("worker", "--queues", queues)
    wait_until(lambda: new.exists() and _no_active_jobs(), "a worker")


def _voting_seconds(run: Run) -> float:
    wait_until(_no_active_jobs, "the run", 900)
    run.refresh_from_db()
    if not (run.state == Run.State.DONE and run.ended and run.retrieved):
        raise RuntimeError(f"the timed run is {run.state}: {run.error}")
    return (run.ended - run.retrieved).total_seconds()

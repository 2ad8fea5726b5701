"""The time from a decision to the next case, through a real server, on made-up graphs of one shape and two sizes.

Both requests are timed. A browser asks for the next case beforehand, so a curator mostly waits only for the first.
"""

import html
import json
import re
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

from benchmarks.site import Site, session_cookie
from reasoning.formats.builder import GraphBuilder
from reasoning.graph import Graph

SIZES = 1000, 100_000
WARM_UP, TIMED = 20, 200
CANDIDATES = 10
CSRF = "benchmark".ljust(32, "0")


@dataclass(frozen=True)
class Pace:
    entities: int
    median_ms: float
    p95_ms: float
    save_median_ms: float
    healthz_median_ms: float
    healthz_p95_ms: float


def made_up_graph(size: int, side: str) -> Graph:
    """Each entity has three values and three relations, one of them to a hub that grows with the graph."""
    random, builder = np.random.default_rng(0), GraphBuilder()
    neighbours = np.column_stack([random.integers(size, size=(size, 2)), random.integers(20, size=size)])
    for number, near in enumerate(neighbours.tolist()):
        entity = f"{side}{number:06}"
        builder.entity(entity, f"Place {number}")
        for predicate, value in ("code", number), ("founded", 1500 + number % 500), ("area", number % 977 / 10):
            builder.attribute(entity, predicate, str(value))
        for predicate, other in zip(("near", "twinned with", "country"), near, strict=True):
            builder.relation(entity, predicate, f"{side}{other:06}")
    return builder.build()


def prepare(size: int) -> int:
    """Run inside the site. A fifth of the sources are seeds, and half of the rest have a close second candidate."""
    from alignment_app.services.batches import record_batch
    from benchmarks.prepared import alignment_of, run_with_scores, user_called
    from reasoning.links import Link

    alignment = alignment_of(made_up_graph(size, "s"), made_up_graph(size, "t"), "Made up")
    random, seeds = np.random.default_rng(1), size // 5
    record_batch(alignment, user_called("admin"), [Link(f"s{n:06}", f"t{n:06}") for n in range(seeds)], "Seeds")
    free = np.arange(size - seeds)
    steps = random.integers(1, len(free) // CANDIDATES, (len(free), CANDIDATES)).cumsum(axis=1)
    target = seeds + (free[:, None] + steps - steps[:, :1]) % len(free)
    score = random.normal(-5, 2, target.shape)
    score[:, 0] = 10
    score[::2, :2] = random.normal(1, 1, (len(score[::2]), 2))
    source = np.repeat(seeds + free, CANDIDATES).astype(np.int32)
    run_with_scores(alignment, source, target.ravel().astype(np.int32), score.ravel().astype(np.float32))
    return alignment.pk


class Curator:
    """Confirms whatever is proposed, over one open connection."""

    def __init__(self, site: Site, size: int) -> None:
        self.size, self.base = size, f"/alignments/{site.call(prepare, size)}/review/"
        name, session = site.call(session_cookie, "admin", True)
        self.headers = {"Cookie": f"{name}={session}; csrftoken={CSRF}", "X-CSRFToken": CSRF}
        self.connection = HTTPConnection("127.0.0.1", site.port)
        self.page = self.send(f"{self.base}case/")
        self.seconds: list[tuple[float, float, float]] = []

    def send(self, path: str, **form: str) -> str:
        headers = self.headers | {"Content-Type": "application/x-www-form-urlencoded"}
        self.connection.request("POST" if form else "GET", path, urlencode(form) or None, headers)
        response = self.connection.getresponse()
        body = response.read().decode()
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}: {body[:200]}")
        return body

    def read(self, pattern: str) -> str:
        return html.unescape(str(re.findall(pattern, self.page)[0]))

    def decide_and_show_next(self) -> None:
        screen, following = self.read(r'data-screen="(.*?)"'), self.read(r'data-next="(.*?)"')
        target = self.read(r'data-target="(\d+)" class="chosen"')
        start = time.perf_counter()
        outcome = self.send(f"{self.base}decide/", screen=screen, kind="confirmed", target=target)
        saved = time.perf_counter()
        self.page = self.send(f"{self.base}case/?{following}")
        shown = time.perf_counter()
        self.send("/healthz")
        self.seconds.append((shown - start, saved - start, time.perf_counter() - shown))
        if not json.loads(outcome)["finished"]:
            raise RuntimeError("A confirmed case stayed open.")

    def pace(self) -> Pace:
        median, p95 = (np.percentile(self.seconds[WARM_UP:], [50, 95], axis=0) * 1000).tolist()
        return Pace(self.size, median[0], p95[0], median[1], median[2], p95[2])

    def close(self) -> None:
        self.connection.close()


def measure_pace(scratch: Path) -> list[Pace]:
    """The two sites take turns, so that whatever else the machine does falls on both."""
    with ExitStack() as stack:
        curators = []
        for size in SIZES:
            site = stack.enter_context(Site(scratch / str(size)))
            site.serve("--queues", "none")
            curators.append(stack.enter_context(closing(Curator(site, size))))
        for curator in curators:
            curator.close()  # the server has dropped a connection that lay idle while the other site was filled
        for _ in range(WARM_UP + TIMED):
            for curator in curators:
                curator.decide_and_show_next()
        return [curator.pace() for curator in curators]

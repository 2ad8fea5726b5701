"""How much a trial does, and what it found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    curators: int
    decisions: int
    kills: int
    speed_cases: int  # voted on by one worker and then by two; 0 to leave that out
    minutes: float  # after which a set-up's trial is given up
    random_seed: int = 0


FULL = Plan(curators=50, decisions=10_000, kills=100, speed_cases=400, minutes=90)
SHORT = Plan(curators=10, decisions=150, kills=6, speed_cases=0, minutes=10)


@dataclass(frozen=True)
class Findings:
    curators: int
    decisions: int  # acknowledged
    resent: int  # decisions sent again because the connection broke before the reply
    kills: int
    killed: dict[str, int]
    jobs: int
    resumed_jobs: int
    rounds: int
    lost: int
    doubled: int
    stuck_jobs: int  # that did not end as done, whether failed or unfinished
    server_errors: int
    two_worker_speedup: float | None = None

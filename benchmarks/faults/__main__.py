"""python -m benchmarks.faults [--short] [--only embedded|team] [--decisions N] [--kills N]

Exits with 1 if anything was lost, doubled or stuck, if any reply was a 5xx, or if a trial was cut short.
"""

import argparse
import json
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.faults.plan import FULL, SHORT, Findings, Plan
from benchmarks.servers import team_servers
from benchmarks.site import Site

SETUPS = ("embedded", "team")
FAULTS = ("lost", "doubled", "stuck_jobs", "server_errors")
OPTIONS = ("decisions", "kills", "speed_cases", "random_seed")
EFFORTS = ("curators", "decisions", "kills", "two_worker_speedup")


def try_setup(setup: str, plan: Plan) -> Findings:
    with ExitStack() as stack:
        broker, environment = None, {}
        if setup == "team":
            database, broker = stack.enter_context(team_servers())
            environment = {"DATABASE_URL": database.new_database(), "KGALIGN_BROKER_URL": broker.url}
        site = stack.enter_context(Site(Path(stack.enter_context(TemporaryDirectory())), **environment))
        stack.callback(_show_errors, site)
        site.enter()
        from benchmarks.faults import trial

        findings = trial.under_kills(site, broker, plan)
        if plan.speed_cases and not findings.stuck_jobs:
            return replace(findings, two_worker_speedup=trial.two_worker_speedup(site, plan.speed_cases))
        return findings


def _show_errors(site: Site) -> None:
    if site.log.exists() and " ERROR " in (log := site.log.read_text()):
        print(log[log.index(" ERROR ") :][:8000], file=sys.stderr)


def _in_a_process_of_its_own(setup: str) -> dict[str, Any]:
    """Django starts once in a process, on one database."""
    command = [sys.executable, "-m", "benchmarks.faults", *sys.argv[1:], "--only", setup]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
    if not output:
        raise SystemExit(f"the trial of the {setup} set-up broke off")
    return dict(json.loads(output.splitlines()[-1])["setups"][setup])


def report(found: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Prints the table. The summary has the faults of all set-ups, and the least that any of them reached."""
    print(f"{'':20}", *(f"{setup:>10}" for setup in found))
    for key in next(iter(found.values())):
        if key != "killed":
            print(f"{key:20}", *(f"{findings[key]!s:>10}" for findings in found.values()))
    least = {key: min(findings[key] or 0 for findings in found.values()) or None for key in EFFORTS}
    return least | {key: sum(findings[key] for findings in found.values()) for key in FAULTS} | {"setups": found}


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--short", action="store_true", help="a few kills, and no timing")
    parser.add_argument("--only", choices=SETUPS, help="SQLite, or PostgreSQL with Redis")
    for option in OPTIONS:
        parser.add_argument(f"--{option.replace('_', '-')}", type=int, metavar="N")
    arguments = parser.parse_args()
    given = {option: number for option in OPTIONS if (number := getattr(arguments, option)) is not None}
    plan = replace(SHORT if arguments.short else FULL, **given)
    if arguments.only:
        summary = report({arguments.only: asdict(try_setup(arguments.only, plan))})
    else:
        summary = report({setup: _in_a_process_of_its_own(setup) for setup in SETUPS})
    print(json.dumps(summary))
    cut_short = (summary["decisions"] or 0) < plan.decisions or (summary["kills"] or 0) < plan.kills
    return cut_short or any(summary[key] for key in FAULTS)


if __name__ == "__main__":
    sys.exit(main())

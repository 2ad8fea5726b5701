"""What voting does to accuracy, and what it costs: with simulated voters, or with real models by `--models`."""

import argparse
import json
import pickle
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from alignment_app.folders import cache_folder
from benchmarks import simulated
from benchmarks.sets import SETS, DataSet, data_sets
from benchmarks.simulated import SimulatedVoter
from reasoning.candidates import Candidates, Retrieval
from reasoning.evaluation import metrics
from reasoning.evaluation.metrics import AnswerKey
from reasoning.evaluation.tables import format_table
from reasoning.formats.links.resolving import resolve_links
from reasoning.llm import connect
from reasoning.llm.voter import Voter
from reasoning.pipeline import read_graph, read_links, retrieve
from reasoning.problem import Known, Problem
from reasoning.retrieval.selector import Workspace
from reasoning.settings import RetrievalSettings
from reasoning.voting.ballots import Outcome
from reasoning.voting.election import vote
from reasoning.voting.settings import PAPER, VotingSettings

Pairs = list[tuple[int, int]]


@dataclass(frozen=True)
class Trial:
    name: str
    problem: Problem
    retrieval: Retrieval
    reference: Pairs
    truth: Pairs  # the seeds too, whether or not the run is given them
    key: AnswerKey

    def f1(self, candidates: Candidates) -> float:
        return metrics.measure(self.key, _pairs(candidates.take(candidates.linked))).f1

    def errors(self, candidates: Candidates) -> int:
        """Sources that have a partner among their candidates, and are not linked to one."""
        width = len(self.problem.target)
        true = [source * width + target for source, target in self.reference]
        right = np.isin(candidates.source.astype(np.int64) * width + candidates.target, true)
        return len(set(candidates.source[right]) - set(candidates.source[right & candidates.linked]))


def _pairs(candidates: Candidates) -> Pairs:
    return list(zip(candidates.source.tolist(), candidates.target.tolist(), strict=True))


@dataclass(frozen=True)
class Row:
    set: str
    voter: str
    exam: str
    cases: int
    split: int
    requests: int
    of_paper: float  # requests, as a share of the fewest that the paper preset makes
    f1: float
    f1_change: float
    errors: int
    errors_after: int
    seconds: float
    cpu_seconds: float


def prepare(data: DataSet, kept: Path | None) -> Trial:
    source, target = read_graph(data.source).graph, read_graph(data.target).graph

    def numbered(file: Path) -> Pairs:
        known = resolve_links(read_links(file), source, target, file.name).known
        return [(first, second) for first, second in known.confirmed.tolist()]

    reference = numbered(data.folder / "reference.tsv.gz")
    seeds = numbered(data.seeds) if data.seeds.exists() else []
    name = data.name + "+seeds" * data.seeded
    problem = Problem(source, target, Known(np.array(seeds if data.seeded else [], np.int32).reshape(-1, 2)))
    retrieval = _retrieval(problem, kept and kept / f"{name}.pickle")
    return Trial(name, problem, retrieval, reference, reference + seeds, AnswerKey(reference, seeds, data.complete))


def _retrieval(problem: Problem, file: Path | None) -> Retrieval:
    if file and file.exists():
        stored: Retrieval = pickle.loads(file.read_bytes())
        return stored
    retrieval = retrieve(problem, RetrievalSettings(), Workspace(cache=cache_folder()))
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(retrieval))
    return retrieval


def simulated_voters(trial: Trial) -> Iterator[Voter]:
    links = trial.truth
    habits = {
        "always A": simulated.always_a,
        "always none": simulated.always_last,
        "random": simulated.at_random,
        "rambles": simulated.rambling,
        "echoes the selector": simulated.echoing(trial.retrieval),
        "by spelling": simulated.by_spelling,
        "70% of cases": simulated.knowing(links, 0.7, stubborn=True),
        "95% of cases": simulated.knowing(links, 0.95, stubborn=True),
        "95% of rounds": simulated.knowing(links, 0.95),
    }
    return (SimulatedVoter(f"simulated: {name}", habit) for name, habit in habits.items())


def measure(trial: Trial, voter: Voter, settings: VotingSettings) -> Row:
    started, cpu_started = time.monotonic(), time.process_time()
    election = vote(trial.problem, trial.retrieval, settings, voter)
    seconds, cpu_seconds = time.monotonic() - started, time.process_time() - cpu_started
    before, after, exam = trial.retrieval.candidates, election.candidates, election.exam
    real = [verdict for verdict in election.verdicts if not verdict.ballot.exam]
    marks = (
        f"{exam.correct}/{exam.mistaken}/{exam.undecided} {'pass' if exam.passed else 'fail'}"
        if exam and exam.cases
        else "none"
    )
    return Row(
        set=trial.name,
        voter=voter.name,
        exam=marks,
        cases=len(real),
        split=sum(verdict.outcome == Outcome.UNRESOLVED for verdict in real),
        requests=len(election.rounds),
        of_paper=round(len(election.rounds) / (PAPER.rounds * len(set(before.source.tolist()))), 3),
        f1=round(trial.f1(before), 4),
        f1_change=round(trial.f1(after) - trial.f1(before), 4),
        errors=trial.errors(before),
        errors_after=trial.errors(after),
        seconds=round(seconds, 1),
        cpu_seconds=round(cpu_seconds, 1),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help="all by default")
    parser.add_argument("--no-seeds", action="store_true")
    parser.add_argument("--data", type=Path, default=SETS)
    parser.add_argument("--models", nargs="+", help="names, folders or server addresses, in place of simulated voters")
    parser.add_argument("--budget", type=int)
    parser.add_argument("--keep", type=Path, help="a folder of your own that keeps retrieval's results between runs")
    arguments = parser.parse_args()
    print("exam: right/wrong/undecided. errors: sources not linked to a partner that is among their candidates.")
    rows = []
    sets = data_sets(arguments.data)
    for name in arguments.sets or sets:
        trial = prepare(replace(sets[name], seeded=False) if arguments.no_seeds else sets[name], arguments.keep)
        for voter in map(connect, arguments.models) if arguments.models else simulated_voters(trial):
            rows.append(asdict(measure(trial, voter, VotingSettings(budget=arguments.budget))))
            print(name, voter.name, file=sys.stderr)
    print(format_table([row | {"f1_change": f"{row['f1_change']:+.4f}"} for row in rows]))
    print(json.dumps({"simulated": not arguments.models, "rows": rows}))


if __name__ == "__main__":
    main()

"""The default engine's accuracy on the public sets, beside each floor and goal. It fails if a floor is missed.

python -m benchmarks.accuracy [SET ...] [--sets DIR] [--encoder MODEL|none]
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from alignment_app.folders import cache_folder
from benchmarks.sets import SETS, DataSet, data_sets, read_tsv
from benchmarks.variants import with_new_ids, without_entities
from reasoning.evaluation.metrics import AnswerKey, Figures, RankedPair, measure
from reasoning.formats.graphs import read_graph
from reasoning.graph import Graph
from reasoning.problem import Known, Problem
from reasoning.retrieval.default import retrieve
from reasoning.retrieval.selector import Workspace
from reasoning.settings import Cardinality, RetrievalSettings

LOWER_IS_BETTER = {"ece", "f1 change"}
THINNED, DELETED_SHARE, LEAST_PRECISION = {"dblp_acm", "dbp15k_fr_en"}, 0.8, 0.95
RENAMED, LARGEST_CHANGE = {"abt_buy", "amazon_google", "dblp_acm", "openea_d_w"}, 0.002
OVERLAPPING, SHARED = {"abt_buy", "dblp_acm", "dbp_fb"}, 0.25
VARIED = {"abt_buy", "amazon_google", "dblp_acm"}


@dataclass(frozen=True)
class Result:
    set: str
    run: str
    metric: str
    value: float
    floor: float | None = None
    goal: float | None = None

    def reaches(self, level: float | None) -> bool:
        return level is not None and (self.value <= level if self.metric in LOWER_IS_BETTER else self.value >= level)

    @property
    def missed(self) -> bool:
        return self.floor is not None and not self.reaches(self.floor)

    def __str__(self) -> str:
        verdict = "goal met" if self.reaches(self.goal) else "floor met" if self.reaches(self.floor) else ""
        levels = " ".join(f"{'' if level is None else f'{level:.3f}':>6}" for level in (self.floor, self.goal))
        verdict = "MISSED" if self.missed else verdict
        return f"{self.set:14} {self.run:22} {self.metric:11} {self.value:7.4f} {levels}  {verdict}"


@dataclass(frozen=True)
class Trial:
    """Two graphs and their answers, by id. Seeds are never judged, whether they are given or not."""

    source: Graph
    target: Graph
    reference: list[tuple[str, str]]
    seeds: list[tuple[str, str]]
    complete: bool
    cardinality: Cardinality = Cardinality.ONE_TO_ONE

    def figures(self, seeded: bool, settings: RetrievalSettings) -> Figures:
        source, target = self.source, self.target
        given = [(source.numbers[s], target.numbers[t]) for s, t in self.seeds if seeded and t in target.numbers]
        problem = Problem(source, target, Known(np.array(given, np.int32).reshape(-1, 2)), cardinality=self.cardinality)
        found = retrieve(problem, settings, Workspace(cache=cache_folder())).candidates
        rows = zip(
            *(part.tolist() for part in (found.source, found.target, found.rank, found.probability)), strict=True
        )
        ranked = [RankedPair(source.ids[s], target.ids[t], rank, probability) for s, t, rank, probability in rows]
        links = [(ranked[row].source, ranked[row].target) for row in np.flatnonzero(found.linked)]
        return measure(AnswerKey(self.reference, self.seeds, self.complete), links, ranked)

    def thinned(self) -> Trial:
        """The reference stays whole, so a link from a source that lost its partner is judged, and is wrong."""
        partners = np.unique([self.target.numbers[t] for _, t in self.reference + self.seeds])
        gone = np.random.default_rng(1).permutation(partners)[: round(DELETED_SHARE * len(partners))]
        return replace(self, target=without_entities(self.target, gone))

    def overlapping(self) -> Trial:
        """A quarter of the pairs stay, and no seeds are given. Of the others, half lose one end and half the other."""
        pairs = self.reference + self.seeds
        sources = sorted({s for s, _ in pairs})
        lot = dict(zip(sources, np.random.default_rng(1).uniform(-1, 1, len(sources)), strict=True))
        gone = {s for s in sources if lot[s] < -SHARED}, {t for s, t in pairs if lot[s] > SHARED}
        source, target = (
            without_entities(graph, np.array([graph.numbers[id_] for id_ in ids], np.int32))
            for graph, ids in zip((self.source, self.target), gone, strict=True)
        )
        return Trial(source, target, [(s, t) for s, t in pairs if s not in gone[0] and t not in gone[1]], [], True)

    def swapped(self) -> Trial:
        reference, seeds = ([(t, s) for s, t in pairs] for pairs in (self.reference, self.seeds))
        return Trial(self.target, self.source, reference, seeds, self.complete)

    def renamed(self) -> Trial:
        (source, mine), (target, theirs) = with_new_ids(self.source, "s", 1), with_new_ids(self.target, "t", 2)
        reference, seeds = (
            [(source.ids[mine[self.source.numbers[s]]], target.ids[theirs[self.target.numbers[t]]]) for s, t in pairs]
            for pairs in (self.reference, self.seeds)
        )
        return Trial(source, target, reference, seeds, self.complete)


def _read_ids(path: Path) -> list[tuple[str, str]]:
    return [(row["source_id"], row["target_id"]) for row in read_tsv(path)]


def results(data: DataSet, targets: list[dict[str, str]], settings: RetrievalSettings) -> Iterator[Result]:
    graphs = read_graph(data.source).graph, read_graph(data.target).graph
    seeds = _read_ids(data.seeds) if data.seeded else []
    trial = Trial(*graphs, _read_ids(data.folder / "reference.tsv.gz"), seeds, data.complete)
    for given in dict.fromkeys(row["seeds"] for row in targets):
        seeded, run = given == "yes", "seeds" if given == "yes" else "no seeds"
        figures = trial.figures(seeded, settings)
        for row in (row for row in targets if row["seeds"] == given):
            value = figures.headline()[row["metric"]]
            assert value is not None  # the default engine always gives probabilities
            yield Result(data.name, run, row["metric"], value, float(row["floor"]), float(row["goal"]))
        if data.name in THINNED:
            precision = trial.thinned().figures(seeded, settings).precision
            yield Result(data.name, f"{run}, 80% deleted", "precision", precision, LEAST_PRECISION)
        if data.name in RENAMED:
            change = abs(trial.renamed().figures(seeded, settings).f1 - figures.f1)
            yield Result(data.name, f"{run}, new ids", "f1 change", change, LARGEST_CHANGE)
    others = {"a quarter shared": trial.overlapping()} if data.name in OVERLAPPING else {}
    if data.name in VARIED:
        others |= {"swapped": trial.swapped(), "many-to-one": replace(trial, cardinality=Cardinality.MANY_TO_ONE)}
    for run, other in others.items():
        yield Result(data.name, run, "f1", other.figures(False, settings).f1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="SET", help="all of them by default")
    parser.add_argument("--sets", type=Path, default=SETS, help="the folder of the sets and of targets.tsv")
    parser.add_argument("--encoder", default="")
    arguments = parser.parse_args()
    sets, targets = data_sets(arguments.sets), read_tsv(arguments.sets / "targets.tsv")
    if unknown := set(arguments.names) - set(sets):
        parser.error(f"there is no set named {', '.join(sorted(unknown))}")
    print(f"{'set':14} {'run':22} {'metric':11} {'ours':>7} {'floor':>6} {'goal':>6}")
    found = []
    for name in arguments.names or sets:
        own = [row for row in targets if row["set"] == name]
        for result in results(sets[name], own, RetrievalSettings(encoder=arguments.encoder)):
            print(result, flush=True)
            found.append(result)
    missed = sum(result.missed for result in found)
    goals = sum(result.reaches(result.goal) for result in found)
    print(json.dumps({"floors_missed": missed, "goals_met": goals, "results": [asdict(result) for result in found]}))
    raise SystemExit(bool(missed))


if __name__ == "__main__":
    main()

"""The published selectors on the sets that their papers used: `python -m benchmarks.papers [NAME ...]`.

With --cache, a finished training and its vectors are reused, and the times mean nothing.
"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from alignment_app.cli.terminal import TerminalProgress
from reasoning.evaluation.tables import Row, format_table
from reasoning.formats.graphs import read_graph
from reasoning.formats.links.reading import read_links
from reasoning.formats.links.resolving import resolve_links
from reasoning.problem import Problem
from reasoning.retrieval.selector import Workspace
from reasoning.settings import Method, Preset, RetrievalSettings
from reasoning.studies.trial import Benchmark, run_trial

SETS = Path(__file__).resolve().parents[2] / "shared" / "benchmarks"
RUNS = {
    "scaleea": ("ids15k_en_fr", RetrievalSettings(Method.SCALEEA)),
    "gcn-align": ("dbp15k_zh_en", RetrievalSettings(Method.GCN_ALIGN)),
    "dera-r": ("dbp15k_zh_en", RetrievalSettings(Method.DERA_R)),
    "dera-r-untrained": ("dbp15k_zh_en", RetrievalSettings(Method.DERA_R, epochs=0)),
}
# Hits@1 by the papers' protocol, and over the whole graph.
FLOORS = {"scaleea": (0.88, 0.85), "gcn-align": (0.36, 0.30)}


def load(folder: Path) -> Benchmark:
    source, target = (read_graph(folder / f"{side}.nt.gz").graph for side in ("source", "target"))
    seeds, reference = (
        resolve_links(read_links(folder / name), source, target, name).known
        for name in ("seeds.tsv.gz", "reference.tsv.gz")
    )
    return Benchmark(Problem(source, target, seeds), reference.confirmed)


def shortfalls(hits: dict[str, tuple[float, float]]) -> list[str]:
    short = [name for name in FLOORS if name in hits and any(map(float.__lt__, hits[name], FLOORS[name], strict=True))]
    if {"dera-r", "dera-r-untrained"} <= hits.keys() and hits["dera-r"][0] <= hits["dera-r-untrained"][0]:
        short.append("dera-r")
    return short


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(RUNS)} (default: all)")
    parser.add_argument("--sets", type=Path, default=SETS, help="the folder that holds the data sets")
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--preset", type=Preset, choices=list(Preset), default=Preset.DEFAULT)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(RUNS):
        parser.error(f"there is no run called {unknown.pop()}")
    rows: list[Row] = []
    hits = {}
    for name in arguments.names or RUNS:
        data, settings = RUNS[name]
        with TerminalProgress() as progress:
            workspace = Workspace(progress, arguments.cache)
            trial = run_trial(load(arguments.sets / data), replace(settings, preset=arguments.preset), workspace)
        print(*trial.retrieval.notes, sep="\n", file=sys.stderr)
        rows += [{"run": name, "set": data, **row, "cpu seconds": trial.cpu_seconds} for row in trial.evaluation.rows()]
        hits[name] = trial.evaluation.papers_protocol.hits[0], trial.evaluation.whole_graph.hits[0]
    print(format_table(rows))
    print(json.dumps({"rows": rows, "below_floor": shortfalls(hits)}))
    return bool(shortfalls(hits))


if __name__ == "__main__":
    sys.exit(main())

"""The default engine's time and accuracy beside other aligners', as whole processes with an empty cache and no LLM.

`speedup` is the rival's time over ours, and `errors` is our 1 - F1 over the rival's. Where the machine is busy with
other work, trust the CPU seconds.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.peers import environment
from benchmarks.peers.inputs import prepare
from benchmarks.sets import SETS, DataSet, data_sets
from benchmarks.site import KGALIGN
from benchmarks.timing import ROOT, Timing, timed
from reasoning.evaluation.metrics import Figures
from reasoning.evaluation.tables import Row, format_table

LABSE = "sentence-transformers/LaBSE"
SEEDED = ("dbp15k_zh_en", "dbp15k_fr_en", "ids15k_en_fr", "openea_d_w", "dbp_fb")
GRAPHS = (*SEEDED, "doremus_ht", "oaei_persons1")
# Not names100k_wd: pyJedAI would fill a matrix of 200,000 squared, and Splink is not made for a single column.
TABLES = ("dblp_acm", "abt_buy", "amazon_google")


@dataclass(frozen=True)
class Rival:
    sets: tuple[str, ...]  # all that it can be run on
    usual: tuple[str, ...]  # those that keep a run bearable
    floor: float | None = None  # of our speedup
    goal: float = 2


RIVALS = {
    "sketch": Rival(SEEDED, SEEDED, floor=2, goal=4),
    "plain": Rival(tuple(name for name in SEEDED if name != "openea_d_w"), ("dbp15k_zh_en",), floor=10, goal=10),
    "flora": Rival(GRAPHS, ("ids15k_en_fr",)),
    "flora-fast": Rival(GRAPHS, ("ids15k_en_fr",)),
    "pyjedai": Rival(TABLES, TABLES),
    "splink": Rival(TABLES, TABLES),
}
PEERS = ("flora", "flora-fast", "pyjedai", "splink")  # these need an environment of their own
USUAL_RIVALS = [name for name in RIVALS if name != "flora"]  # with its encoder, FLORA would take half of the run


@dataclass(frozen=True)
class Result:
    timing: Timing
    figures: Figures | None = None  # None after a failure


class Bench:
    """Runs each aligner on each set once, however many comparisons it stands in."""

    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self._arguments, self._scratch = arguments, scratch
        self._results: dict[tuple[str, DataSet], Result] = {}

    def result(self, aligner: str, data: DataSet) -> Result:
        if (aligner, data) not in self._results:
            result = self._results[aligner, data] = self._run(aligner, data)
            outcome = result.timing.failure or f"{result.timing.seconds:.1f} s"
            print(f"{aligner} on {data.name}: {outcome}", file=sys.stderr)
        return self._results[aligner, data]

    def _run(self, aligner: str, data: DataSet) -> Result:
        folder = Path(mkdtemp(prefix=f"{aligner}-{data.name}-", dir=self._scratch))
        if aligner in PEERS:
            if not environment.install(self._arguments.environment):
                return Result(Timing(0, 0, "did not install"))
            prepare(data, folder)
        timing = timed(self._command(aligner, data, folder), folder / "log", self._arguments.limit)
        if timing.failure:
            return Result(timing)
        candidates = folder / "candidates.tsv"
        return Result(timing, data.score(folder / "links.tsv", candidates if candidates.exists() else None))

    def _command(self, aligner: str, data: DataSet, folder: Path) -> list[str | Path]:
        files: list[str | Path] = [*data.inputs(), "--out", folder / "links.tsv"]
        files += ["--candidates", folder / "candidates.tsv"]
        if aligner == "kgalign":
            return [*KGALIGN, "align", *files, "--llm", "none"]
        if aligner == "sketch":
            return [sys.executable, data.folder.parents[1] / "sketch" / "sketch.py", *files]
        if aligner == "plain":
            return [sys.executable, "-m", "benchmarks.peers.plain", data.source, data.target, folder]
        python = environment.python_of(self._arguments.environment)
        if aligner in ("flora", "flora-fast"):
            encoder = self._arguments.flora_encoder if aligner == "flora" else "none"
            return [python, "-m", "benchmarks.peers.flora", folder, encoder]
        return [python, "-m", f"benchmarks.peers.{aligner}", folder]


def compare(ours: Result, theirs: Result) -> Row:
    """Ratios are given only where both finished."""
    row: Row = {}
    for whose, result in ("our", ours), ("their", theirs):
        figures = result.figures
        row[f"{whose} s"] = result.timing.seconds
        row[f"{whose} cpu s"] = result.timing.cpu_seconds if figures else None
        row[f"{whose} hits@1"] = figures.hits_at(1) if figures else None
        row[f"{whose} f1"] = figures.f1 if figures else None
    if not (ours.figures and theirs.figures):
        return row | {"note": f"kgalign {ours.timing.failure}" if ours.timing.failure else theirs.timing.failure}
    errors = (1 - ours.figures.f1) / (1 - theirs.figures.f1) if theirs.figures.f1 < 1 else None
    return row | speedups([(ours, theirs)]) | {"errors": errors}


def speedups(pairs: Sequence[tuple[Result, Result]]) -> dict[str, float]:
    ours, theirs = ([result.timing for result in side] for side in zip(*pairs, strict=True))
    return {
        "speedup": sum(timing.seconds for timing in theirs) / sum(timing.seconds for timing in ours),
        "cpu speedup": sum(timing.cpu_seconds for timing in theirs) / sum(timing.cpu_seconds for timing in ours),
    }


def finished(pairs: Sequence[tuple[Result, Result]]) -> list[tuple[Result, Result]]:
    return [(ours, theirs) for ours, theirs in pairs if ours.figures and theirs.figures]


def summary(rival: Rival, pairs: Sequence[tuple[Result, Result]]) -> Row:
    both = finished(pairs)
    ratios = speedups(both) if both else {}
    return {"sets finished": f"{len(both)} of {len(pairs)}", **ratios, "floor": rival.floor, "goal": rival.goal}


def falls_short(rival: Rival, pairs: Sequence[tuple[Result, Result]]) -> bool:
    """A floor holds if both finish every set, we are that much faster in all, and our Hits@1 is nowhere lower."""
    if rival.floor is None:
        return not all(ours.figures for ours, _ in pairs)
    if len(finished(pairs)) < len(pairs):
        return True
    return speedups(pairs)["speedup"] < rival.floor or any(_hits(ours) < _hits(theirs) for ours, theirs in pairs)


def _hits(result: Result) -> float:
    return (result.figures.hits_at(1) if result.figures else None) or 0


def parse_arguments() -> argparse.Namespace:
    usual = "; ".join(f"{name} on {', '.join(rival.usual)}" for name, rival in RIVALS.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Without --sets or --all: {usual}.")
    add = parser.add_argument
    add("--rivals", nargs="+", choices=list(RIVALS), default=USUAL_RIVALS, help="default: all but flora")
    known = sorted({name for rival in RIVALS.values() for name in rival.sets})
    add("--sets", nargs="+", choices=known, metavar="SET", help=f"any of {', '.join(known)}")
    add("--all", dest="sets", action="store_const", const=known, help="each rival on every set that it can read")
    add("--limit", type=float, default=900, metavar="SECONDS", help="for each process (default: %(default)s)")
    add("--flora-encoder", default=LABSE, metavar="MODEL", help="default: %(default)s")
    add("--environment", type=Path, default=ROOT / ".venv-peers", metavar="FOLDER", help="the peers'; made if missing")
    add("--data", type=Path, default=SETS, metavar="FOLDER", help="holds the data sets, with `sketch` beside it")
    return parser.parse_args()


def chosen_sets(rival: Rival, wanted: Sequence[str] | None) -> list[str]:
    return [name for name in rival.sets if name in (wanted or rival.usual)]


def main() -> int:
    arguments = parse_arguments()
    sets = data_sets(arguments.data.resolve())
    plan = {name: chosen for name in arguments.rivals if (chosen := chosen_sets(RIVALS[name], arguments.sets))}
    if not plan:
        raise SystemExit("none of these rivals can be run on these sets")
    with TemporaryDirectory(prefix="kgalign-speed-") as scratch:
        # Whoever ran first would otherwise pay for downloading the model and for the cold disk.
        load = f"import sentence_transformers as s; s.SentenceTransformer({LABSE!r}).encode('warm')"
        if failure := timed([sys.executable, "-c", load], Path(scratch) / "log").failure:
            raise SystemExit(f"loading {LABSE} {failure}")
        bench = Bench(arguments, Path(scratch))
        results = {
            rival: {name: (bench.result("kgalign", sets[name]), bench.result(rival, sets[name])) for name in names}
            for rival, names in plan.items()
        }
    return report(results)


def report(results: dict[str, dict[str, tuple[Result, Result]]]) -> int:
    rows: list[Row] = []
    totals: list[Row] = []
    for rival, pairs in results.items():
        rows += [{"rival": rival, "set": name, **compare(*pair)} for name, pair in pairs.items()]
        totals.append({"rival": rival, **summary(RIVALS[rival], list(pairs.values()))})
    short = [rival for rival, pairs in results.items() if falls_short(RIVALS[rival], list(pairs.values()))]
    print(format_table(rows), format_table(totals), sep="\n\n")
    print(json.dumps({"rows": rows, "totals": totals, "below_floor": short}))
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())

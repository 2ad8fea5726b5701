"""Times each operation through the pages, the REST API, the command line and Python, on synthetic graphs of two sizes.

A real `kgalign serve` and its workers do the work. A quick operation's time is the median of its repeats. A machine's
speed drifts, so the small size is tried once before the large one and twice after it, and gives the mean of the three.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable, Collection
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.interfaces import curating, lifecycle, offline
from benchmarks.interfaces.inputs import GRAPHS, convert, write_graphs
from benchmarks.interfaces.report import Costs, Report, mean_of
from benchmarks.interfaces.trial import SPAWN, Trial
from benchmarks.site import Site

PARTS: dict[str, Callable[[Trial], None]] = {
    "help": offline.start,
    "read": offline.read,
    "align": offline.run,
    "upload": lifecycle.upload,
    "run": lifecycle.run,
    "browse": curating.browse,
    "decide": curating.decide,
    "audit": curating.audit,
    "export": lifecycle.export,
    "reconcile": lifecycle.reconcile,
    "backup": offline.back_up,
    "version": lifecycle.change_version,
    "delete": lifecycle.delete,
}


def write_files(folder: Path, entities: int) -> None:
    """In other processes, so that this one stays small."""
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(2, SPAWN) as pool:
        if not (folder / "changed.nt").exists():
            pool.submit(write_graphs, folder, entities).result()
        list(pool.map(convert, [folder / name for name in GRAPHS.values() if not (folder / name).exists()]))


def measure(folder: Path, entities: int, parts: Collection[str], thorough: bool, turn: int) -> Costs:
    write_files(folder / "files", entities)
    (home := folder / f"site-{turn}").mkdir(exist_ok=True)
    with Site(home) as site:
        trial = Trial(site, folder / "files", thorough)
        for name in filter(parts.__contains__, PARTS):
            start = time.monotonic()
            PARTS[name](trial)
            print(f"{entities:,} entities, {name}: {time.monotonic() - start:.0f} s", file=sys.stderr, flush=True)
        return trial.meter.costs()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.interfaces", description=__doc__)
    add = parser.add_argument
    add("--sizes", type=int, nargs=2, default=[20_000, 200_000], metavar=("SMALL", "LARGE"), help="entities a side")
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="these parts, and any upload or run that they need")
    add("--thorough", action="store_true", help="repeat long operations in further formats and interfaces")
    add("--folder", type=Path, help="keep the files and sites here, and go on from those that it holds")
    arguments = parser.parse_args()
    with TemporaryDirectory(prefix="kgalign-interfaces-") as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        small, large = arguments.sizes
        before, at_large, *after = (
            measure(folder / str(size), size, arguments.only, arguments.thorough, turn)
            for turn, size in enumerate((small, large, small, small))
        )
    report = Report(mean_of([before, *after]), at_large)
    print("Small is {:,} entities a side, and large is {:,}.".format(*arguments.sizes))
    print(report.table(), *report.worst(), json.dumps(report.figures()), sep="\n")


if __name__ == "__main__":
    main()

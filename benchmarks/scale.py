"""How time, memory and Hits@1 change from small synthetic graphs to large ones.

python -m benchmarks.scale [--entities SMALL LARGE] [--folder DIR]
"""

import argparse
import json
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.synthetic import write_pair
from benchmarks.timing import timed

BYTES_A_UNIT = 1 if sys.platform == "darwin" else 1024  # of ru_maxrss


@dataclass(frozen=True)
class Run:
    entities: int
    seconds: float
    cpu_seconds: float
    peak_gb: float
    hits1: float


def measure(entities: int, folder: Path) -> Run:
    """Times a whole `kgalign align` process, reading and writing included."""
    source, target, seeds, links, candidates = (
        folder / name for name in ("source.nt", "target.nt", "seeds.tsv", "links.tsv", "candidates.tsv")
    )
    command: list[str | Path] = [sys.executable, "-m", "alignment_app.cli", "align", source, target, "--llm", "none"]
    timing = timed([*command, "--seeds", seeds, "--out", links, "--candidates", candidates], folder / "log.txt")
    if timing.failure:
        raise SystemExit(f"{entities:,} entities: {timing.failure}")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * BYTES_A_UNIT / 1e9
    return Run(entities, timing.seconds, timing.cpu_seconds, peak, hits_at_1(folder / "reference.tsv", candidates))


def hits_at_1(reference: Path, candidates: Path) -> float:
    """Line by line, since there are ten million of them."""
    partner = dict(line.split("\t") for line in reference.read_text().splitlines()[1:])
    with candidates.open(encoding="utf-8") as file:
        rank = next(file).rstrip().split("\t").index("rank")
        rows = (line.rstrip().split("\t") for line in file)
        return sum(row[rank] == "1" and partner.get(row[0]) == row[1] for row in rows) / len(partner)


def run(entities: int, parent: Path | None) -> Run:
    """Each step has a process of its own, so that one's memory is not counted as the next one's."""
    with TemporaryDirectory(prefix="kgalign-scale-", dir=parent) as folder:
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_pair, Path(folder), entities).result()
        with ProcessPoolExecutor(1) as pool:
            return pool.submit(measure, entities, Path(folder)).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--entities", type=int, nargs=2, default=[100_000, 1_000_000], metavar=("SMALL", "LARGE"))
    parser.add_argument("--folder", type=Path, help="where to keep about 3 GB of files meanwhile")
    arguments = parser.parse_args()
    print(f"{'entities':>10} {'seconds':>8} {'CPU s':>8} {'peak GB':>8} {'Hits@1 (synthetic)':>19}")
    runs = []
    for entities in arguments.entities:
        runs.append(last := run(entities, arguments.folder))
        print(
            f"{entities:10,} {last.seconds:8.1f} {last.cpu_seconds:8.1f} {last.peak_gb:8.2f} {last.hits1:19.4f}",
            flush=True,
        )
    small, large = runs
    figures = {
        "entities": large.entities,
        "time_growth": round(large.seconds / small.seconds, 2),
        "cpu_time_growth": round(large.cpu_seconds / small.cpu_seconds, 2),
        "peak_gb": round(large.peak_gb, 2),
        "hits1_loss": round(small.hits1 - large.hits1, 4),
    }
    print(json.dumps(figures | {"runs": [asdict(each) for each in runs]}))


if __name__ == "__main__":
    main()

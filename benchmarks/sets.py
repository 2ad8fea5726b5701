"""The public data sets: where their files lie, and how an aligner's output is scored against them."""

import csv
import gzip
from dataclasses import dataclass
from pathlib import Path

from reasoning.evaluation.metrics import AnswerKey, Figures, Pair, RankedPair, measure

SETS = Path(__file__).resolve().parents[2] / "shared" / "benchmarks"


@dataclass(frozen=True)
class DataSet:
    folder: Path
    seeded: bool  # the seeds are given to the aligner
    complete: bool  # a pair that the reference does not list is wrong

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def source(self) -> Path:
        return next(self.folder.glob("source.*"))

    @property
    def target(self) -> Path:
        return next(self.folder.glob("target.*"))

    @property
    def seeds(self) -> Path:
        return self.folder / "seeds.tsv.gz"

    @property
    def is_table(self) -> bool:
        return ".csv" in self.source.suffixes

    def inputs(self) -> list[str | Path]:
        """The arguments by which `kgalign align` is given this set."""
        return [self.source, self.target, "--seeds", self.seeds] if self.seeded else [self.source, self.target]

    def score(self, links: Path, candidates: Path | None = None) -> Figures:
        """Seeds are never judged, whether they were given or not, so both kinds of run meet the same test."""
        seeds = read_pairs(self.seeds) if self.seeds.exists() else []
        key = AnswerKey(read_pairs(self.folder / "reference.tsv.gz"), seeds, self.complete)
        return measure(key, read_pairs(links), _read_ranked(candidates) if candidates else None)


def data_sets(folder: Path = SETS) -> dict[str, DataSet]:
    """Every set that has a target, with its seeds if it has any."""
    if not (folder / "targets.tsv").exists():
        raise SystemExit(f"there are no data sets in {folder}")
    complete = {row["set"]: row["complete"] == "yes" for row in read_tsv(folder / "targets.tsv")}
    return {
        name: DataSet(folder / name, (folder / name / "seeds.tsv.gz").exists(), complete[name]) for name in complete
    }


def read_tsv(path: Path) -> list[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, dialect="excel-tab"))


def read_pairs(path: Path) -> list[Pair]:
    return [(row["source_id"], row["target_id"]) for row in read_tsv(path)]


def _read_ranked(path: Path) -> list[RankedPair]:
    rows = read_tsv(path)
    return [RankedPair(row["source_id"], row["target_id"], int(row["rank"]), float(row["probability"])) for row in rows]

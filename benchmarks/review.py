"""What a curator's time buys, whether the audit's bound holds, and how quick the review screen stays as graphs grow.

The curator is simulated: it answers from the reference links.
"""

import argparse
import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from alignment_app.folders import cache_folder
from benchmarks.review_pace import measure_pace
from benchmarks.site import Site
from reasoning.evaluation.tables import Row, format_table
from reasoning.review.audit import draw_sample, error_bound

DATA = Path(__file__).resolve().parents[2] / "shared" / "benchmarks"
SETS = {"dbp15k_zh_en": False, "dbp_fb": True}  # whether the reference is complete
AUDITS, SAMPLE = 1000, 300


def curate(folder: Path, complete: bool, encoder: str) -> dict[str, Any]:
    """Run inside the site, since the models cannot be imported before Django is set up."""
    from benchmarks import review_gain

    return asdict(review_gain.curate(folder, complete, encoder))


def audit_coverage(band: list[bool]) -> float:
    """The share of audits of these links, each right or wrong, whose bound is not below the true share wrong."""
    wrong = ~np.array(band)
    samples = (wrong[draw_sample(len(wrong), SAMPLE, seed)] for seed in range(AUDITS))
    return float(np.mean([error_bound(int(sample.sum()), len(sample)) >= wrong.mean() for sample in samples]))


def measure_gain(folder: Path, name: str, encoder: str, scratch: Path) -> Row:
    with Site(scratch / name, KGALIGN_CACHE=str(cache_folder())) as site:
        site.serve("--queues", "none")
        found = site.call(curate, folder / name, SETS.get(name, False), encoder)
    band = found.pop("band")
    return {
        "set": name,
        **found,
        "gain_over_file_order": found["removed"] / found["file_order"],
        "gain_over_least_confident": found["removed"] / found["least_confident"],
        "audit_coverage": audit_coverage(band),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--encoder", default="", help="a model, or none; the engine's own by default")
    parser.add_argument("--only", choices=["gain", "pace"])
    arguments = parser.parse_args()
    figures: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.only != "pace":
            rows = [measure_gain(arguments.data, name, arguments.encoder, Path(scratch)) for name in arguments.sets]
            print(format_table(rows), end="\n\n", flush=True)
            for key in "gain_over_file_order", "gain_over_least_confident", "audit_coverage":
                figures[key] = min(float(row[key] or 0) for row in rows)
        if arguments.only != "gain":
            small, large = measure_pace(Path(scratch))
            print(format_table([asdict(small), asdict(large)]), end="\n\n")
            figures["page_growth"] = large.p95_ms / small.p95_ms
            figures["page_over_empty_view"] = large.p95_ms / large.healthz_p95_ms
    print(json.dumps({key: round(value, 3) for key, value in figures.items()}))


if __name__ == "__main__":
    main()

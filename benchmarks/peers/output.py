"""The one form in which every peer reports its links."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path


def write_links(folder: Path, pairs: Iterable[Sequence[str]]) -> None:
    with (folder / "links.tsv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, "excel-tab").writerows([("source_id", "target_id"), *pairs])

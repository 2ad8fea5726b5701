"""Reading a table of candidates, our own or another tool's."""

import re
from collections import defaultdict
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from reasoning.formats.files import InputFile
from reasoning.formats.garbage import without_collection
from reasoning.formats.options import ReadOptions
from reasoning.formats.other_formats import refuse_other_formats
from reasoning.formats.records import PAIR_HEADERS, find_records, number_in
from reasoning.formats.rows import read_rows
from reasoning.proposals import Proposal, Proposals

DEFAULTS = ReadOptions()
SCORES = ("probability", "score", "similarity", "confidence", "distance")
HEADERS = {
    "source id": PAIR_HEADERS["source"],
    "target id": PAIR_HEADERS["target"] + " candidateid candidate",
    **{name: name for name in ("rank", *SCORES)},
}
THOUSANDS = re.compile("-?[1-9][0-9]{0,2},[0-9]{3}")
EXPECTED = "name the columns source_id and target_id, and add rank, or one of probability, score and distance"


@without_collection()
def read_candidates(
    path: str | PathLike[str], *, name: str | None = None, options: ReadOptions = DEFAULTS
) -> Proposals:
    """The rank is the file's own if it has one, and otherwise follows the score. Raises `InputError`."""
    file = InputFile(Path(path), options, name or "")
    refuse_other_formats(file)
    if not (rows := list(read_rows(file))):
        raise file.error("the file is empty")
    records = find_records(rows, HEADERS, {"source id", "target id"}, file)
    if records is None or records.columns.keys().isdisjoint(("rank", *SCORES)):
        raise file.error(EXPECTED, (records.header if records else rows[0]).line)
    score = next((name for name in SCORES if name in records.columns), None)
    lists: dict[str, list[tuple[float, str, float | None]]] = defaultdict(list)
    for line, cells in records:
        source_id, target_id = _cell(cells, "source id", line, file), _cell(cells, "target id", line, file)
        value = _score(cells, score, line, file) if score else None
        place = _number(cells, "rank", line, file) if "rank" in cells else -(value or 0)
        lists[source_id].append((place, target_id, value))
    if not lists:
        raise file.error("it has a header and no candidates", records.header.line)
    return Proposals(file.name, list(_ranked(lists)), score == "probability", tuple(file.warnings))


def _cell(cells: dict[str, str], name: str, line: int, file: InputFile) -> str:
    if not cells[name]:
        raise file.error(f"the {name} is missing", line)
    return cells[name]


def _number(cells: dict[str, str], name: str, line: int, file: InputFile) -> float:
    text = _cell(cells, name, line, file)
    if not abs(number := number_in(text)) < 1e15:
        raise file.error(f"the {name} {text[:50]!r} is not a usable number", line)
    if "," in text and THOUSANDS.fullmatch(text) and file.separator != ";":  # semicolons go with decimal commas
        raise file.error(f"the comma in the {name} {text!r} may mark thousands or decimals; write it without one", line)
    return number


def _score(cells: dict[str, str], name: str, line: int, file: InputFile) -> float:
    number = _number(cells, name, line, file)
    if name == "probability" and not 0 <= number <= 1:
        raise file.error(f"{number:g} is not a probability; if these are other scores, call the column score", line)
    return -number if name == "distance" else number


def _ranked(lists: dict[str, list[tuple[float, str, float | None]]]) -> Iterator[Proposal]:
    """Ranks are counted anew, so a tool may start at 0. A repeated pair keeps its best place."""
    for source_id, listed in lists.items():
        best: dict[str, float | None] = {}
        for _, target_id, score in sorted(listed, key=lambda entry: entry[:2]):
            best.setdefault(target_id, score)
        yield from (Proposal(source_id, id_, rank, score) for rank, (id_, score) in enumerate(best.items(), 1))

"""Reading a table of candidates, our own or another tool's."""

import math
from collections import defaultdict
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from reasoning.formats.files import InputFile
from reasoning.formats.options import ReadOptions
from reasoning.formats.rows import Row, read_rows
from reasoning.proposals import Proposal, Proposals
from reasoning.text import words

DEFAULTS = ReadOptions()
SOURCE_HEADERS = ("source id", "source", "subject id", "entity1", "left id")
TARGET_HEADERS = ("target id", "target", "object id", "entity2", "right id", "candidate id", "candidate")
SCORE_HEADERS = ("probability", "score", "similarity", "confidence", "distance")
EXPECTED = "name the columns source_id and target_id, and add rank, or one of probability, score and distance"


def read_candidates(
    path: str | PathLike[str], *, name: str | None = None, options: ReadOptions = DEFAULTS
) -> Proposals:
    """The rank is the file's own if it has one, and otherwise follows the score. Raises `InputError`."""
    file = InputFile(Path(path), options, name or "")
    rows = read_rows(file)
    header = next(rows, Row(1, []))
    source, target, rank, score = (
        _column(header, names) for names in (SOURCE_HEADERS, TARGET_HEADERS, ("rank",), SCORE_HEADERS)
    )
    if not (source and target and (rank or score)):
        raise file.error(EXPECTED, header.line)
    lists: dict[str, list[tuple[float, str, float | None]]] = defaultdict(list)
    for row in rows:
        value = _score(row, score, file) if score else None
        place = _number(row, rank, file) if rank else -(value or 0)
        lists[_cell(row, source, file)].append((place, _cell(row, target, file), value))
    if not lists:
        raise file.error("it has a header and no candidates", header.line)
    return Proposals(file.name, list(_ranked(lists)), probabilities=score is not None and score[1] == "probability")


def _column(header: Row, names: tuple[str, ...]) -> tuple[int, str] | None:
    headers = [" ".join(words(cell)) for cell in header.cells]
    return next(((headers.index(name), name) for name in names if name in headers), None)


def _cell(row: Row, column: tuple[int, str], file: InputFile) -> str:
    place, name = column
    if place >= len(row.cells) or not row.cells[place]:
        raise file.error(f"the {name} is missing", row.line)
    return row.cells[place]


def _number(row: Row, column: tuple[int, str], file: InputFile) -> float:
    text = _cell(row, column, file)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) < 1e15:
        raise file.error(f"the {column[1]} {text[:50]!r} is not a usable number", row.line)
    return number


def _score(row: Row, column: tuple[int, str], file: InputFile) -> float:
    number = _number(row, column, file)
    if column[1] == "probability" and not 0 <= number <= 1:
        raise file.error(f"{number:g} is not a probability; if these are other scores, call the column score", row.line)
    return -number if column[1] == "distance" else number


def _ranked(lists: dict[str, list[tuple[float, str, float | None]]]) -> Iterator[Proposal]:
    """Ranks are counted anew, so a tool may start at 0. A repeated pair keeps its best place."""
    for source_id, listed in lists.items():
        best: dict[str, float | None] = {}
        for _, target_id, score in sorted(listed, key=lambda entry: entry[:2]):
            best.setdefault(target_id, score)
        yield from (Proposal(source_id, id_, rank, score) for rank, (id_, score) in enumerate(best.items(), 1))

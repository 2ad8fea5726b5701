"""A table's header and body, found among the titles and notes that people put around them."""

import re
from collections import Counter
from dataclasses import dataclass

from reasoning.formats.files import InputFile
from reasoning.formats.rows import Row, read_rows
from reasoning.formats.vocabulary import IDS, NAMES, TRIPLE_HEADERS, phrase

HEADER_WITHIN_ROWS = 30
KNOWN_HEADERS = {*IDS, *NAMES}
IRI = re.compile(r"<[^<>]+>$|(https?://|urn:)\S+$|_:\S+$")
SAMPLE_ROWS = 5000
DATA_CELL = re.compile(r"[-+]?[0-9][0-9.,/-]*|<?https?://\S+")


@dataclass(frozen=True, eq=False)
class Table:
    headers: list[str]  # distinct, and never empty
    columns: list[tuple[str, ...]]
    lines: list[int]
    header_row: int  # 0 when there is none
    of_triples: bool


def read_table(file: InputFile) -> Table:
    rows = list(read_rows(file))
    if not rows:
        raise file.error("the file is empty")
    place = _header_place(rows, file)
    header = Row(0, []) if place is None else rows[place]
    if place:
        file.warn(f"Line {header.line} was taken as the header, and the text above it was left out.")
    body = _without_repeats(header, rows[0 if place is None else place + 1 :], file)
    if not body:
        raise file.error("the table is empty: it has a header and no rows", header.line)
    # In a sheet every cell has its column, but in text a cell too many means a stray separator.
    width = len(header.cells) if header.cells and not file.sheet else max(len(row.cells) for row in (header, *body))
    columns = list(zip(*(_fitted(row, width, file) for row in body), strict=True))
    headers = _fitted(header, width, file)
    kept = [number for number in range(width) if headers[number] or any(columns[number])]
    headers = _distinct([headers[number] or unnamed_column(place) for place, number in enumerate(kept)])
    of_triples = bool(triple_places(headers)) if header.line else _look_like_triples(body)
    return Table(headers, [columns[number] for number in kept], [row.line for row in body], header.line, of_triples)


def triple_places(headers: list[str]) -> tuple[int, ...] | None:
    """Where subject, predicate and object stand, if these are the headers of a table of triples."""
    places = [[place for place, header in enumerate(headers) if phrase(header) in role] for role in TRIPLE_HEADERS]
    return tuple(found[0] for found in places) if len(headers) == 3 and all(places) else None


def _look_like_triples(rows: list[Row]) -> bool:
    """Without a header: the middle cells are IRIs, or they repeat while things recur as subjects or objects."""
    sample = [row.cells for row in rows[:SAMPLE_ROWS]]
    if any(len(cells) != 3 for cells in sample):
        return False
    subjects, predicates, objects = map(set, zip(*sample, strict=True))
    if all(map(IRI.match, subjects | predicates)):
        return True
    recurring = len(subjects) < len(sample) or not subjects.isdisjoint(objects)
    return recurring and len(predicates) < len(sample) and len(predicates) <= len(objects)


def unnamed_column(place: int) -> str:
    return f"column {place + 1}"


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _header_place(rows: list[Row], file: InputFile) -> int | None:
    if (line := file.options.header_row) is not None:
        place = next((place for place, row in enumerate(rows) if row.line == line), None)
        if line and place is None:
            raise file.error("no row starts here, so it cannot be the header", line)
        return place
    top = rows[:HEADER_WITHIN_ROWS]
    usual = Counter(map(_filled, reversed(top))).most_common(1)[0][0]
    first_full = next(place for place, row in enumerate(top) if _filled(row) >= usual)
    for place, row in enumerate(top[: first_full + 2]):
        known = sum(phrase(cell) in KNOWN_HEADERS for cell in row.cells)
        if triple_places(list(filter(None, row.cells))):
            return place
        if known > (place > first_full) and 2 * _filled(row) > usual and not _is_data(row, rows, file):
            return place
    if _is_data(top[first_full], rows, file):
        file.warn("The table seems to have no header, so its first row was read as data.")
        return None
    # A column of row numbers has no header, which leaves the header one cell short of the rows.
    short = first_full and usual > 2 and _filled(top[first_full - 1]) == usual - 1
    return first_full - 1 if short else first_full


def _is_data(row: Row, rows: list[Row], file: InputFile) -> bool:
    """A header starts with no number or IRI, and above triples its words do not turn up again."""
    if DATA_CELL.fullmatch(next(filter(None, row.cells))):
        return True
    if file.options.layout != "triples" and not _look_like_triples(rows):
        return False
    others = (cell for other in rows[:SAMPLE_ROWS] if other.cells != row.cells for cell in other.cells)
    return not set(filter(None, row.cells)).isdisjoint(others)


def _without_repeats(header: Row, body: list[Row], file: InputFile) -> list[Row]:
    """Joined exports repeat their header."""
    if repeat := next((row for row in body if row.cells == header.cells), None):
        file.warn(f"The header is repeated, first on line {repeat.line}. The repeats were left out.")
        return [row for row in body if row.cells != header.cells]
    return body


def _fitted(row: Row, width: int, file: InputFile) -> list[str]:
    if len(row.cells) == width:
        return row.cells
    if any(row.cells[width:]):
        cause = f"the row has {len(row.cells)} cells and the header {width}; quote any cell that holds the separator"
        raise file.error(cause, row.line)
    return (row.cells + [""] * width)[:width]


def _distinct(headers: list[str]) -> list[str]:
    distinct: dict[str, None] = {}
    counts: Counter[str] = Counter()
    for header in (" ".join(header.split()) for header in headers):
        name = header
        while name in distinct:
            counts[header] += 1
            name = f"{header} ({counts[header] + 1})"
        distinct[name] = None
    return list(distinct)

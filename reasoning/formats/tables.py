"""A table's header and body, found among the titles and notes that people put around them."""

import re
from collections import Counter
from dataclasses import dataclass

from reasoning.formats.files import InputFile
from reasoning.formats.rows import Row, read_rows
from reasoning.formats.vocabulary import NAMES, TOTALS, TRIPLE_HEADERS, known_headers, phrase
from reasoning.text import looks_opaque

HEADER_WITHIN_ROWS = 30
IRI = re.compile(r"<[^<>]+>$|(https?://|urn:)\S+$|_:\S+$")
FOOTER_ROWS = 10
SAMPLE_ROWS = 5000
DIGITS = re.compile("[0-9]+")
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
    body = _without_footer(body, file)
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
    named = any(phrase(header) in NAMES for header in headers)
    return tuple(found[0] for found in places) if all(places) and not named else None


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
    if (place := _recognised_header(rows, first_full, usual, file)) is not None:
        return place
    if _is_data(top[first_full], rows, file):
        file.warn("The table seems to have no header, so its first row was read as data.")
        return None
    # A column of row numbers has no header, which leaves the header one cell short of the rows.
    short = first_full and usual > 2 and _filled(top[first_full - 1]) == usual - 1
    return first_full - 1 if short else first_full


def _recognised_header(rows: list[Row], first_full: int, usual: int, file: InputFile) -> int | None:
    """The row with the most words that head ids, names or triples. Below a full row, one word could be chance."""
    scores = {}
    for place, row in enumerate(rows[:HEADER_WITHIN_ROWS]):
        if place <= first_full and triple_places(row.cells):
            return place
        known = known_headers(row.cells)
        if known > (place > first_full) and 2 * _filled(row) > usual and not _is_data(row, rows, file):
            scores[place] = known
    return max(scores, key=scores.__getitem__, default=None)


def _is_data(row: Row, rows: list[Row], file: InputFile) -> bool:
    """A header starts with no number, IRI or id like the next row's, and above triples its words do not recur."""
    first, *following = (next(filter(None, r.cells)) for r in rows[: HEADER_WITHIN_ROWS + 1] if r.line >= row.line)
    serial = following and following[0] != first and DIGITS.sub("0", following[0]) == DIGITS.sub("0", first)
    if serial or DATA_CELL.fullmatch(first):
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


def _without_footer(body: list[Row], file: InputFile) -> list[Row]:
    end = len(body)
    while end > max(1, len(body) - FOOTER_ROWS) and _is_footer(body[end - 1], body[0]):
        end -= 1
    if end < len(body):
        file.warn(f"From line {body[end].line} on, the rows look like totals or notes, and were left out.")
    return body[:end]


def _is_footer(row: Row, model: Row) -> bool:
    """A total, or a lone remark where the rows above have a number or a code and more."""
    first, *others = filter(None, row.cells)
    if _filled(row) >= _filled(model):
        return False
    if others:
        return phrase(first) in TOTALS and all(DIGITS.search(cell) for cell in others)
    coded = looks_opaque(model.cells[0]) or IRI.match(model.cells[0]) is not None
    return first == row.cells[0] and (not phrase(first) or (coded and " " in first))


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

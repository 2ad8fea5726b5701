"""A table's header and body, found among the titles and notes that people put around them."""

import re
from collections import Counter
from dataclasses import dataclass

from reasoning.formats.files import InputFile
from reasoning.formats.rows import HEADER_WITHIN_ROWS, Row, read_rows
from reasoning.formats.table_body import IRI, fitted, header_and_body
from reasoning.formats.vocabulary import NAMES, TRIPLE_HEADERS, known_headers, phrase
from reasoning.text import DIGITS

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
    header, body = header_and_body(rows, place, file)
    if not body:
        raise file.error("the table is empty: it has a header and no rows", header.line)
    header = _with_row_names(header, body, file)
    _warn_if_unsplit(header, file)
    # In a sheet every cell has its column, but in text a cell too many means a stray separator.
    width = len(header.cells) if header.cells and not file.sheet else max(len(row.cells) for row in (header, *body))
    columns = list(zip(*(fitted(row, width, file) for row in body), strict=True))
    headers = fitted(header, width, file)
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


def _header_place(rows: list[Row], file: InputFile) -> int | None:
    if (line := file.options.header_row) is not None:
        place = next((place for place, row in enumerate(rows) if row.line == line), None)
        if line and place is None:
            raise file.error("no row starts here, so it cannot be the header", line)
        return place
    top = rows[:HEADER_WITHIN_ROWS]
    usual = Counter(row.filled for row in reversed(top)).most_common(1)[0][0]
    first_full = next(place for place, row in enumerate(top) if row.filled >= usual)
    if (place := _recognised_header(rows, first_full, usual, file)) is not None:
        return place
    if _is_data(top[first_full], rows, file):
        file.warn("The table seems to have no header, so its first row was read as data.")
        return None
    # A column of row numbers has no header, which leaves the header one cell short of the rows.
    short = first_full and usual > 2 and top[first_full - 1].filled == usual - 1
    return first_full - 1 if short else first_full


def _recognised_header(rows: list[Row], first_full: int, usual: int, file: InputFile) -> int | None:
    """The row with the most words that head ids, names or triples. Below a full row, one word could be chance."""
    scores = {}
    for place, row in enumerate(rows[:HEADER_WITHIN_ROWS]):
        if place <= first_full and triple_places(row.cells):
            return place
        known = known_headers(row.cells)
        if known > (place > first_full) and 2 * row.filled > usual and not _is_data(row, rows, file):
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


def _with_row_names(header: Row, body: list[Row], file: InputFile) -> Row:
    """R's `write.table` gives the first column no header, not even an empty one."""
    width = len(header.cells) + 1
    short = file.separator == "\t" and all(len(row.cells) == width for row in body)
    return Row(header.line, ["", *header.cells]) if short and any(row.cells[-1] for row in body) else header


def _warn_if_unsplit(header: Row, file: InputFile) -> None:
    if len(header.cells) == 1 and len(parts := re.split("[,;\t]", header.cells[0])) > 1 and known_headers(parts):
        file.warn(
            "Each row seems to stand whole in one cell, as when a spreadsheet opens a CSV with the wrong separator. "
            "Use the original file, or split the column."
        )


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

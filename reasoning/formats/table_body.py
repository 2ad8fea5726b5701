"""A table's rows of data, without the titles, units, totals and notes that people put around and among them."""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest

from reasoning.formats.files import InputFile
from reasoning.formats.rows import HEADER_WITHIN_ROWS, Row
from reasoning.formats.vocabulary import NAMES, SUBTOTALS, TOTALS, phrase
from reasoning.text import DIGITS, looks_opaque

IRI = re.compile(r"<[^<>]+>$|(https?://|urn:)\S+$|_:\S+$")
QUANTITY = re.compile(r"[-+$€£¥]* ?\.?\d[-\d\s.,:/'%€eET+Z]*")  # a number, a date or a time
# What a row that describes the columns may hold above ids and names: a dash, (unit), an HXL tag or a data type.
DESCRIPTION = re.compile(
    r"[-–—]*|\(.*\)|\[.*\]|#[a-z][a-z_+ ]*|units?:?|einheit|unités?"
    r"|(str|string|text|(var)?char|character|(big)?int|integer|float|double|number|numeric|date)\d*(\(\d+\))?",
    re.IGNORECASE,
)
DESCRIBING_ROWS = 3
FOOTER_ROWS = 10


def header_and_body(rows: list[Row], place: int | None, file: InputFile) -> tuple[Row, list[Row]]:
    """`place` is the header's among the rows. A table without one gets an empty header, on line 0."""
    header, body = (Row(0, []), rows) if place is None else (rows[place], rows[place + 1 :])
    if place:
        file.warn(f"Line {header.line} was taken as the header, and the text above it was left out.")
    if header.cells:
        body = _without(body, lambda row: _repeats(row, header), "Repeats of the header", file)
        body = _without_units(header, body, file)
    if body:
        model = max(body[:HEADER_WITHIN_ROWS], key=lambda row: row.filled)
        body = _without_interruptions(_without_footer(body, model, file), model, file)
    return header, body


def fitted(row: Row, width: int, file: InputFile) -> list[str]:
    """The row's cells, one for each column."""
    if len(row.cells) == width:
        return row.cells
    if any(row.cells[width:]):
        cause = f"the row has {len(row.cells)} cells and the header {width}; quote any cell that holds the separator"
        raise file.error(cause, row.line)
    return (row.cells + [""] * width)[:width]


def _without(body: list[Row], unwanted: Callable[[Row], bool], what: str, file: InputFile) -> list[Row]:
    if not (lines := {row.line for row in body if unwanted(row)}):
        return body
    file.warn(f"{what} ({len(lines):,}, the first on line {min(lines)}) were left out.")
    return [row for row in body if row.line not in lines]


def _repeats(row: Row, header: Row) -> bool:
    """Joined exports repeat their header, and with it their byte order mark."""
    return row.cells[1:] == header.cells[1:] and header.cells[0] in (row.cells[0], row.cells[0].strip('\ufeff"'))


def _without_units(header: Row, body: list[Row], file: InputFile) -> list[Row]:
    start = 0
    while start < DESCRIBING_ROWS and _describes_columns(header, body[start : start + HEADER_WITHIN_ROWS]):
        file.warn(f"Line {body[start].line} seems to give the columns' units or types, and was left out.")
        start += 1
    return body[start:]


def _describes_columns(header: Row, rows: list[Row]) -> bool:
    """Whether the first row names nothing, and has words or marks above columns of numbers and no number there."""
    columns = list(zip_longest(header.cells, *(row.cells for row in rows), fillvalue="")) if rows else []
    named = any(phrase(title) in NAMES for title in header.cells)
    above_numbers = []
    for place, (title, cell, *below) in enumerate(columns):
        numeric = _holds_quantities(below)
        identifies = not place or (phrase(title) in NAMES if named else not numeric)
        if identifies and not DESCRIPTION.fullmatch(cell):
            return False
        if numeric and cell:
            above_numbers.append(cell)
    return bool(above_numbers) and not any(map(QUANTITY.fullmatch, above_numbers))


def _holds_quantities(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    return 2 * sum(QUANTITY.fullmatch(cell) is not None for cell in filled) > len(filled)


def _without_footer(body: list[Row], model: Row, file: InputFile) -> list[Row]:
    end = len(body)
    while end > max(1, len(body) - FOOTER_ROWS) and _is_footer(body[end - 1], model):
        end -= 1
    if end < len(body):
        file.warn(f"From line {body[end].line} on, the rows look like totals or notes, and were left out.")
    return body[:end]


def _is_footer(row: Row, model: Row) -> bool:
    """A total, or a lone remark where the rows above have a number or a code and more."""
    if row.filled > 1 or model.filled == 1:
        return _is_sum(row, model, TOTALS)
    first = row.cells[0]
    return bool(first) and (not phrase(first) or (_is_code(model.cells[0]) and " " in first))


def _is_sum(row: Row, model: Row, called: tuple[str, ...]) -> bool:
    first, *others = filter(None, row.cells)
    return row.filled < model.filled and re.sub(r"\W", "", first.lower()) in called and all(map(DIGITS.search, others))


def _without_interruptions(body: list[Row], model: Row, file: InputFile) -> list[Row]:
    """A report groups its rows under headings, which can be told only where all other rows start with a code."""
    sparse = [row for row in body if len(row.cells) < len(model.cells) or "" in row.cells]
    lines = {row.line for row in sparse if _is_sum(row, model, SUBTOTALS)}
    headings = {row.line for row in sparse if row.filled == 1 and row.cells[0] and not _is_code(row.cells[0])}
    others = (row.cells[0] for row in body if row.line not in lines and row.line not in headings)
    if headings and model.filled > 1 and all(map(_is_code, others)):
        lines |= headings
    return (
        _without(body, lambda row: row.line in lines, "Headings and subtotals among the rows", file) if lines else body
    )


def _is_code(cell: str) -> bool:
    return looks_opaque(cell) or IRI.match(cell) is not None

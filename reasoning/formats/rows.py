"""The rows of a CSV file, a TSV file or a sheet, as text. No cell is retyped."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from reasoning.formats.files import InputFile
from reasoning.formats.options import MAX_TABLE_BYTES
from reasoning.formats.sheets import sheet_rows
from reasoning.formats.vocabulary import known_headers, phrase

SEPARATORS = "\t,;|"
SAMPLE_CHARACTERS = 1 << 18
SAMPLE_ROWS = 100
HEADER_WITHIN_ROWS = 30
EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
QUALIFIED_ID = re.compile("[a-z]{1,30}[_ ]id", re.IGNORECASE)  # as tables of links and candidates are headed


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def read_rows(file: InputFile) -> Iterator[Row]:
    """Every row that holds something, the header and any title among them. Cells are stripped of outer space."""
    if file.is_workbook or (file.options.format or file.suffix[1:]) == "xlsx":
        return map(Row._make, sheet_rows(file))
    return split_rows(file.text(), file)


def split_rows(text: str, file: InputFile, separator: str = "") -> Iterator[Row]:
    """The rows of a text that is already decoded. Without a separator, the one that fits it best is taken."""
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        file.warn(f"NUL characters were left out, the first on line {line}.")
        text = text.replace("\0", "")
    if hint := EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], separator or hint[1]
    csv.field_size_limit(MAX_TABLE_BYTES)
    file.separator = separator = _named_separator(file) or separator or _best_separator(text)
    for line, cells in _records(io.StringIO(text, newline=None).readlines(), separator, file):
        stripped = [cell.strip() for cell in cells]
        content = "".join(stripped)
        if len(content) > 3 and not content.strip("-=+:|"):  # as Markdown and database shells draw their tables
            file.warn("Lines of dashes were left out.")
        elif content:
            yield Row(line, stripped)


def _named_separator(file: InputFile) -> str:
    named = {"tab": "\t", "\\t": "\t", "space": " "}.get(file.options.separator.lower(), file.options.separator)
    if len(named) > 1 or named in ('"', "\n", "\r"):
        raise file.error(f"the separator must be one character, or 'tab', and not {named!r}")
    return named


def _best_separator(text: str) -> str:
    """The separator that gives a header, and cuts the most rows into one number of cells."""
    sample = text[:SAMPLE_CHARACTERS]
    fits = {separator: _fit(sample, separator) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best][0] > 0.5 else "\t"  # otherwise there is a single column, in which commas are text


def _fit(sample: str, separator: str) -> tuple[float, bool, int]:
    reader = csv.reader(io.StringIO(sample, newline=None), delimiter=separator, skipinitialspace=True)
    rows = list(islice(filter(None, reader), SAMPLE_ROWS))
    counts = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not counts or (len(rows[0]) == 1 and phrase(rows[0][0]) == "name"):
        return 0, False, 0
    width, count = counts.most_common(1)[0]
    headed = any(map(_is_header, [cells for cells in rows if len(cells) > 1][:5]))
    return headed / 2 + (counts.total() + count) / (2 * len(rows)), separator == "\t", width


def _is_header(cells: list[str]) -> bool:
    return bool(known_headers(cells)) or any(map(QUALIFIED_ID.fullmatch, cells[:50]))


def _records(lines: list[str], separator: str, file: InputFile) -> Iterator[tuple[int, list[str]]]:
    done = 0
    while done < len(lines):
        start = done
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield done + 1, cells
                done = start + reader.line_num
        except csv.Error:
            # Plain TSV knows no quoting, so there a lone quotation mark is text.
            if separator != "\t" and lines[done].count('"') % 2 and not _closes(lines[done], separator):
                raise file.error("a quotation mark opens a cell and is never closed", done + 1) from None
            yield done + 1, _split_as_typed(lines[done], separator)
            done += 1


def _closes(line: str, separator: str) -> bool:
    return all(cell.count('"') > 1 for cell in _typed_cells(line, separator) if cell.startswith('"'))


def _typed_cells(line: str, separator: str) -> list[str]:
    mark = re.escape(separator)
    cell = rf'(?:^|{mark}) *("(?:[^"]|"")*"(?= *(?:{mark}|$))|[^{mark}]*)'
    return re.findall(cell, " " + line.rstrip("\n"))


def _split_as_typed(line: str, separator: str) -> list[str]:
    """For a line such as `7,"Weird Al" Yankovic`: quotation marks are text unless they enclose a whole cell."""
    cells = _typed_cells(line, separator)
    return [cell[1:-1].replace('""', '"') if re.fullmatch('"(?:[^"]|"")*"', cell) else cell for cell in cells]

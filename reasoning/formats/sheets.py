"""The rows of a workbook's sheet, each cell as the text that it stands for."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any

from reasoning.errors import Cancelled, KgalignError
from reasoning.formats import options as limits
from reasoning.formats.files import CHUNK_BYTES, InputFile, check_unpacked, size_in_words
from reasoning.text import fold

LAST_ROW = 1 << 20  # Excel's
ESCAPE = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff])_")  # how a workbook holds control characters
BARE_FORMULA = re.compile(rb"</f>(<v ?/>|<v></v>)?</c>")
ZERO_PADDED = re.compile("0{2,}")


def sheet_rows(file: InputFile) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds something, with its number."""
    with _workbook(file) as workbook:
        sheet = _chosen_sheet(workbook, file)
        for number, cells in enumerate(_rows(sheet), 1):
            if number % 1000 == 0:
                file.progress(f"Reading {file.name}")
            texts = [_text(cell, file) for cell in cells]
            while texts and not texts[-1]:
                texts.pop()
            if texts:
                yield number, texts


@contextmanager
def _workbook(file: InputFile) -> Iterator[Any]:
    from openpyxl import load_workbook  # a tenth of a second, which the other formats need not pay

    if not file.is_workbook:
        raise file.error("the file is empty" if not file.head() else "it is not an .xlsx workbook; save it as one")
    _check_size(file)
    try:
        _warn_of_bare_formulas(file)
        with file.path.open("rb") as stream, warnings.catch_warnings(action="ignore", category=UserWarning):
            yield load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    except KgalignError, Cancelled, MemoryError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a broken part
        raise file.error(f"the workbook is damaged ({error})") from None


def _check_size(file: InputFile) -> None:
    with zipfile.ZipFile(file.path) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
    check_unpacked(file, unpacked, file.path.stat().st_size)
    if unpacked > limits.MAX_TABLE_BYTES:
        raise file.error(f"unpacked, it is past the limit of {size_in_words(limits.MAX_TABLE_BYTES)} for a table")


def _warn_of_bare_formulas(file: InputFile) -> None:
    """Programs write formulas without results, and openpyxl cannot tell those from empty cells."""
    with zipfile.ZipFile(file.path) as archive:
        for part in (member for member in file.members if member.startswith("xl/worksheets/")):
            with archive.open(part) as stream:
                if any(map(BARE_FORMULA.search, iter(partial(stream.read, CHUNK_BYTES), b""))):
                    file.warn("Some formulas have no saved result, and were read as empty. Open and save the workbook.")


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some writers state them wrongly
    return islice(sheet.iter_rows(), LAST_ROW)


def _chosen_sheet(workbook: Any, file: InputFile) -> Any:
    file.sheets = tuple(sheet.title for sheet in workbook.worksheets)
    if wanted := file.options.sheet:
        sheets = [sheet for sheet in workbook.worksheets if fold(sheet.title) == fold(wanted)]
        if not sheets:
            raise file.error(f"there is no sheet {wanted!r}; the sheets are: {', '.join(file.sheets)}")
    else:
        sheets = sorted(filter(_filled_rows, workbook.worksheets), key=_unlikeliness)
        if not sheets:
            raise file.error("the workbook is empty")
    file.sheet = sheets[0].title
    if others := ", ".join(repr(sheet.title) for sheet in sheets[1:]):
        file.warn(f"Only the sheet {file.sheet!r} was read. The workbook also has {others}.")
    return sheets[0]


def _filled_rows(sheet: Any) -> list[int]:
    """How many cells each of the first rows fills."""
    counts = (sum(cell.value is not None for cell in cells) for cells in _rows(sheet))
    return list(islice(filter(None, counts), 30))


def _unlikeliness(sheet: Any) -> tuple[bool, bool]:
    """Hidden sheets come last, and a cover sheet of single lines after any table."""
    return sheet.sheet_state != "visible", sum(count > 1 for count in _filled_rows(sheet)) < 2


def _text(cell: Any, file: InputFile) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        file.warn("Cells that hold an error, such as #N/A, were read as empty.")
        return ""
    if isinstance(value, str):
        return ESCAPE.sub(lambda code: chr(int(code[1], 16)), value).replace("\0", "").replace("\r\n", "\n").strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format, file)
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat()
    return str(value)


def _number(value: float, number_format: str, file: InputFile) -> str:
    """`5` and never `5.0`; `0033` where the cell's format pads it, as for postcodes."""
    if abs(value) >= 1e15:
        file.warn("Some numbers have more than 15 digits, past which a spreadsheet loses them. Store ids as text.")
    digits = format(Decimal(value if isinstance(value, int) else f"{value:.15g}"), "f")
    return digits.zfill(len(number_format)) if digits.isdigit() and ZERO_PADDED.fullmatch(number_format) else digits

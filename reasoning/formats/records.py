"""Tables whose columns are known by their headers, as those of links and candidates are."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import nan

from reasoning.formats.files import InputFile
from reasoning.formats.rows import HEADER_WITHIN_ROWS, Row
from reasoning.formats.table_body import fitted, header_and_body

# For each key, the headers that stand for it, as `bare_header` gives them. The first that a table has is taken.
Headers = Mapping[str, str]
PAIR_HEADERS = {
    "source": "sourceid sourceiri sourceuri subjectid srcentity leftid ltableid id1 entity1 source subject left",
    "target": "targetid targetiri targeturi objectid tgtentity rightid rtableid id2 entity2 target object right",
}


@dataclass(frozen=True, eq=False)
class Records:
    header: Row
    body: list[Row]
    columns: dict[str, int]  # by key
    file: InputFile

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its cells by key."""
        for row in self.body:
            cells = fitted(row, len(self.header.cells), self.file)
            yield row.line, {key: cells[place] for key, place in self.columns.items()}

    def values(self, place: int) -> set[str]:
        return {cell for row in self.body for cell in row.cells[place : place + 1] if cell}


def find_records(rows: list[Row], headers: Headers, needed: set[str], file: InputFile) -> Records | None:
    """The table under the first row that heads all of the `needed` columns, if any does."""
    for place, row in enumerate(rows[:HEADER_WITHIN_ROWS]):
        places = {bare_header(cell): at for at, cell in reversed(list(enumerate(row.cells)))}
        found = {key: [places[word] for word in words.split() if word in places] for key, words in headers.items()}
        if all(found[key] for key in needed):
            return Records(*header_and_body(rows, place, file), {key: at[0] for key, at in found.items() if at}, file)
    return None


def bare_header(cell: str) -> str:
    return re.sub(r"[\W_]+", "", cell.lower())


def number_in(text: str) -> float:
    """A comma is a decimal mark, and 75% is 0.75. NaN for what is no number."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    try:
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return nan

"""Links from a table, with our header, another tool's, or none."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from reasoning.formats.files import InputFile
from reasoning.formats.links.cells import CALLING_FORMULA, unguarded
from reasoning.formats.links.claims import LeftOut, predicate_status, probability_in, time_in, word_status
from reasoning.formats.rows import Row
from reasoning.links import Link, Status

Columns = dict[str, int]

HEADER_WITHIN_ROWS = 30
# Without case, spaces or punctuation; the first that a table has is taken.
HEADERS = {
    "source": "sourceid sourceiri sourceuri subjectid srcentity leftid ltableid id1 entity1 source subject left",
    "target": "targetid targetiri targeturi objectid tgtentity rightid rtableid id2 entity2 target object right",
    "status": "status",
    "verdict": "match ismatch matching decision judgement judgment verdict correct gold label",
    "predicate": "predicateid predicate relation",
    "negated": "predicatemodifier",
    "probability": "probability confidence measure score",
    "source_name": "sourcename subjectlabel",
    "target_name": "targetname objectlabel",
    "author": "author",
    "time": "time",
    "found_by": "foundby",
}
NAME_THE_COLUMNS = "head the two columns of ids source_id and target_id"


def table_links(rows: Iterator[Row], file: InputFile) -> Iterator[Link | LeftOut]:
    top = list(islice(rows, HEADER_WITHIN_ROWS))
    header = next((row for row in top if {"source", "target"} <= _columns(row).keys()), None)
    if header is None:
        yield from _plain_pairs(chain(top, rows), file)
        return
    columns, body = _columns(header), [*below(header, top, file), *rows]
    if "verdict" in columns and header.cells[columns["verdict"]].lower() == "label":  # often a name instead
        verdicts = _statuses_in(body[:HEADER_WITHIN_ROWS], columns["verdict"])
        columns = columns if any(verdicts) else {key: at for key, at in columns.items() if key != "verdict"}
    # Where links are marked as such, an empty status means that nobody has got to the row.
    marked = "status" in columns and any(status and status.positive for status in _statuses_in(body, columns["status"]))
    for row in body:
        if row.cells != header.cells:
            cells = cells_of(row, header, columns, file)
            unmarked = marked and not (cells["status"] or cells.get("verdict"))
            yield LeftOut("without a status") if unmarked else _link(cells, row.line, file)


def _statuses_in(rows: list[Row], column: int) -> Iterator[Status | None]:
    return (word_status(cell) for row in rows for cell in row.cells[column:][:1])


def below(header: Row, top: list[Row], file: InputFile) -> list[Row]:
    if place := top.index(header):
        file.warn(f"line {header.line} was taken as the header, and the text above it was left out")
    return top[place + 1 :]


def cells_of(row: Row, header: Row, columns: Columns, file: InputFile) -> dict[str, str]:
    if any(row.cells[len(header.cells) :]):
        cause = f"the row has {len(row.cells)} cells and the header {len(header.cells)}"
        raise file.error(f"{cause}; quote any cell that holds the separator", row.line)
    return {key: row.cells[at] if at < len(row.cells) else "" for key, at in columns.items()}


def _columns(row: Row) -> Columns:
    places = {re.sub(r"[\W_]+", "", cell.lower()): at for at, cell in reversed(list(enumerate(row.cells)))}
    found = {key: [places[word] for word in words.split() if word in places] for key, words in HEADERS.items()}
    return {key: at[0] for key, at in found.items() if at}


def _plain_pairs(rows: Iterator[Row], file: InputFile) -> Iterator[Link | LeftOut]:
    """A header in unknown words is read as a link, and is later reported for its unknown ids."""
    for row in rows:
        filled = [cell for cell in row.cells if cell]
        if len(filled) > 2:  # a third column might say that the pair is wrong
            raise file.error(f"it has over two columns and no known header; {NAME_THE_COLUMNS}", row.line)
        yield (
            Link(filled[0], filled[1])
            if filled[1:]
            else LeftOut("with one column, where a source id and a target id are needed")
        )


def _link(cells: dict[str, str], line: int, file: InputFile) -> Link | LeftOut:
    status = _status(cells, line, file)
    if isinstance(status, LeftOut):
        return status
    source_id, target_id = cells["source"], cells["target"]
    if file.suffix == ".csv":
        source_id, target_id = unguarded(source_id, CALLING_FORMULA), unguarded(target_id, CALLING_FORMULA)
    if not source_id or not (target_id or status == Status.NO_COUNTERPART):
        return LeftOut("without two ids")
    source_name, target_name, author = (
        cells.get(key, "") if file.is_workbook else unguarded(cells.get(key, ""))
        for key in ("source_name", "target_name", "author")
    )
    return Link(
        source_id,
        "" if status == Status.NO_COUNTERPART else target_id,
        status,
        probability_in(cells.get("probability", ""), file),
        source_name or None,
        target_name or None,
        author,
        time_in(cells.get("time", ""), file),
        by_search=cells.get("found_by", "").lower() == "search",
    )


def _status(cells: dict[str, str], line: int, file: InputFile) -> Status | LeftOut:
    if cells.get("predicate") and (claimed := predicate_status(cells["predicate"])) != Status.SEED:
        return claimed
    if cells.get("negated") or cells["target"] == "sssom:NoTermFound":  # SSSOM, saved as a workbook
        return Status.REJECTED if cells.get("negated") else Status.NO_COUNTERPART
    if cells.get("verdict") == "":
        return LeftOut("without a verdict")
    word = cells.get("verdict") or cells.get("status") or Status.SEED
    if status := word_status(word):
        return status
    known = ", ".join(Status)
    raise file.error(f"cannot tell whether {word[:80]!r} means a link; write yes, no or one of: {known}", line)

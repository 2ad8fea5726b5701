"""Links from a table, with our header, another tool's, or none."""

from collections.abc import Iterator

from reasoning.formats.files import InputFile
from reasoning.formats.links.cells import CALLING_FORMULA, unguarded
from reasoning.formats.links.claims import LeftOut, predicate_status, probability_in, time_in, word_status
from reasoning.formats.records import PAIR_HEADERS, Records, bare_header, find_records
from reasoning.formats.rows import Row
from reasoning.links import Link, Status

HEADERS = PAIR_HEADERS | {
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


def table_links(rows: list[Row], file: InputFile) -> Iterator[Link | LeftOut]:
    records = find_records(rows, HEADERS, {"source", "target"}, file)
    if records is None:
        yield from _plain_pairs(rows, file)
        return
    columns = records.columns
    labelled = "verdict" in columns and bare_header(records.header.cells[columns["verdict"]]) == "label"
    if labelled and not any(_statuses(records, columns["verdict"])):  # a label is often a name instead
        del columns["verdict"]
    if "verdict" not in columns:
        _check_for_unheeded_verdicts(records, file)
    # Where links are marked as such, an empty status means that nobody has got to the row.
    marked = "status" in columns and any(status and status.positive for status in _statuses(records, columns["status"]))
    for line, cells in records:
        unmarked = marked and not (cells["status"] or cells.get("verdict"))
        yield LeftOut("without a status") if unmarked else _link(cells, line, file)


def _statuses(records: Records, place: int) -> set[Status | None]:
    return set(map(word_status, records.values(place)))


def _check_for_unheeded_verdicts(records: Records, file: InputFile) -> None:
    """A reviewer's column may be called anything. Passing over it would make links of the rows that it refuses."""
    for place, header in enumerate(records.header.cells):
        if header and place not in records.columns.values():
            statuses = _statuses(records, place)
            if Status.REJECTED in statuses and None not in statuses:
                doubt = f"the column {header[:80]!r} may say which rows are links; if it does, call it match"
                if any(value[0].isalpha() for value in records.values(place)):
                    raise file.error(f"{doubt}, and otherwise remove it", records.header.line)
                file.warn(doubt)


def _plain_pairs(rows: list[Row], file: InputFile) -> Iterator[Link | LeftOut]:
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

"""Links from an SSSOM mapping set."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any
from urllib.parse import unquote

import yaml

from reasoning.formats.files import InputFile
from reasoning.formats.links.cells import unguarded
from reasoning.formats.links.claims import LeftOut, predicate_status, probability_in, time_in, word_status
from reasoning.formats.links.sssom_writer import BUILT_IN_PREFIXES, COLUMNS, CURATORS
from reasoning.formats.records import bare_header, find_records
from reasoning.formats.rows import split_rows
from reasoning.links import Link, Status

# A spreadsheet that saves the file pads the lines of its metadata with separators, and quotes some.
METADATA_LINE = re.compile(r'"?#')
NO_TERM = {"sssom:NoTermFound", "sssom:NoMapping", BUILT_IN_PREFIXES["sssom"] + "NoTermFound"}
NOTED_STATUS = re.compile(r"status:\s*([^;]*)")
REQUIRED = ("subject_id", "predicate_id", "object_id")
HEADERS = {column: bare_header(column) for column in COLUMNS}
MAX_METADATA_CHARACTERS = 1 << 20


def is_sssom(file: InputFile, start: str) -> bool:
    marks = r'^"?#\s*(curie_map|mapping_set_id):|\b(mapping_justification|predicate_modifier)\b'
    return ".sssom." in file.inner_name or re.search(marks, start, re.MULTILINE | re.IGNORECASE) is not None


def sssom_links(text: str, file: InputFile) -> Iterator[Link | LeftOut]:
    lines = re.split(r"\r\n?|\n", text)
    metadata = list(takewhile(lambda line: METADATA_LINE.match(line) or "subject" not in line.lower(), lines))
    rows = list(split_rows("\n" * len(metadata) + "\n".join(lines[len(metadata) :]), file))
    prefixes = BUILT_IN_PREFIXES | _curie_map(metadata, file)
    records = find_records(rows, HEADERS, {REQUIRED[0]}, file)
    if records is None:
        raise file.error(f"an SSSOM table needs the column {REQUIRED[0]}", rows[0].line if rows else None)
    if lacking := [column for column in REQUIRED if column not in records.columns]:
        raise file.error(f"an SSSOM table needs the column {lacking[0]}", records.header.line)
    return (_link(cells, prefixes, file) for _, cells in records)


def _curie_map(lines: list[str], file: InputFile) -> dict[str, str]:
    block = "\n".join(map(_uncommented, lines))
    if len(block) > MAX_METADATA_CHARACTERS:
        raise file.error(f"its metadata is past the limit of {MAX_METADATA_CHARACTERS:,} characters")
    try:
        metadata: Any = yaml.load(block, yaml.BaseLoader)  # makes only text, lists and maps, so a prefix NO stays NO
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or "it cannot be parsed"
        raise file.error(f"its metadata is not YAML: {cause}", mark and mark.line + 1) from None
    prefixes = (metadata.get("curie_map") or {}) if isinstance(metadata, dict) else {}
    if not isinstance(prefixes, dict) or not all(isinstance(value, str) for value in prefixes.values()):
        raise file.error("its curie_map must give one IRI for each prefix")
    return prefixes


def _uncommented(line: str) -> str:
    """A title above or below the metadata is no part of it."""
    line = line.rstrip("\t,; ") if METADATA_LINE.match(line) else ""
    return line[2:-1].replace('""', '"') if line.startswith('"') else line[1:]


def _link(cells: dict[str, str], prefixes: Mapping[str, str], file: InputFile) -> Link | LeftOut:
    status = _status(cells)
    if isinstance(status, LeftOut):
        return status
    author = next(filter(None, (cells.get(f"{role}_id") for role in ("reviewer", "author", "creator"))), "")
    return Link(
        _expanded(cells["subject_id"], prefixes),
        "" if status == Status.NO_COUNTERPART else _expanded(cells["object_id"], prefixes),
        status,
        probability_in(cells.get("confidence", ""), file),
        unguarded(cells.get("subject_label", "")) or None,
        unguarded(cells.get("object_label", "")) or None,
        unquote(author.partition(":")[2]) if _expanded(author, prefixes).startswith(CURATORS) else author,
        time_in(cells.get("mapping_date", ""), file),
        by_search=status.positive and cells.get("mapping_justification") == "semapv:ManualMappingCuration",
    )


def _status(cells: dict[str, str]) -> Status | LeftOut:
    claimed, negated = predicate_status(cells["predicate_id"]), bool(cells.get("predicate_modifier"))
    if isinstance(claimed, LeftOut):
        return claimed
    if not cells["subject_id"] or not cells["object_id"]:
        return LeftOut("without two ids")
    if cells["subject_id"] in NO_TERM:
        return LeftOut("about a target that has no source")
    if cells["object_id"] in NO_TERM:
        return LeftOut("with a double negation") if negated or claimed != Status.SEED else Status.NO_COUNTERPART
    if claimed == Status.REJECTED:
        return LeftOut("with a double negation") if negated else claimed
    remark = NOTED_STATUS.match(cells.get("comment", ""))
    noted = word_status(remark[1]) if remark else None
    return Status.REJECTED if negated else noted if noted and noted.positive else claimed


def _expanded(curie: str, prefixes: Mapping[str, str]) -> str:
    """A CURIE whose prefix is not declared stays as it is, and may be a table's own id."""
    prefix, _, local = curie.partition(":")
    return prefixes[prefix] + local if prefix in prefixes else curie

"""Reading links from a file of any format, packed or not."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from reasoning.formats.files import InputFile
from reasoning.formats.garbage import without_collection
from reasoning.formats.links.claims import links_among
from reasoning.formats.links.quickstatements import COMMAND, quickstatement_links
from reasoning.formats.links.rdf_reader import alignment_links, is_alignment, rdf_links
from reasoning.formats.links.sssom_reader import is_sssom, sssom_links
from reasoning.formats.links.table_reader import table_links
from reasoning.formats.options import ReadOptions
from reasoning.formats.other_formats import refuse_other_formats
from reasoning.formats.rdf import rdf_format, statements
from reasoning.formats.rows import read_rows, split_rows
from reasoning.links import Link

DEFAULTS = ReadOptions()


def read_links(
    path: Path | str,
    *,
    name: str | None = None,
    options: ReadOptions = DEFAULTS,
    warn: Callable[[str], object] = warnings.warn,
) -> list[Link]:
    """What the file claims, in its order. Only a link whose `status.positive` holds says that a pair is the same.

    `name` is the file's name for messages and for its suffix, if not the path's. `warn` is told what was left out.
    """
    file = InputFile(Path(path), options, name or "")
    with without_collection():
        links = list(_links(file))
    if not links:
        raise file.error("; ".join(["it holds no links", *file.warnings]))
    for warning in file.warnings:
        warn(f"{file.name}: {warning}")
    return links


def _links(file: InputFile) -> Iterator[Link]:
    refuse_other_formats(file)
    if not file.head().strip():
        raise file.error("the file is empty")
    syntax = rdf_format(file)
    if syntax == "rdf" and is_alignment(file):
        return links_among(alignment_links(file), file, "cell")
    if syntax:
        return links_among(rdf_links(statements(file, syntax), file), file, "statement")
    if file.is_workbook:
        return links_among(table_links(list(read_rows(file)), file), file, "row")
    text = file.text()
    start = text[:4096].strip()
    if file.suffix == ".qs" or COMMAND.fullmatch(start.partition("\n")[0].strip()):
        return quickstatement_links(text.splitlines(), file.name)
    rows = sssom_links(text, file) if is_sssom(file, start) else table_links(list(split_rows(text, file)), file)
    return links_among(rows, file, "row")

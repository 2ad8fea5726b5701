"""Links and candidates as TSV, CSV and xlsx tables."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import xlsxwriter

from reasoning.candidates import Candidates
from reasoning.errors import KgalignError
from reasoning.formats.links.cells import CALLING_FORMULA, guarded
from reasoning.formats.links.options import LinkOptions
from reasoning.formats.links.output import as_text, replacing
from reasoning.graph import Graph
from reasoning.links import Link

COLUMNS = (
    "source_id",
    "target_id",
    "probability",
    "status",
    "source_name",
    "target_name",
    "author",
    "time",
    "found_by",
    "decided",
)
SHEET_ROWS = 1_048_576
CELL_LETTERS = 32_767
BATCH = 50_000


def write_tsv(links: Iterable[Link], stream: IO[bytes], options: LinkOptions) -> None:
    with as_text(stream) as text:
        table = csv.writer(text, "excel-tab")
        table.writerow(COLUMNS)
        table.writerows((link.source_id, link.target_id, *_guarded_details(link)) for link in links)


def write_csv(links: Iterable[Link], stream: IO[bytes], options: LinkOptions) -> None:
    with as_text(stream, "utf-8-sig") as text:  # without the mark, Excel reads the names in a local code page
        table = csv.writer(text)
        table.writerow(COLUMNS)
        for link in links:
            ids = (guarded(id_, CALLING_FORMULA) for id_ in (link.source_id, link.target_id))
            table.writerow((*ids, *_guarded_details(link)))


def write_xlsx(links: Iterable[Link], stream: IO[bytes], options: LinkOptions) -> None:
    with (
        TemporaryDirectory() as scratch,
        xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book,
    ):
        sheet = _links_sheet(book)
        for row, link in enumerate(links, start=1):
            if row == SHEET_ROWS or max(len(link.source_id), len(link.target_id)) > CELL_LETTERS:
                raise KgalignError(
                    f"A sheet holds {SHEET_ROWS:,} rows and {CELL_LETTERS:,} characters a cell. Write TSV or CSV."
                )
            for column, cell in enumerate((link.source_id, link.target_id, "", *_details(link))):
                _write_text(sheet, row, column, cell)
            if link.probability is not None:
                sheet.write_number(row, COLUMNS.index("probability"), float(probability_text(link)))


def write_candidates(candidates: Candidates, source: Graph, target: Graph, path: Path | str, best: int = 10) -> None:
    """Each source's best candidates as TSV: source_id, target_id, probability, rank."""
    with replacing(Path(path)) as stream, as_text(stream) as text:
        table = csv.writer(text, "excel-tab")
        table.writerow((*COLUMNS[:3], "rank"))
        rank = candidates.rank
        kept = (rank <= best).nonzero()[0]
        for start in range(0, len(kept), BATCH):
            rows = kept[start : start + BATCH]
            sources = map(source.ids.__getitem__, candidates.source[rows].tolist())
            targets = map(target.ids.__getitem__, candidates.target[rows].tolist())
            probabilities = map("{:.6g}".format, candidates.probability[rows].tolist())
            table.writerows(zip(sources, targets, probabilities, rank[rows].tolist(), strict=True))


def probability_text(link: Link) -> str:
    return "" if link.probability is None else f"{link.probability:.6g}"


def time_text(link: Link) -> str:
    return link.time.isoformat(timespec="seconds") if link.time else ""


def _details(link: Link) -> tuple[str, ...]:
    """The cells after the probability."""
    names = link.source_name or "", link.target_name or ""
    return link.status, *names, link.author, time_text(link), "search" if link.by_search else "", link.decided or ""


def _guarded_details(link: Link) -> Iterator[str]:
    yield probability_text(link)
    yield from map(guarded, _details(link))


def _links_sheet(book: Any) -> Any:
    sheet = book.add_worksheet("links")
    # In a text column, a cell that someone edits stays text too, so 0033 keeps its zeros.
    text = book.add_format({"num_format": "@"})
    for first, last, width, style in ((0, 1, 40, text), (2, 2, 12, None), (3, 3, 14, text), (4, 9, 28, text)):
        sheet.set_column(first, last, width, style)
    sheet.freeze_panes(1, 0)
    sheet.write_row(0, 0, COLUMNS, book.add_format({"bold": True}))
    return sheet


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into the file as markup
        sheet.write_rich_string(row, column, "<", "r", text[2:])
    elif text:
        sheet.write_string(row, column, str(text))

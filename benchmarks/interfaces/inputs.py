"""A synthetic pair of graphs, in each format that can be read."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pyoxigraph
import xlsxwriter

from benchmarks.synthetic import LABEL, write_pair

RANDOM_SEED = 48_611  # no other benchmark, and no tuning, has used it
CHANGED_LINES = 300  # the next version of the source lacks one line in so many
GRAPHS = {
    "N-Triples": "source.nt",
    "Turtle": "target.ttl",
    "N-Quads": "source.nq",
    "TriG": "source.trig",
    "RDF/XML": "source.rdf",
    "JSON-LD": "source.jsonld",
    "CSV": "source.csv",
    "xlsx": "source.xlsx",
}


def write_graphs(folder: Path, entities: int) -> None:
    write_pair(folder, entities, RANDOM_SEED)
    for path in (folder / name for name in ("target.nt", "seeds.tsv", "reference.tsv")):
        # QuickStatements can be written only of links to Wikidata.
        path.write_text(path.read_text().replace("http://target.example/Q", "http://www.wikidata.org/entity/Q"))
    with (folder / "source.nt").open() as old, (folder / "changed.nt").open("w") as new:
        new.writelines(line for number, line in enumerate(old, 1) if number % CHANGED_LINES)


def convert(path: Path) -> None:
    """Write this file from the N-Triples of the same stem. A table has the values and no relations."""
    triples = pyoxigraph.parse(path=path.with_suffix(".nt"))
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(_rows(triples))
    elif path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(_rows(triples)):
                sheet.write_row(number, 0, row)
    else:
        pyoxigraph.serialize(triples, path)


def _rows(triples: Iterator[pyoxigraph.Quad]) -> Iterator[list[str]]:
    values: dict[str, dict[str, str]] = defaultdict(dict)
    for subject, predicate, value, _ in triples:
        if not isinstance(value, pyoxigraph.Literal):
            break  # the values come first
        values[subject.value.rpartition("/")[2]][predicate.value] = value.value
    columns = sorted({predicate for row in values.values() for predicate in row} - {LABEL})
    yield ["id", "name", *(column.rpartition("/")[2] for column in columns)]
    yield from ([id_, *(row.get(column, "") for column in (LABEL, *columns))] for id_, row in values.items())


def parse_bare(path: Path) -> None:
    """The yardstick for an import."""
    for _ in pyoxigraph.parse(path=path):
        pass

"""Choosing a writer by a file's suffix."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from itertools import islice, product
from pathlib import Path
from typing import IO

from reasoning.errors import KgalignError
from reasoning.formats.links.changes import distinct
from reasoning.formats.links.iris import is_iri
from reasoning.formats.links.options import LinkOptions, OptionNeeded
from reasoning.formats.links.output import check_writable, replacing
from reasoning.formats.links.quickstatements import ITEM, PROPERTY, write_quickstatements
from reasoning.formats.links.rdf_writers import write_alignment, write_ntriples, write_turtle
from reasoning.formats.links.sssom_writer import write_sssom
from reasoning.formats.links.table_writers import write_csv, write_tsv, write_xlsx
from reasoning.graph import Graph
from reasoning.links import Link, Status

DEFAULTS = LinkOptions()
LINKS = frozenset(status for status in Status if status.positive)
ANYTHING = frozenset(Status)
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class LinkFormat:
    suffix: str
    title: str
    media_type: str
    statuses: frozenset[Status]  # what it can say without being misread
    writer: Callable[[Iterable[Link], IO[bytes], LinkOptions], None]

    def write(self, links: Iterable[Link], stream: IO[bytes], options: LinkOptions = DEFAULTS) -> None:
        """Write the links in their order, holding none of them in memory. The stream stays open."""
        _check_options(options)
        self.writer(self._sayable(links), stream, options)

    def _sayable(self, links: Iterable[Link]) -> Iterator[Link]:
        for link in links:
            if link.status not in self.statuses:
                raise KgalignError(f"{self.title} cannot mark a pair as {link.status.value!r}. Write a table instead.")
            yield link


FORMATS = (
    LinkFormat(".tsv", "TSV", "text/tab-separated-values", ANYTHING, write_tsv),
    LinkFormat(".csv", "CSV", "text/csv", ANYTHING, write_csv),
    LinkFormat(".xlsx", "Excel workbook", XLSX, ANYTHING, write_xlsx),
    LinkFormat(".nt", "N-Triples", "application/n-triples", LINKS, write_ntriples),
    LinkFormat(".ttl", "Turtle", "text/turtle", LINKS, write_turtle),
    LinkFormat(".sssom.tsv", "SSSOM", "text/tab-separated-values", ANYTHING - {Status.RETRACTED}, write_sssom),
    LinkFormat(".rdf", "Alignment format", "application/rdf+xml", LINKS, write_alignment),
    LinkFormat(".qs", "QuickStatements", "text/plain", LINKS | {Status.RETRACTED}, write_quickstatements),
)


def format_of(name: Path | str) -> LinkFormat:
    """The format that a file's name, or a suffix alone, asks for."""
    fitting = [format_ for format_ in FORMATS if str(name).lower().endswith(format_.suffix)]
    if not fitting:
        suffixes = ", ".join(format_.suffix for format_ in FORMATS)
        raise KgalignError(f"{name}: the suffix chooses the format of the links, and must be one of {suffixes}")
    return max(fitting, key=lambda format_: len(format_.suffix))


def write_links(links: Iterable[Link], path: Path | str, options: LinkOptions = DEFAULTS) -> None:
    """Write a whole file with each pair once, or leave the path as it was."""
    format_ = format_of(path)
    with replacing(Path(path)) as stream, _failing_at(path):
        format_.write(distinct(links), stream, options)


def check_output(
    path: Path | str, options: LinkOptions = DEFAULTS, source: Graph | None = None, target: Graph | None = None
) -> None:
    """Fail before a long run for what would fail after it: the suffix, the folder, the options, the graphs' ids."""
    format_ = format_of(path)
    check_writable(Path(path))
    trial = [] if source is None or target is None else product(_sample_ids(source), _sample_ids(target))
    with _failing_at(path):
        format_.write((Link(*pair) for pair in islice(trial, 1)), BytesIO(), options)


@contextmanager
def _failing_at(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OptionNeeded as error:
        raise OptionNeeded(f"{path}: {error.cause}", error.examples) from None
    except KgalignError as error:
        raise KgalignError(f"{path}: {error}") from error


def _sample_ids(graph: Graph) -> list[str]:
    """An id that stands for the graph's: a Wikidata item if there is one, or else the middle one."""
    ids = [id_ for id_, blank in zip(graph.ids, graph.blank.tolist(), strict=True) if not blank]
    return list(islice(filter(ITEM.fullmatch, ids), 1)) or ids[len(ids) // 2 :][:1]


def _check_options(options: LinkOptions) -> None:
    iris = {
        "source base": options.source_base,
        "target base": options.target_base,
        "mapping set id": options.mapping_set_id,
        "license": options.license,
    }
    for what, iri in iris.items():
        if (iri or what == "license") and not is_iri(iri + "x"):
            raise KgalignError(f"The {what} must be an absolute IRI such as https://example.org/id/, not {iri!r}.")
    if options.wikidata_property and not PROPERTY.fullmatch(options.wikidata_property):
        raise KgalignError(f"A Wikidata property looks like P214, not {options.wikidata_property!r}.")

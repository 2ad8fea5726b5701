"""Reading a graph from a file of any format."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from reasoning.formats.archives import archive_graph, archive_links, pair_layout
from reasoning.formats.builder import GraphBuilder
from reasoning.formats.entity_tables import entity_graph
from reasoning.formats.files import InputFile
from reasoning.formats.garbage import without_collection
from reasoning.formats.options import FORMATS, LAYOUTS, MAX_ID_BYTES, ReadOptions
from reasoning.formats.other_formats import refuse_other_formats
from reasoning.formats.rdf import rdf_format, statements
from reasoning.formats.rdf_graphs import fits_as_id, gather
from reasoning.formats.reading import Reading
from reasoning.formats.tables import read_table
from reasoning.formats.triple_tables import table_triples
from reasoning.graph import Graph
from reasoning.links import Link
from reasoning.progress import Progress, silent
from reasoning.text import fold, split_iri

__all__ = ["Pair", "Reading", "read_graph", "read_pair"]

DEFAULTS = ReadOptions()


@dataclass(frozen=True, eq=False)
class Pair:
    source: Reading
    target: Reading
    seeds: list[Link]
    reference: list[Link]  # for measuring a result, never for making one


def read_graph(
    path: str | PathLike[str], options: ReadOptions = DEFAULTS, *, name: str | None = None, progress: Progress = silent
) -> Reading:
    """Raises `InputError`. `name` is the file's name for messages and for its suffix, if not the path's."""
    file = InputFile(Path(path), options, name or "", progress)
    for given, known in ((options.format, FORMATS), (options.layout, LAYOUTS)):
        if given and given not in known:
            raise file.error(f"{given!r} is none of: {', '.join(known)}")
    with without_collection():
        reading = _read(file)
    _check(reading.graph, file)
    return replace(reading, warnings=tuple(file.warnings))


def read_pair(
    path: str | PathLike[str], options: ReadOptions = DEFAULTS, *, name: str | None = None, progress: Progress = silent
) -> Pair | None:
    """Both graphs of an archive that holds a pair, with its links. None for any other file."""
    file = InputFile(Path(path), options, name or "", progress)
    if not (layout := pair_layout(file)):
        return None
    source, target = (
        read_graph(path, replace(options, member=member), name=name, progress=progress)
        for member in (layout.source, layout.target)
    )
    return Pair(source, target, *(archive_links(file, layout, member) for member in (layout.seeds, layout.reference)))


def _read(file: InputFile) -> Reading:
    refuse_other_formats(file)
    used = replace(file.options, member=file.member)
    if layout := pair_layout(file):
        if not file.member:
            raise file.error(f"the archive holds two graphs; choose the member {layout.source} or {layout.target}")
        return Reading(_built(archive_graph(file, layout), file), used=replace(used, layout="triples"))
    if format := rdf_format(file):
        graph = _built(gather(statements(file, format), file), file)
        return Reading(graph, used=replace(used, format=format, encoding=file.encoding))
    return _read_table(file, used)


def _read_table(file: InputFile, used: ReadOptions) -> Reading:
    table = read_table(file)
    used = replace(
        used,
        format="xlsx" if file.sheet else "csv",
        encoding=file.encoding,
        sheet=file.sheet,
        separator=file.separator.replace("\t", "tab"),
        header_row=table.header_row,
        layout=used.layout or ("triples" if table.of_triples else "entities"),
    )
    if used.layout == "triples":
        graph = _built(table_triples(table, file), file)
        # A table's `ex:1` is no IRI: another table may mean something else by it.
        absolute_ids = all("://" in id_ or id_.startswith(("urn:", "_:")) for id_ in graph.ids)
        return Reading(replace(graph, absolute_ids=absolute_ids), used=used, sheets=file.sheets)
    graph, id_column, name_column = entity_graph(table, file)
    used = replace(used, id_column=id_column, name_column=name_column)
    return Reading(graph, used=used, columns=tuple(table.headers), sheets=file.sheets)


def _built(builder: GraphBuilder, file: InputFile) -> Graph:
    file.progress(f"Sorting {file.name}")
    labels = [id_ for wanted in file.options.label_properties for id_ in _properties(wanted, builder, file)]
    return builder.build(labels, file.options.language)


def _properties(wanted: str, builder: GraphBuilder, file: InputFile) -> list[str]:
    """The properties that a user means by an IRI, by `skos:altLabel` or by `altLabel`."""
    wanted = wanted.strip("<>")
    if wanted in builder.predicates:
        return [wanted]
    tail = None if "://" in wanted else fold(split_iri(wanted)[1])
    if found := sorted(id_ for id_ in builder.predicates if fold(split_iri(id_)[1]) == tail):
        return found
    raise file.error(f"no triple has the label property {wanted!r}")


def _check(graph: Graph, file: InputFile) -> None:
    linkable = len(graph) - int(graph.blank.sum())
    if not len(graph):
        file.warn("The graph is empty: the file holds no statements.")
    elif not linkable:
        file.warn("Every entity is a blank node, and blank nodes are never linked.")
    elif not any(graph.names):
        file.warn("No entity has a name. If a column or property holds names, choose it.")
    if unfit := next((id_ for id_ in graph.ids if not fits_as_id(id_)), None):
        raise file.error(f"the id {unfit[:80]!r} holds NUL or is past the limit of {MAX_ID_BYTES:,} bytes")

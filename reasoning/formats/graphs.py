"""Reading a graph from a file of any format."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from pyoxigraph import Literal, NamedNode

from reasoning.formats.builder import GraphBuilder
from reasoning.formats.entity_tables import entity_graph
from reasoning.formats.files import InputFile
from reasoning.formats.options import ReadOptions
from reasoning.formats.rdf import rdf_format, statements
from reasoning.formats.tables import read_table
from reasoning.formats.vocabulary import RDF_TYPE, STRING_TYPES
from reasoning.graph import Graph
from reasoning.progress import Progress, silent

DEFAULTS = ReadOptions()


@dataclass(frozen=True, eq=False)
class Reading:
    """A graph, and how its file was understood."""

    graph: Graph
    warnings: tuple[str, ...]
    used: ReadOptions  # the options as they were worked out
    columns: tuple[str, ...] = ()


def read_graph(
    path: str | PathLike[str], options: ReadOptions = DEFAULTS, *, name: str | None = None, progress: Progress = silent
) -> Reading:
    """Raises `InputError`. `name` is the file's name for messages and for its suffix, if not the path's."""
    file = InputFile(Path(path), options, name or "", progress)
    if format := rdf_format(file):
        builder = GraphBuilder(absolute_ids=True)
        entities, predicates, relations = builder.entities, builder.predicates, builder.relations
        for subject, predicate, object_, _ in statements(file, format):
            s = subject.value if type(subject) is NamedNode else str(subject)
            p = predicate.value
            if type(object_) is Literal:
                datatype = object_.datatype.value
                builder.attribute(
                    s, p, object_.value, object_.language or "", "" if datatype in STRING_TYPES else datatype
                )
            elif p == RDF_TYPE and type(object_) is NamedNode:
                builder.type(s, object_.value)
            else:
                o = object_.value if type(object_) is NamedNode else str(object_)
                relations.extend((entities[s], predicates[p], entities[o]))
        graph = builder.build(options.label_properties, options.language)
        return Reading(graph, tuple(file.warnings), replace(options, format=format))
    table = read_table(file)
    graph, id_column, name_column = entity_graph(table, file)
    used = replace(options, format="csv", id_column=id_column, name_column=name_column)
    return Reading(graph, tuple(file.warnings), used, tuple(table.headers))

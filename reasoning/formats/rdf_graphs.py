"""A graph from RDF statements."""

from array import array
from collections.abc import Iterable

from pyoxigraph import DefaultGraph, Literal, NamedNode, Quad, Triple

from reasoning.formats.builder import GraphBuilder, numbering
from reasoning.formats.files import InputFile
from reasoning.formats.options import MAX_ID_BYTES
from reasoning.formats.rdf import NO_BASE
from reasoning.formats.vocabulary import RDF_TYPE, STRING_TYPES, XSD
from reasoning.text import is_absolute_iri


def gather(statements: Iterable[Quad], file: InputFile) -> GraphBuilder:
    """This loop is most of the time that reading takes, which is why it fills the builder's arrays itself."""
    builder = GraphBuilder(absolute_ids=True)
    entities, predicates, add_relation = builder.entities, builder.predicates, builder.relations.extend
    graph_names: set[object] = set()
    for subject, predicate, object_, graph_name in statements:
        id_ = subject.value if type(subject) is NamedNode else str(subject)
        if type(object_) is Literal:
            datatype = object_.datatype.value
            datatype = "" if datatype in STRING_TYPES else datatype
            builder.attribute(id_, predicate.value, object_.value, object_.language or "", datatype)
        elif type(object_) is NamedNode:
            if (property_ := predicate.value) == RDF_TYPE:
                builder.type(id_, object_.value)
            else:
                add_relation((entities[id_], predicates[property_], entities[object_.value]))
        elif type(object_) is Triple:
            file.warn("Statements that are quoted in others were left out.")
        else:
            builder.relation(id_, predicate.value, str(object_))
        if type(graph_name) is not DefaultGraph and len(graph_names) < 2:
            graph_names.add(graph_name)
    if len(graph_names) > 1:
        file.warn("The file has several named graphs, which were read as one.")
    _restore_relative_iris(builder)
    _check_ids(builder, file)
    return builder


def _restore_relative_iris(builder: GraphBuilder) -> None:
    """The document itself, which has no IRI without a base, becomes `<>`."""
    for numbers in (builder.entities, builder.predicates, builder.classes):
        if "" in numbers or any(id_.startswith(NO_BASE) for id_ in numbers):
            restored = {id_.removeprefix(NO_BASE) or "<>": number for id_, number in numbers.items()}
            numbers.clear()
            numbers.update(restored)


def _check_ids(builder: GraphBuilder, file: InputFile) -> None:
    relative = [
        id_ for id_ in builder.entities if not id_.startswith(("http:", "https:", "_:")) and not is_absolute_iri(id_)
    ]
    if relative:
        file.warn(
            f"Relative IRIs ({len(relative):,}, such as {max(relative)[:200]}) were kept as they are written. "
            "Give a base IRI to complete them."
        )
    if unfit := {number for id_, number in builder.entities.items() if not fits_as_id(id_)}:
        _turn_into_values(builder, unfit, file)


def fits_as_id(text: str) -> bool:
    return "\0" not in text and (4 * len(text) <= MAX_ID_BYTES or len(text.encode()) <= MAX_ID_BYTES)


def _turn_into_values(builder: GraphBuilder, unfit: set[int], file: InputFile) -> None:
    """An image in a `data:` IRI is too long for an id, and nothing is said about it."""
    ids, predicates = list(builder.entities), list(builder.predicates)
    if subjects := unfit & {*builder.relations[::3], *builder.attributes[::3], *builder.types[::2]}:
        raise file.error(
            f"the IRI {ids[min(subjects)][:80]!r} holds NUL or is past the limit of {MAX_ID_BYTES:,} bytes"
        )
    file.warn(f"IRIs of more than {MAX_ID_BYTES:,} bytes ({len(unfit):,}) were read as values, not as entities.")
    relations, builder.relations, builder.entities = builder.relations, array("i"), numbering()
    for rows, width in ((builder.attributes, 3), (builder.types, 2)):
        rows[::width] = array("i", (builder.entities[ids[subject]] for subject in rows[::width]))
    for subject, predicate, object_ in zip(relations[::3], relations[1::3], relations[2::3], strict=True):
        if object_ in unfit:
            builder.attribute(ids[subject], predicates[predicate], ids[object_], datatype=XSD + "anyURI")
        else:
            builder.relation(ids[subject], predicates[predicate], ids[object_])

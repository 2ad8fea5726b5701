"""Links from RDF: statements of identity, and the cells of the Alignment format."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from pyoxigraph import Literal, NamedNode, Quad

from reasoning.formats.files import InputFile
from reasoning.formats.links.claims import LeftOut, predicate_status, probability_in, time_in, word_status
from reasoning.formats.links.rdf_writers import ALIGNMENT
from reasoning.formats.vocabulary import DC, RDF_TYPE
from reasoning.formats.xml_text import PlainXml
from reasoning.links import Link, Status

PARTS = ("Cell", "entity1", "entity2", "relation", "measure")
# Without its `#`, the namespace runs straight into the element's name.
CELL_PARTS = {ALIGNMENT + joint + part: part for joint in ("", "#", "/") for part in PARTS} | {
    DC + part: part for part in ("type", "creator", "date")
}
ALIGNMENT_FRAME = (ALIGNMENT, RDF_TYPE)


def rdf_links(statements: Iterable[Quad], file: InputFile) -> Iterator[Link | LeftOut]:
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for statement in statements:
        predicate, value = statement.predicate.value, statement.object
        if part := CELL_PARTS.get(predicate):
            cells[str(statement.subject)][part] = value.value.strip() if isinstance(value, NamedNode | Literal) else ""
        elif not predicate.startswith(ALIGNMENT_FRAME):
            yield _stated_link(statement)
    yield from (_cell_link(cell, file) for cell in cells.values() if "entity1" in cell or "entity2" in cell)


def is_alignment(file: InputFile) -> bool:
    head = file.head(1 << 16)
    return ALIGNMENT.encode() in head and re.search(rb"<(\w+:)?Cell[\s>]", head) is not None


def alignment_links(file: InputFile) -> Iterator[Link | LeftOut]:
    """Read as plain XML, since many matchers write alignments that are not quite RDF, as with `<Cell cid="1">`."""
    xml = PlainXml(io.StringIO(file.text(), newline=None), file)
    parser: XMLPullParser[Element] = XMLPullParser()
    try:
        for piece in xml:
            parser.feed(piece)
            for *_, element in parser.read_events():
                if isinstance(element, Element) and CELL_PARTS.get(_iri(element)) == "Cell":
                    parts = ((CELL_PARTS.get(_iri(child)), _content(child)) for child in element)
                    yield _cell_link({part: content for part, content in parts if part}, file)
                    element.clear()
    except ParseError as error:
        raise file.error(f"the XML is broken: {error.msg.partition(':')[0]}", xml.line) from None


def _iri(element: Element) -> str:
    return element.tag.removeprefix("{").replace("}", "")


def _content(element: Element) -> str:
    """Its text, or the IRI that it or its only child names. EDOAL's compound expressions name none."""
    named = element[0] if len(element) == 1 else element
    iris = (value for key, value in named.items() if key.rpartition("}")[2] in ("resource", "about"))
    return next(iris, element.text or "").strip()


def _stated_link(statement: Quad) -> Link | LeftOut:
    status = predicate_status(statement.predicate.value)
    if isinstance(status, LeftOut):
        return status
    if isinstance(statement.subject, NamedNode) and isinstance(statement.object, NamedNode):
        return Link(statement.subject.value, statement.object.value, status, either_way=True)
    return LeftOut("with a blank node or a literal in place of an entity")


def _cell_link(cell: dict[str, str], file: InputFile) -> Link | LeftOut:
    status = predicate_status(cell.get("relation", "="))
    if isinstance(status, LeftOut):
        return status
    if not (cell.get("entity1") and cell.get("entity2")):
        return LeftOut("without two named entities")
    noted = word_status(cell.get("type", ""))
    return Link(
        cell["entity1"],
        cell["entity2"],
        noted if status == Status.SEED and noted and noted.positive else status,
        probability_in(cell.get("measure", ""), file),
        author=cell.get("creator", ""),
        time=time_in(cell.get("date", ""), file),
    )

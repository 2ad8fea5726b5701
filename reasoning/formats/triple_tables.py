"""A table with one triple a row."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse
from unicodedata import normalize

from pyoxigraph import Literal, RdfFormat, parse

from reasoning.formats.builder import GraphBuilder
from reasoning.formats.files import InputFile
from reasoning.formats.table_body import IRI
from reasoning.formats.tables import Table, triple_places
from reasoning.formats.vocabulary import RDF_TYPE, STRING_TYPES
from reasoning.graph import Value
from reasoning.text import fold

LITERAL = re.compile(r'"(.*)"(?:@([A-Za-z0-9-]+)|\^\^<?([^<>\s]+)>?)?(?: ?\.)?', re.DOTALL)
TYPE_PREDICATES = {RDF_TYPE, "rdf:type", "a"}
NUMBER = re.compile(r"[-+]?[0-9][0-9.,:/T-]*")


def table_triples(table: Table, file: InputFile) -> GraphBuilder:
    places = triple_places(table.headers) or (0, 1, 2)
    if len(table.columns) < 3:
        raise file.error(f"a table of triples has three columns, and this one has {len(table.columns)}")
    if others := [repr(header) for place, header in enumerate(table.headers) if place not in places]:
        file.warn(f"Each row was read as a triple, which leaves out the columns {', '.join(others)}.")
    triples = list(zip(*(map(_composed, table.columns[place]) for place in places), strict=True))
    for line, (subject, predicate, _) in zip(table.lines, triples, strict=True):
        if not (subject and predicate):
            raise file.error("the triple has no subject" if predicate else "the triple has no predicate", line)
    if empty := [line for line, triple in zip(table.lines, triples, strict=True) if not triple[2]]:
        file.warn(f"Triples without an object ({len(empty):,}, the first on line {empty[0]}) were left out.")
    builder = triple_graph([triple for triple in triples if triple[2]])
    for subject, _, _ in triples:
        builder.entity(bare(subject))
    _warn_of_twins(builder, file)
    return builder


def _warn_of_twins(builder: GraphBuilder, file: InputFile) -> None:
    spellings: dict[str, str] = {}
    for id_ in filterfalse(IRI.match, builder.entities):
        if (twin := spellings.setdefault(fold(id_).rstrip("."), id_)) != id_:
            file.warn(f"Spellings that differ, such as {twin!r} and {id_!r}, were read as different entities.")
            return


def _composed(cell: str) -> str:
    """Here a thing is known by its name, however its accents were typed. An IRI stays as it is."""
    return cell if cell.isascii() or IRI.match(cell) else normalize("NFC", cell)


def triple_graph(triples: Sequence[Sequence[str]]) -> GraphBuilder:
    """An object is an entity if it is an IRI, or if its predicate mostly leads to things that are subjects too."""
    builder = GraphBuilder(absolute_ids=True)
    relations = _relations(triples)
    for subject, predicate, object_ in triples:
        if bare(predicate) in TYPE_PREDICATES:
            builder.type(bare(subject), bare(object_))
        elif IRI.match(object_) or (predicate in relations and not LITERAL.fullmatch(object_)):
            builder.relation(bare(subject), bare(predicate), bare(object_))
        else:
            builder.attribute(bare(subject), bare(predicate), *literal(object_))
    return builder


def _relations(triples: Sequence[Sequence[str]]) -> set[str]:
    subjects = {subject for subject, _, _ in triples}
    balance: Counter[str] = Counter()
    for _, predicate, object_ in triples:
        if object_ in subjects:
            balance[predicate] += 1 if NUMBER.fullmatch(object_) else 4
        else:
            # Many things are only ever objects, but a number that is no subject shows that others are so by chance.
            balance[predicate] -= 4 if NUMBER.fullmatch(object_) else 1
    return {predicate for predicate, lead in balance.items() if lead > 0}


def bare(term: str) -> str:
    return term[1:-1] if term.startswith("<") and term.endswith(">") and len(term) > 2 else term


def literal(cell: str) -> Value:
    """A cell as a value. It may be written as in N-Triples, with a language or a datatype."""
    if not (written := LITERAL.fullmatch(cell)):
        return Value(cell)
    text, language, datatype = written.groups("")
    return Value(_unescaped(text), language.lower(), "" if datatype in STRING_TYPES else datatype)


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    try:
        parsed = next(parse(f'<a:> <a:> "{text}" .', RdfFormat.N_TRIPLES, lenient=True)).object
    except SyntaxError:
        return text
    return parsed.value if isinstance(parsed, Literal) else text

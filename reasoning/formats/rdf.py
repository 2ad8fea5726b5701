"""The statements of an RDF file, in any of its syntaxes. Nothing is ever fetched."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from pyoxigraph import Quad, RdfFormat, parse

from reasoning.formats.files import InputFile

SUFFIXES = {
    ".nt": "nt",
    ".ntriples": "nt",
    ".nq": "nq",
    ".nquads": "nq",
    ".ttl": "ttl",
    ".turtle": "ttl",
    ".n3": "ttl",
    ".trig": "trig",
    ".rdf": "rdf",
    ".rdfs": "rdf",
    ".owl": "rdf",
    ".xml": "rdf",
    ".jsonld": "jsonld",
    ".json": "jsonld",
}
XML_START = re.compile(rb"\s*<(\?xml|!DOCTYPE|!--|[\w.-]+(:[\w.-]+)?\s+[\w:.-]+\s*=)")
TURTLE_START = re.compile(rb"^\s*(@prefix\s|@base\s|(?i:prefix)\s+[\w.-]*:\s*<|(?i:base)\s+<)", re.MULTILINE)
TRIPLE_START = re.compile(rb"^\s*(<[^<>\n]*>|_:\S+)\s+<[^<>\n]*>\s+[<\"_].*[.;,]\s*$", re.MULTILINE)
JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"')
DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)["']""")


def rdf_format(file: InputFile) -> str | None:
    """The file's RDF syntax, as a key of `RDF_FORMATS`; None if it is not RDF."""
    if file.options.format:
        return file.options.format if file.options.format in SUFFIXES.values() else None
    if file.is_workbook or file.suffix in (".csv", ".tsv", ".xlsx"):
        return None
    head = file.head().removeprefix(codecs.BOM_UTF8)
    named = SUFFIXES.get(file.suffix)
    if XML_START.match(head):
        return "rdf"
    if named in (None, "rdf", "nt") and TURTLE_START.search(head):  # Protégé saves Turtle as .owl, too
        return "ttl"
    if named in (None, "rdf") and TRIPLE_START.search(head):
        return "ttl"
    return named or ("jsonld" if JSON_START.match(head) else None)


def statements(file: InputFile, format: str) -> Iterator[Quad]:
    """Every statement, with odd IRIs kept as they are written. `format` is a key of `RDF_FORMATS`."""
    syntax = RdfFormat.from_extension(format)
    with file.open() as stream:
        try:
            yield from parse(_as_utf8(stream, file), syntax, base_iri=file.options.base_iri or None, lenient=True)
        except SyntaxError as error:
            raise file.error(_cause(error), error.lineno) from None


def _cause(error: SyntaxError) -> str:
    return re.sub(r"^Parser error (at|between) line [^:]*: ", "", error.msg)


def _as_utf8(stream: io.BufferedReader, file: InputFile) -> IO[bytes]:
    if stream.peek(3).startswith(codecs.BOM_UTF8):
        stream.read(3)
    return stream

"""The statements of an RDF file, in any of its syntaxes. Nothing is ever fetched."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, Any, cast

from pyoxigraph import Quad, RdfFormat, parse

from reasoning.formats.files import CHUNK_BYTES, InputFile
from reasoning.formats.json_text import prepared_json, with_plain_number
from reasoning.formats.options import MAX_NESTING
from reasoning.formats.xml_text import PlainXml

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
# Each syntax is read as the one that adds named graphs to it, since files often go by the wrong one of the two.
SYNTAXES = {
    "nt": RdfFormat.N_QUADS,
    "nq": RdfFormat.N_QUADS,
    "ttl": RdfFormat.TRIG,
    "trig": RdfFormat.TRIG,
    "rdf": RdfFormat.RDF_XML,
    "jsonld": RdfFormat.JSON_LD,
}
XML_START = re.compile(r"\s*<(\?xml|!DOCTYPE|!--|[\w.-]+(:[\w.-]+)?\s+[\w:.-]+\s*=)")
TURTLE_START = re.compile(r"^[ \t]*(@prefix\s|@base\s|(?i:prefix)\s+[\w.-]*:\s*<|(?i:base)\s+<)", re.MULTILINE)
TRIPLE_START = re.compile(r"^[ \t]*(<[^<>\n]*>|_:\S+)\s+<[^<>\n]*>\s+[<\"_].*[.;,]\s*$", re.MULTILINE)
QUAD_END = re.compile(r"^(\S+[ \t]+){2}\S.*[ \t]<[^<>\n]*>[ \t]*\.\s*$", re.MULTILINE)
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)["']""")
RELATIVE_PREFIX = re.compile(rb"(?i:prefix)\s+[\w.-]*:\s*<[^:>]*>")
NO_BASE = "no-base:"  # the parser insists on a base for a relative prefix; graphs take this one off again
TRIPLE_TERM = re.compile(rb"<<\(|\)>>")
PLAINER = {
    "Quads must be followed by a dot": "a statement does not end with a dot",
    "No LoadDocumentCallback": "a context lies elsewhere, and nothing is fetched; paste it into the file",
    "XML namespaces are required": "it is plain XML, not RDF/XML; convert it to a table or to RDF",
    "The JSON already contains one root": "it holds several JSON values; put them in one list, or save them as CSV",
    "Unexpected char: ": "it is not valid JSON, which allows no comments, NaN or text around it",
    "Invalid UTF-8": "it is not UTF-8 text; name its encoding",
    "Unexpected end": "the file ends in the middle of a statement; it may be cut short, or a quotation mark left open",
}


def rdf_format(file: InputFile) -> str | None:
    """The file's RDF syntax, as a key of `RDF_FORMATS`; None if it is not RDF."""
    if file.options.format:
        return file.options.format if file.options.format in SYNTAXES else None
    if file.is_workbook:
        return None
    with file.decoding():
        head = file.head().decode(_encoding(file), "replace").removeprefix("\ufeff")
    return None if file.suffix in (".csv", ".tsv", ".xlsx") else _format_of(head, SUFFIXES.get(file.suffix))


def _format_of(head: str, named: str | None) -> str | None:
    """The content overrules the suffix, since Protégé saves Turtle and JSON-LD as `.owl` too."""
    if XML_START.match(head):
        return "rdf"
    if JSON_START.match(head):
        return "jsonld"
    if named in (None, "rdf", "nt") and TURTLE_START.search(head):
        return "ttl"
    if named in (None, "rdf") and TRIPLE_START.search(head):
        return "nq" if QUAD_END.search(head) else "ttl"
    return named


def _encoding(file: InputFile) -> str:
    """RDF is UTF-8 unless the user, a byte order mark or an XML declaration says otherwise."""
    head = file.head()
    declared = DECLARED_ENCODING.match(head)
    marked = "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else ""
    # A declaration that can be read as ASCII is not in UTF-16, whatever it claims.
    stated = declared[1].decode() if declared and b"16" not in declared[1] else ""
    file.encoding = file.options.encoding or marked or stated or "utf-8"
    return file.encoding


def statements(file: InputFile, format: str) -> Iterator[Quad]:
    """Every statement, with odd IRIs kept as they are written. `format` is a key of `RDF_FORMATS`."""
    encoding = _encoding(file)
    xml: PlainXml | None = None
    with file.open() as stream, file.decoding(lambda: xml.line if xml else 1):
        if stream.peek(3).startswith(codecs.BOM_UTF8):
            stream.read(3)
        pieces: Iterable[bytes]
        if format == "rdf":
            pieces = xml = PlainXml(io.TextIOWrapper(stream, encoding), file)
        elif format == "jsonld":
            pieces = [prepared_json(file.content().decode(encoding).removeprefix("\ufeff").encode(), file)]
        else:
            pieces = _shallow(_as_utf8(stream, file), file)
        try:
            parsed = _parsed(pieces, format, file)
            yield from map(with_plain_number, parsed) if format == "jsonld" else parsed
        except SyntaxError as error:
            raise file.error(_cause(error.msg), error.lineno or (xml.line if xml else None)) from None
        except MemoryError as error:
            if "buffer" not in str(error):
                raise
            raise file.error("one value is past the limit of 16 MiB, or a quotation mark is left open") from None


def _parsed(pieces: Iterable[bytes], format: str, file: InputFile) -> Iterator[Quad]:
    base = file.options.base_iri or (NO_BASE if RELATIVE_PREFIX.search(file.head(1 << 16)) else None)
    try:
        return parse(cast(IO[bytes], _Joined(pieces)), SYNTAXES[format], base_iri=base, lenient=True)
    except ValueError as error:
        raise file.error(f"{base!r} cannot be the base IRI: {error}") from None


def _cause(message: str) -> str:
    cause = re.sub(r"^Parser error (at|between) line [^:]*: ", "", message)
    return next((plain for start, plain in PLAINER.items() if cause.startswith(start)), " ".join(cause[:300].split()))


def _as_utf8(stream: IO[bytes], file: InputFile) -> Iterator[bytes]:
    if codecs.lookup(file.encoding).name == "utf-8":
        yield from iter(partial(stream.read, CHUNK_BYTES), b"")
        return
    text, line = io.TextIOWrapper(stream, file.encoding, newline=""), 1
    with file.decoding(lambda: line):
        while piece := text.readline(CHUNK_BYTES):
            line += piece.endswith("\n")
            yield piece.encode()


def _shallow(chunks: Iterable[bytes], file: InputFile) -> Iterator[bytes]:
    """Brackets and lists cost the parser no stack, but triples within triples do."""
    depth = 0
    for chunk in chunks:
        for mark in TRIPLE_TERM.findall(chunk) if depth or b"<<(" in chunk else ():
            depth = depth + 1 if mark == b"<<(" else max(depth - 1, 0)
            if depth > MAX_NESTING:
                raise file.error(f"its triple terms are nested past the limit of {MAX_NESTING} levels")
        yield chunk


class _Joined(io.RawIOBase):
    """A stream that hands over no more than one piece at a time."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self.pieces, self.rest = filter(None, pieces), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self.rest or memoryview(next(self.pieces, b""))
        count = min(len(buffer), len(rest))
        buffer[:count], self.rest = rest[:count], rest[count:]
        return count

"""XML rewritten without its DOCTYPE, for a parser that neither bounds entities nor notices a file cut short."""

import re
from collections.abc import Iterator
from typing import IO, NoReturn
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from reasoning.formats.files import InputFile
from reasoning.formats.options import MAX_NESTING, MAX_XML_ENTITY_CHARACTERS

PIECE_CHARACTERS = 4096
REFERENCE = re.compile(r"&([^#;\s]+);")
CUT_SHORT = {expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN}


class PlainXml:
    """Yields UTF-8 a line at a time, so that `line` also places the errors of whoever parses that."""

    def __init__(self, text: IO[str], file: InputFile) -> None:
        self._text, self._file = text, file
        self._written: list[str] = []
        self._entity_sizes: dict[str, int] = {}
        self._depth = 0
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = lambda text: self._written.append(escape(text, {"\r": "&#13;"}))
        self._parser.EntityDeclHandler = self._declare
        self._parser.SkippedEntityHandler = lambda name, _: self._refuse_outside(name)
        self.line = 1

    def __iter__(self) -> Iterator[bytes]:
        started = False
        while piece := self._text.readline(PIECE_CHARACTERS):
            content = piece if started else piece.lstrip()  # space before the declaration is a common slip
            started = started or bool(content)
            yield self._feed(content)
            self.line += piece.endswith("\n")
        yield self._feed("", last=True)

    def _feed(self, piece: str, last: bool = False) -> bytes:
        try:
            self._parser.Parse(piece, last)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            cause = "the XML is empty or cut short" if cause in CUT_SHORT else f"the XML is broken: {cause}"
            raise self._file.error(cause, self.line) from None
        written, self._written = "".join(self._written), []
        return written.encode()

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self._depth and name == "Ontology":
            raise self._file.error("it is OWL/XML; save the ontology as RDF/XML or Turtle", self.line)
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self._file.error(f"it is nested past the limit of {MAX_NESTING} levels", self.line)
        self._written.append(f"<{name}{''.join(f' {key}={quoteattr(value)}' for key, value in attributes.items())}>")

    def _end(self, name: str) -> None:
        self._depth -= 1
        self._written.append(f"</{name}>")

    def _declare(self, name: str, _is_parameter: bool, value: str | None, *_: str | None) -> None:
        """An entity's size is known from those before it. Expat's own limit on amplification covers the rest."""
        if value is None:
            self._refuse_outside(name)
        size = len(value) + sum(self._entity_sizes.get(inner, 0) for inner in REFERENCE.findall(value))
        if size > MAX_XML_ENTITY_CHARACTERS:
            cause = f"the entity &{name}; expands past the limit of {MAX_XML_ENTITY_CHARACTERS:,} characters"
            raise self._file.error(cause, self.line)
        self._entity_sizes[name] = size

    def _refuse_outside(self, name: str) -> NoReturn:
        raise self._file.error(f"the entity &{name}; lies in another file, and no other file is read", self.line)

"""JSON-LD on its way into and out of a parser that fetches nothing and bounds nothing."""

import re
from decimal import Decimal

from pyoxigraph import Literal, Quad

from reasoning.formats.files import InputFile
from reasoning.formats.options import MAX_NESTING
from reasoning.formats.vocabulary import XSD

SCHEMA_ORG = re.compile(
    rb'("@context"\s*:\s*\[?\s*)"https?:\\?/\\?/schema\.org(?:\\?/(?:docs/jsonldcontext\.json(?:ld)?)?)?"'
)
SCHEMA_ORG_TERMS = rb'{"@vocab": "http://schema.org/", "schema": "http://schema.org/", "id": "@id", "type": "@type"}'
REMOTE_CONTEXT = re.compile(rb'"@(?:context|import)"\s*:\s*\[?\s*"([^"]*)"')
PLAIN_JSON = re.compile(rb'[\s\[]*(\{\s*)?"')
KEYWORD = re.compile(rb'"@[a-z]+"')
CANONICAL_DOUBLE = re.compile(r"-?[0-9]\.[0-9]+E-?[0-9]{1,2}")
UP_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+([\[\]{}])')


def prepared_json(content: bytes, file: InputFile) -> bytes:
    _check_nesting(content, file)
    if PLAIN_JSON.match(content) and not KEYWORD.search(content):
        raise file.error("it is plain JSON, not JSON-LD; save its records as CSV")
    content, replaced = SCHEMA_ORG.subn(rb"\1" + SCHEMA_ORG_TERMS, content)
    if replaced:
        file.warn("The schema.org context was not fetched. Its terms were read as plain schema.org properties.")
    if remote := REMOTE_CONTEXT.search(content):
        address = remote[1].decode(errors="replace")[:200]
        cause = f"the context {address} lies elsewhere, and nothing is fetched; paste it into the file"
        raise file.error(cause, content.count(b"\n", 0, remote.end()) + 1)
    return content


def with_plain_number(statement: Quad) -> Quad:
    """The standard has a parser rewrite 87.88 as 8.788E1, which is not what the file says or a table would."""
    value = statement.object
    if type(value) is Literal and value.datatype.value == XSD + "double" and CANONICAL_DOUBLE.fullmatch(value.value):
        plain = Literal(f"{Decimal(value.value).normalize():f}", datatype=value.datatype)
        return Quad(statement.subject, statement.predicate, plain, statement.graph_name)
    return statement


def _check_nesting(content: bytes, file: InputFile) -> None:
    depth = place = 0
    while bracket := UP_TO_BRACKET.match(content, place):
        place = bracket.end()
        depth += 1 if bracket[1] in b"[{" else -1
        if depth > MAX_NESTING:
            raise file.error(f"it is nested past the limit of {MAX_NESTING} levels", content.count(b"\n", 0, place) + 1)

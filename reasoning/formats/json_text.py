"""JSON-LD made ready for a parser that fetches nothing and bounds nothing."""

import re

from reasoning.formats.files import InputFile
from reasoning.formats.options import MAX_NESTING

SCHEMA_ORG = re.compile(
    rb'("@context"\s*:\s*\[?\s*)"https?:\\?/\\?/schema\.org(?:\\?/(?:docs/jsonldcontext\.json(?:ld)?)?)?"'
)
SCHEMA_ORG_TERMS = rb'{"@vocab": "http://schema.org/", "schema": "http://schema.org/", "id": "@id", "type": "@type"}'
REMOTE_CONTEXT = re.compile(rb'"@(?:context|import)"\s*:\s*\[?\s*"([^"]*)"')
UP_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+([\[\]{}])')


def prepared_json(content: bytes, file: InputFile) -> bytes:
    _check_nesting(content, file)
    content, replaced = SCHEMA_ORG.subn(rb"\1" + SCHEMA_ORG_TERMS, content)
    if replaced:
        file.warn("The schema.org context was not fetched. Its terms were read as plain schema.org properties.")
    if remote := REMOTE_CONTEXT.search(content):
        address = remote[1].decode(errors="replace")[:200]
        cause = f"the context {address} lies elsewhere, and nothing is fetched; paste it into the file"
        raise file.error(cause, content.count(b"\n", 0, remote.end()) + 1)
    return content


def _check_nesting(content: bytes, file: InputFile) -> None:
    depth = place = 0
    while bracket := UP_TO_BRACKET.match(content, place):
        place = bracket.end()
        depth += 1 if bracket[1] in b"[{" else -1
        if depth > MAX_NESTING:
            raise file.error(f"it is nested past the limit of {MAX_NESTING} levels", content.count(b"\n", 0, place) + 1)

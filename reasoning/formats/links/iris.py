"""Ids as the IRIs and URIs that strict readers accept."""

import re
from urllib.parse import quote

from pyoxigraph import NamedNode

from reasoning.errors import KgalignError
from reasoning.formats.links.options import LinkOptions, OptionNeeded
from reasoning.links import Link
from reasoning.text import is_absolute_iri

EXAMPLE_BASE = "https://example.org/id/"
# `HP:0001` parses as an IRI too, but in a table it is a bare id.
EVIDENT_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|(?:urn|tag|mailto|did|info|doi|ark):", re.IGNORECASE)
AUTHORITY = re.compile(r"(?:[^:/?#]+://[^/?#]*)?")
ILLEGAL_ASCII = r"""[\x00-\x20\x7f"<>\\^`{|}\[\]]|%(?![0-9A-Fa-f]{2})"""
NOT_IN_IRI = re.compile(ILLEGAL_ASCII)
NOT_IN_URI = re.compile(ILLEGAL_ASCII + r"|[^\x00-\x7f]+")


def is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True


def as_uri(iri: str) -> str:
    """Percent-encode what a URI may not hold. Escapes that are already there stay as they are."""
    return _escaped(iri, NOT_IN_URI)


def as_iri(id_: str, base: str, side: str) -> str:
    """The id itself if it is a valid IRI; otherwise the nearest one."""
    if base and not EVIDENT_IRI.match(id_):
        return base + quote(id_, safe="")
    if not is_absolute_iri(id_):
        raise OptionNeeded(
            f"This format holds IRIs, and the {side} id {id_!r} is not one. Write a table, or give a {side} base IRI "
            "to put before such ids",
            {f"{side}_base": EXAMPLE_BASE},
        )
    if is_iri(id_):
        return id_
    for pattern in (NOT_IN_IRI, NOT_IN_URI):
        if is_iri(mended := _escaped(id_, pattern)):
            return mended
    raise KgalignError(f"The {side} id {id_!r} cannot be written as an IRI. Write a table instead.")


def ends_of(link: Link, options: LinkOptions) -> tuple[str, str]:
    return as_iri(link.source_id, options.source_base, "source"), as_iri(link.target_id, options.target_base, "target")


def _escaped(iri: str, unwanted: re.Pattern[str]) -> str:
    escaped = unwanted.sub(lambda found: quote(found[0], safe=""), iri)
    if "[" in iri and (start := AUTHORITY.match(iri)) and "[" in start[0]:  # brackets around an IPv6 host are legal
        escaped = start[0] + _escaped(iri[start.end() :], unwanted)
    head, mark, fragment = escaped.partition("#")
    return head + mark + fragment.replace("#", "%23")

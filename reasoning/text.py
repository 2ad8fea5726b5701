"""Folding text for search, and telling words from codes."""

import html
import re
import unicodedata
from urllib.parse import unquote

DIGITS = re.compile("[0-9]+")
# Only the accents of alphabets: in other scripts a combining mark is part of the letter.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\u0000\u00ad\u200b-\u200f\ufeff]")
_STROKED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "’": "'", "–": "-"}
)
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_CAMEL_JOINT = re.compile(r"(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
_REFERENCE = re.compile(r"&#?\w+;")
_WORD = re.compile("(?<![A-Za-z0-9])[A-Za-z]{3,}(?![A-Za-z0-9])")
_MINTED = re.compile(
    r"[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-|[0-9a-fA-F]{16}|^[QPL][0-9]{2,}$|^[mg]\.[01][0-9a-z_]+$|^[A-Za-z]*[_:-]?[0-9]{7,}$"
)


def fold(text: str) -> str:
    """The form in which texts are compared by search: no case, accents or runs of space, in the same script."""
    text = unescaped(text)
    if text.isascii():
        return " ".join(text.lower().replace("\0", "").split())
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return " ".join(unicodedata.normalize("NFC", bare).translate(_STROKED).split())


def unescaped(text: str) -> str:
    """The text that an exporter meant by `\\u017C` or `&#246;`. Graphs keep what was written; comparisons use this."""
    if "\\u" in text:
        text = _ESCAPES.sub(lambda run: bytes.fromhex(run[0].replace("\\u", "")).decode("utf-16-be", "replace"), text)
    return _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text) if "&" in text else text


def is_absolute_iri(text: str) -> bool:
    return _SCHEME.match(text) is not None


def split_iri(iri: str) -> tuple[str, str]:
    """An IRI's namespace and its tail. A closing slash, as in `/2988507/`, belongs to neither."""
    body = iri.rstrip("/#")
    cut = max(body.rfind("/"), body.rfind("#"))
    if cut < 0 and " " not in body:
        cut = body.rfind(":")
    return body[: cut + 1], body[cut + 1 :]


def readable(tail: str) -> str:
    """An IRI's tail as a person would write it."""
    if "%" in tail:
        decoded = unquote(tail)
        tail = tail if "\ufffd" in decoded else decoded
    return tail.replace("_", " ").strip()


def term_name(iri: str) -> str:
    """What to call a predicate or a class that has no label: `birthPlace` becomes `birth place`."""
    tail = readable(split_iri(iri)[1])
    return (tail if looks_opaque(tail) else _CAMEL_JOINT.sub(" ", tail).lower()) or iri


def words(text: str) -> tuple[str, ...]:
    """The folded words of a header or a property's name, whatever joins them."""
    return tuple(re.findall(r"[^\W_]+", fold(_CAMEL_JOINT.sub(" ", text))))


def is_minted(text: str) -> bool:
    """Whether this is a machine's id wherever it stands, such as a UUID or `Q42`."""
    return _MINTED.search(text) is not None


def looks_opaque(text: str) -> bool:
    """Whether this has digits and no word. So has `U2`: only the company that it keeps can tell it from an id."""
    if not text.isascii() or not DIGITS.search(text):
        return False
    return not _WORD.search(text) or is_minted(text)

"""Numbers and dates are recognised in values, so that `1,200.50` equals `1200.5` and `5 March 1920`, `1920-03-05`."""

import re
import unicodedata
from enum import IntEnum
from math import nan
from typing import NamedTuple

from reasoning.notations import dialled, web_address
from reasoning.retrieval.default.tokens import fold, words
from reasoning.text import unescaped

LONGEST_TEXT = 150
LONGEST_LITERAL = 40
LONGEST_QUANTITY = 7  # a longer run of bare digits is an identifier
PHONE_DIGITS = 9  # the last of a telephone number, which are the same with and without the country's code
MISSING = {"", "-", "--", "—", "–", "?", "n/a", "n.a.", "nan", "none", "null", "unknown", "\\n"}
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
NUMBER = re.compile(
    r"[$€£¥]? ?(?P<whole>[-+]?(?:[1-9]\d{0,2}(?P<group>[,. '])\d{3}(?:(?P=group)\d{3})*|[1-9]\d{0,17}|0))"
    r"(?:[.,](?P<fraction>\d{1,20}))?(?P<power>[eE](?(fraction)[-+]?|[-+])\d\d?)?(?: [a-zA-Z]{1,3}| ?[%$€£¥])?",
    re.ASCII,
)
DATES = [
    re.compile(pattern + r"(?:[T ]\d\d?:[\d:.]+)?(?:Z|[-+]\d\d:\d\d)?", re.ASCII)
    for pattern in (
        r"\+?(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>1[89]\d\d|20\d\d)(?P<month>0[1-9]|1[012])(?P<day>[012]\d|3[01])",
        r"(?P<day>\d\d?)[-/. ](?P<month>\d\d?|[A-Za-z]{3,9})[-/., ]+(?P<year>\d{4})",
        r"(?P<month>[A-Za-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]


class Kind(IntEnum):
    TEXT = 0
    NUMBER = 1
    YEAR = 2
    DATE = 3


class Literal(NamedTuple):
    text: str  # the same however the value was written
    number: float  # a date's is its year
    kind: Kind


def is_missing(text: str) -> bool:
    return (len(text) < 12 and text.strip().lower() in MISSING) or text.isspace()


def read_literal(text: str) -> Literal:
    return _recognised(text) or Literal(fold(unescaped(_without_scheme(text[:LONGEST_TEXT]))), nan, Kind.TEXT)


def value_words(text: str) -> list[str]:
    literal = _recognised(text)
    if literal and literal.kind == Kind.DATE:
        return [literal.text, literal.text[:4]]
    found = [literal.text] if literal else words(_without_scheme(text))
    return [*found, phone] if (phone := phone_key(text)) else found


def phone_key(text: str) -> str:
    """Empty unless the value may be a telephone number."""
    if not (PHONE_DIGITS < len(text) <= LONGEST_LITERAL and text[-1].isdigit()) or (text[0] != "0" and text.isdigit()):
        return ""
    digits = dialled(text)
    return digits[-PHONE_DIGITS:] if len(digits) >= PHONE_DIGITS else ""


def _without_scheme(text: str) -> str:
    address = web_address(text.strip().lower()) if text[:4].lower() in ("http", "www.", "mail") else None
    return address.bare if address else text


def _recognised(text: str) -> Literal | None:
    if len(text) > LONGEST_LITERAL:
        return None
    text = unicodedata.normalize("NFKC", text).strip()
    if not text or (text[0].isalpha() and not text[-1].isdigit()):
        return None
    return _date(text) or _number(text)


def _date(text: str) -> Literal | None:
    """Whether the day or the month comes first often cannot be told, so their order is ignored."""
    found = next(filter(None, (pattern.fullmatch(text) for pattern in DATES)), None) if len(text) >= 8 else None
    if not found:
        return None
    name = found["month"][:3].lower()
    if not name.isdigit() and name not in MONTHS:
        return None
    first, second = sorted((int(name) if name.isdigit() else MONTHS.index(name) + 1, int(found["day"])))
    return Literal(f"{found['year']}{first:02}{second:02}", float(found["year"]), Kind.DATE)


def _number(text: str) -> Literal | None:
    found = NUMBER.fullmatch(text)
    if not found or (text.isdigit() and len(text) > LONGEST_QUANTITY):
        return None
    whole, group = found["whole"], found["group"]
    if group == "." and whole.count(".") == 1 and not found["fraction"]:
        digits = whole
    else:
        digits = f"{whole.replace(group or ' ', '')}.{found['fraction'] or 0}"
    number = float(digits + (found["power"] or ""))
    is_year = number.is_integer() and 1000 <= number <= 2100 and text in (f"{number:.0f}", f"{number:.1f}")
    return Literal(f"{number:.15g}", number, Kind.YEAR if is_year else Kind.NUMBER)

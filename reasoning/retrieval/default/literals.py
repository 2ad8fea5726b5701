"""Numbers and dates are recognised in values, so that `1,200.50` equals `1200.5` and `5 March 1920`, `1920-03-05`."""

import re
from enum import IntEnum
from math import nan

from reasoning.retrieval.default.tokens import fold
from reasoning.text import unescaped

LONGEST_TEXT = 150
LONGEST_QUANTITY = 7  # a longer run of bare digits is an identifier
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
NUMBER = re.compile(
    r"[$€£¥]? ?([-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,17}|0)(?:\.\d{1,20})?(?:[eE][-+]?\d\d?)?)"
    r"(?: [a-zA-Z]{1,3}| ?[%$€£¥])?",
    re.ASCII,
)
DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"\+?(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:[T ][\d:.]+)?(?:Z|[-+]\d\d:\d\d)?",
        r"(?P<year>1[89]\d\d|20\d\d)(?P<month>0[1-9]|1[012])(?P<day>[012]\d|3[01])",
        r"(?P<day>\d\d?)[-/. ](?P<month>\d\d?|[A-Za-z]{3,9})[-/., ]+(?P<year>\d{4})",
        r"(?P<month>[A-Za-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]


class Literal(IntEnum):
    TEXT = 0
    NUMBER = 1
    YEAR = 2
    DATE = 3


def read_literal(text: str) -> tuple[str, float, int]:
    """A value's plain form, its size (a date's is its year) and its kind."""
    text = text.strip()
    if 0 < len(text) <= 40 and (text[-1].isdigit() or not text[0].isalpha()):
        return _date(text) or _number(text) or (fold(text), nan, Literal.TEXT)
    return fold(unescaped(text[:LONGEST_TEXT])), nan, Literal.TEXT


def _date(text: str) -> tuple[str, float, int] | None:
    found = next(filter(None, (pattern.fullmatch(text) for pattern in DATES)), None) if len(text) >= 8 else None
    if not found:
        return None
    name = found["month"][:3].lower()
    if not name.isdigit() and name not in MONTHS:
        return None
    month, day = int(name) if name.isdigit() else MONTHS.index(name) + 1, int(found["day"])
    if month > 12:
        month, day = day, month
    return f"{found['year']}{month:02}{day:02}", float(found["year"]), Literal.DATE


def _number(text: str) -> tuple[str, float, int] | None:
    found = NUMBER.fullmatch(text)
    if not found or (text.isdigit() and len(text) > LONGEST_QUANTITY):
        return None
    number = float(found[1].replace(",", ""))
    is_year = len(text) == 4 and text.isdigit() and 1000 <= number <= 2100
    return f"{number:.12g}", number, Literal.YEAR if is_year else Literal.NUMBER

"""What a folded value may stand for, however it was written. Where a notation is ambiguous, every reading is given."""

import re
from typing import NamedTuple
from urllib.parse import unquote

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MULTIPLES = {
    **dict.fromkeys(("k", "thousand"), 1e3),
    **dict.fromkeys(("m", "mn", "mio", "million"), 1e6),
    **dict.fromkeys(("b", "bn", "billion"), 1e9),
}
_MONTH = rf"(?P<month>0?[1-9]|1[012]|(?:{'|'.join(MONTHS)})[a-z]*)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_DATES = [
    re.compile("[-/., ]{1,2}".join(parts) + r"(?P<time>[t ]\d\d?:.*|z|[-+]\d\d:\d\d)?", re.ASCII)
    for parts in (
        (r"\+?(?P<year>-?\d{4})", _MONTH, _DAY),
        (_DAY, _MONTH, r"(?P<year>\d{4})"),
        (_MONTH, _DAY, r"(?P<year>\d{4})"),
        (r"(?P<year>\d{4})-(?P<month>0[1-9]|1[012])",),
        (r"(?=[a-z])" + _MONTH, r"(?P<year>\d{4})"),
    )
]
_QUANTITY = re.compile(
    r"(?:(?P<currency>[$€£¥]|usd|eur|gbp|chf) ?)?(?P<digits>[-+]?[\d.,' ]{0,30}\d)(?P<power>e[-+]?\d\d?)?"
    r" ?(?P<unit>[%°$€£¥]?(?:[a-z/]{1,12}[23]?)?)",
    re.ASCII,
)
_NUMERALS = {
    point: re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{groups}]\d{{2,3}})*[{groups}]\d{{3}}|\d*)(?:[{point}]\d+)?")
    for point, groups in ((".", ",' "), (",", ".' "))
}
_WEB = re.compile(r"(?P<start>(?:https?://|mailto:)?(?:www\.)?)(?P<rest>[\w@.+-]+\.[^\W\d]{2,}(?:[:/?#]\S*)?)")
_PHONE = re.compile(r"(?:tel:)?[+(]{0,2}\d[\d ()./-]{5,22}\d")


class Quantity(NamedTuple):
    value: float
    step: float  # what its last digit is worth, or 0 for a whole number that is written out
    unit: str = ""
    currency: str = ""


class WebAddress(NamedTuple):
    bare: str  # without the scheme, `www.` and a closing slash
    evident: bool  # `st.louis` may be an address, and `www.louis.st` is one


def dates(text: str) -> set[tuple[int, ...]]:
    """The year, the month and, if it is given, the day."""
    found = (match.groupdict() for pattern in _DATES if (match := pattern.fullmatch(text)))
    return {tuple(_date_part(parts[name]) for name in ("year", "month", "day") if name in parts) for parts in found}


def _date_part(text: str) -> int:
    return MONTHS.index(text[:3]) + 1 if text.isalpha() else int(text)


def quantities(text: str) -> list[Quantity]:
    """`1,200` has a decimal comma or a separator of thousands, and `1.8m` is metres or millions."""
    if not (found := _QUANTITY.fullmatch(text)):
        return []
    readings, scale, currency = [], float(f"1{found['power'] or ''}"), found["currency"] or ""
    for point, numeral in _NUMERALS.items():
        if numeral.fullmatch(found["digits"]):
            whole, _, fraction = found["digits"].partition(point)
            value = float(f"{re.sub(r'[^-0-9]', '', whole)}.{fraction or 0}{found['power'] or ''}")
            step = scale * 10.0 ** -len(fraction)
            readings.append(Quantity(value, step if fraction or found["power"] else 0, found["unit"], currency))
            if multiple := MULTIPLES.get(found["unit"]):
                readings.append(Quantity(value * multiple, step * multiple, "", currency))
    return readings


def web_address(text: str) -> WebAddress | None:
    found = _WEB.fullmatch(text)
    return WebAddress(unquote(found["rest"]).rstrip("/"), bool(found["start"])) if found else None


def dialled(text: str) -> str:
    """The digits of what may be a telephone number, without the zeros that lead out of a town or a country."""
    digits = re.sub(r"\(0\)|\D", "", text).lstrip("0") if _PHONE.fullmatch(text) else ""
    return digits if len(digits) >= 7 else ""


def abbreviates(mine: list[str], theirs: list[str]) -> bool:
    """Word for word, as `Victoria Rd` does `Victoria Road`. At least one word is whole."""
    if len(mine) != len(theirs) or (mine and not set(mine) & set(theirs)):
        return False
    return all(shortens(*sorted(pair, key=len)) for pair in zip(mine, theirs, strict=True))


def shortens(short: str, word: str) -> bool:
    """As `tx` does `texas`, and `j` does `john`."""
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)

"""Whether two values say the same thing, as a hint to a curator's eye. No link depends on it.

Two values differ only if they are of one kind and no reading makes them agree. Words alone never differ, since
`Munich` is `München` and `GB` is `United Kingdom`.
"""

import math
import re
from enum import IntEnum
from itertools import product

from rapidfuzz import fuzz

from reasoning.notations import Quantity, abbreviates, dates, dialled, quantities, web_address
from reasoning.text import fold

COMPARED_LENGTH = 400
SHORT = 40  # in a longer text, a number that differs is a detail
ROUNDING = 0.02
COUNTRY_CODE = 3  # digits, at most
_NUMBER = re.compile(r"(?<![\d.])\d+\.\d+(?![\d.])|\d+", re.ASCII)
_WORD = re.compile(r"[^\W\d_]+")


class Agreement(IntEnum):
    """From the least to the most agreement."""

    MISSING = 0
    DIFFERENT = 1
    UNKNOWN = 2  # both sides say something, and only a reader can tell whether it is the same
    CLOSE = 3
    SAME = 4


def agreement(left: str, right: str) -> Agreement:
    left, right = fold(left), fold(right)
    if left == right:
        return Agreement.SAME
    left, right = sorted((left[:COMPARED_LENGTH], right[:COMPARED_LENGTH]), key=lambda text: (len(text), text))
    kinds = _of_dates, _of_web_addresses, _of_phones, _of_quantities
    return next(filter(None, (kind(left, right) for kind in kinds)), None) or _of_texts(left, right)


def lookup_key(text: str) -> str:
    """What a value shares with most other ways to write it, so that those are found without comparing every pair."""
    text = fold(text)
    if len(text) > COMPARED_LENGTH:
        return text
    if days := dates(text):
        return str(min(sorted(day) for day in days))
    if address := web_address(text):
        return address.bare
    return dialled(text)[-7:] or text.replace(",", "")


def _of_dates(left: str, right: str) -> Agreement | None:
    if not (dates(left) or dates(right)):
        return None
    pairs = list(product(_dates_or_digits(left), _dates_or_digits(right)))
    if any(mine == theirs for mine, theirs in pairs):
        return Agreement.CLOSE if ":" in left + right else Agreement.SAME  # the times of day are not compared
    if any(mine[: len(theirs)] == theirs[: len(mine)] for mine, theirs in pairs):
        return Agreement.CLOSE
    if pairs:
        return Agreement.DIFFERENT
    return Agreement.CLOSE if len(left) >= 4 and right.startswith(left) else Agreement.UNKNOWN


def _dates_or_digits(text: str) -> set[tuple[int, ...]]:
    """Beside a date, `1930` and `19300415` are dates too."""
    if found := re.fullmatch(r"(\d{4})(?:\.0|(\d\d)(\d\d))?", text):
        return {tuple(int(part) for part in found.groups() if part)}
    return dates(text)


def _of_web_addresses(left: str, right: str) -> Agreement | None:
    mine, theirs = web_address(left), web_address(right)
    if not (mine and theirs and (mine.evident or theirs.evident)):
        return None
    if mine.bare == theirs.bare:
        return Agreement.SAME
    shorter, longer = sorted((mine.bare, theirs.bare), key=len)
    within = re.search(rf"(^|\.){re.escape(shorter)}($|[:/?#])", longer)
    return Agreement.CLOSE if within else Agreement.DIFFERENT


def _of_phones(left: str, right: str) -> Agreement | None:
    """One may have the country's code, or the town's too, where the other has none."""
    shorter, longer = sorted((dialled(left), dialled(right)), key=len)
    plain = all(quantities(text) and text[0] not in "+0" for text in (left, right))
    if not shorter or plain or not longer.endswith(shorter):
        return None
    international = any(text.removeprefix("tel:").lstrip("(").startswith(("+", "00")) for text in (left, right))
    return Agreement.SAME if international and len(longer) - len(shorter) <= COUNTRY_CODE else Agreement.CLOSE


def _of_quantities(left: str, right: str) -> Agreement | None:
    if left.isdigit() and right.isdigit():  # these may be codes, whose zeros count
        return Agreement.CLOSE if left.lstrip("0") == right.lstrip("0") else Agreement.DIFFERENT
    pairs = list(product(quantities(left), quantities(right)))
    alike = [(mine, theirs) for mine, theirs in pairs if mine.unit == theirs.unit]
    if any(mine.currency and theirs.currency and mine.currency != theirs.currency for mine, theirs in pairs):
        return Agreement.UNKNOWN
    if any(math.isclose(mine.value, theirs.value, rel_tol=1e-15) for mine, theirs in alike):
        return Agreement.SAME
    if any(
        _rounded(mine, theirs) for mine, theirs in pairs if mine.unit == theirs.unit or not (mine.unit and theirs.unit)
    ):
        return Agreement.CLOSE
    if alike and not any(_rescaled(mine, theirs) for mine, theirs in pairs):
        return Agreement.DIFFERENT
    return Agreement.UNKNOWN if pairs else None


def _rounded(mine: Quantity, theirs: Quantity) -> bool:
    """Measures may be rounded. Years and counts, which are whole on both sides, may not."""
    step = max(mine.step, theirs.step)
    return math.isclose(mine.value, theirs.value, rel_tol=ROUNDING if step else 0, abs_tol=step * 0.501)


def _rescaled(mine: Quantity, theirs: Quantity) -> bool:
    """Whether a unit that only one of them states may account for the difference, as in `1.8m` and `180`."""
    powers = (10.0**power for power in range(-9, 10) if mine.unit != theirs.unit)
    return any(math.isclose(mine.value * power, theirs.value, rel_tol=ROUNDING / 4) for power in powers)


def _of_texts(left: str, right: str) -> Agreement:
    if (bare := re.sub(r"[\W_]", "", left)) and bare == re.sub(r"[\W_]", "", right):
        return Agreement.CLOSE
    mine, theirs = _NUMBER.findall(left), _NUMBER.findall(right)
    worded_alike = abbreviates(_WORD.findall(left), _WORD.findall(right))
    if len(right) <= SHORT and _has_another(mine, theirs) and _has_another(theirs, mine):
        phones = dialled(left) and dialled(right) and abs(len(dialled(left)) - len(dialled(right))) <= COUNTRY_CODE
        comparable = worded_alike and (len(mine) == len(theirs) or (phones and "+" in left + right))
        return Agreement.DIFFERENT if comparable else Agreement.UNKNOWN
    if fuzz.token_set_ratio(left, right) >= 85 or (worded_alike and mine == theirs and _WORD.search(left)):
        return Agreement.CLOSE
    return Agreement.UNKNOWN


def _has_another(mine: list[str], theirs: list[str]) -> bool:
    return any(all(_of_quantities(number, other) == Agreement.DIFFERENT for other in theirs) for number in mine)

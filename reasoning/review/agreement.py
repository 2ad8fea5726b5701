"""Whether two values say the same thing, as a hint to a curator's eye. No link depends on it."""

import re
from enum import IntEnum

from rapidfuzz import fuzz

from reasoning.text import fold

COMPARED_LENGTH = 400
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?")
_DATE = re.compile(r"-?\d{4}-\d\d(-\d\d)?")


class Agreement(IntEnum):
    """From the least to the most agreement."""

    MISSING = 0
    DIFFERENT = 1
    UNKNOWN = 2  # both sides say something, and only a reader can tell whether it is the same
    CLOSE = 3
    SAME = 4


def agreement(left: str, right: str, *, same_language: bool = True) -> Agreement:
    left, right = fold(left), fold(right)
    if left == right:
        return Agreement.SAME
    if _DATE.match(left) or _DATE.match(right):
        return _of_dates(left, right)
    if _NUMBER.fullmatch(left) and _NUMBER.fullmatch(right):
        return _of_numbers(left, right)
    return _of_texts(left[:COMPARED_LENGTH], right[:COMPARED_LENGTH], same_language)


def _of_dates(left: str, right: str) -> Agreement:
    shorter, longer = sorted((left, right), key=len)
    if len(shorter) >= 4 and longer.startswith(shorter):
        return Agreement.CLOSE
    if all(_DATE.match(text) or text.isdigit() for text in (left, right)):
        return Agreement.CLOSE if left[:10] == right[:10] else Agreement.DIFFERENT
    return Agreement.UNKNOWN


def _of_numbers(left: str, right: str) -> Agreement:
    """Measures may be rounded. Years and codes, which are whole on both sides, may not."""
    first, second = float(left), float(right)
    if left.isdigit() and right.isdigit():
        return Agreement.CLOSE if left.lstrip("0") == right.lstrip("0") else Agreement.DIFFERENT
    if first == second:
        return Agreement.SAME
    return Agreement.CLOSE if abs(first - second) <= 0.02 * max(abs(first), abs(second)) else Agreement.DIFFERENT


def _of_texts(left: str, right: str, same_language: bool) -> Agreement:
    if (bare := re.sub(r"[\W_]", "", left)) and bare == re.sub(r"[\W_]", "", right):
        return Agreement.CLOSE
    numbers = set(re.findall(r"\d+", left)), set(re.findall(r"\d+", right))
    short = max(len(left), len(right)) <= 40
    if short and numbers[0] - numbers[1] and numbers[1] - numbers[0]:
        return Agreement.DIFFERENT
    if fuzz.token_set_ratio(left, right) >= 85:
        return Agreement.CLOSE
    comparable = short and same_language and fold(left).isascii() == fold(right).isascii()
    return Agreement.DIFFERENT if comparable else Agreement.UNKNOWN

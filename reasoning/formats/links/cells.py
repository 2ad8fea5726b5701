"""Keeping text from running as a formula when a spreadsheet opens a text file.

An apostrophe goes in front. Text that already has apostrophes there gets one more, so reading can take it off again.
"""

import re

FORMULA = re.compile(r"'*[\t\r\n ]*[=+\-@]")
# Ids such as -5 or @handle can call nothing, and other programs need them unchanged.
CALLING_FORMULA = re.compile(r"'*[\t\r\n ]*(?:=|[+\-@].*[(|!])", re.DOTALL)


def guarded(text: str | None, formula: re.Pattern[str] = FORMULA) -> str:
    return f"'{text}" if text and formula.match(text) else text or ""


def unguarded(text: str, formula: re.Pattern[str] = FORMULA) -> str:
    return text[1:] if text.startswith("'") and formula.match(text) else text


def one_line(text: str | None) -> str:
    """Text without the line ends and control characters that would end a comment or break XML."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text or "").split())

"""Texts cut into comparable pieces: folded words, and runs of characters."""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count

import numpy as np
import scipy.sparse as sp
from anyascii import anyascii

from reasoning.retrieval.default.arrays import Array
from reasoning.retrieval.default.bags import Sparse, matrix

HAN = "\u3400-\u9fff\uf900-\ufaff"
IS_HAN = re.compile(f"([{HAN}])")
NOT_A_WORD = re.compile(r"[^a-z0-9]+")
WORD = re.compile(f"[a-z]+|[0-9]+|[{HAN}]")
GRAM_COLUMNS = 37**3 + 37**4
TEXTS_A_PASS = 100_000

_LETTER_CODES = np.zeros(256, np.int32)
_LETTER_CODES[list(b"abcdefghijklmnopqrstuvwxyz0123456789")] = np.arange(1, 37)


def romanised(text: str) -> str:
    return (text if text.isascii() else anyascii(unicodedata.normalize("NFKC", text))).lower()


def fold(text: str) -> str:
    """Lower-case Latin letters and digits. A text of symbols alone becomes a word that only its like shares."""
    return NOT_A_WORD.sub(" ", romanised(text)).strip() or _symbol_word(text)


def words(text: str) -> list[str]:
    """Runs of letters and runs of digits. Han characters stay themselves, since many share one sound."""
    if text.isascii():
        latin = text.lower()
    else:
        parts = IS_HAN.split(unicodedata.normalize("NFKC", text))
        latin = " ".join(part if number % 2 else romanised(part) for number, part in enumerate(parts))
    return WORD.findall(latin) or _symbol_word(text).split()


def _symbol_word(text: str) -> str:
    code = checksum(text.strip())
    return "".join(chr(ord("a") + code // 26**place % 26) for place in range(7)) if text.strip() else ""


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


def numbered(items: Iterable[str]) -> tuple[Array, list[str]]:
    """A number for each item, the same for equal items, and the distinct items by number."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, items), np.int32), list(numbers)


def token_bag(texts: Iterable[Sequence[str]]) -> tuple[Sparse, list[str]]:
    """A row for each list of tokens and a column for each distinct token."""
    sizes: list[int] = []

    def counted(tokens: Sequence[str]) -> Sequence[str]:
        sizes.append(len(tokens))
        return tokens

    columns, vocabulary = numbered(chain.from_iterable(map(counted, texts)))
    rows = np.repeat(np.arange(len(sizes), dtype=np.int32), np.array(sizes, np.intp))
    return matrix(rows, columns, (len(sizes), max(len(vocabulary), 1))), vocabulary


def gram_bag(folded: Sequence[str]) -> Sparse:
    return grams_and_cut(folded)[0]


def grams_and_cut(folded: Sequence[str]) -> tuple[Sparse, int]:
    """Runs of three characters within words and then, from the cut, runs of four with the spaces taken out."""
    parts = [_grams(folded[start : start + TEXTS_A_PASS]) for start in range(0, max(len(folded), 1), TEXTS_A_PASS)]
    bag = sp.vstack(parts, "csr")
    used = np.zeros(GRAM_COLUMNS, bool)
    used[bag.indices] = True
    columns = np.cumsum(used, dtype=np.int32) - 1
    shape = len(folded), max(int(used.sum()), 1)
    return sp.csr_matrix((bag.data, columns[bag.indices], bag.indptr), shape), int(used[: 37**3].sum())


def _grams(folded: Sequence[str]) -> Sparse:
    letters = _LETTER_CODES[np.frombuffer(f" {' '.join(folded)}    ".encode(), np.uint8)]
    sizes = np.fromiter(map(len, folded), np.intp, len(folded)) + 1
    rows = np.repeat(np.arange(len(folded), dtype=np.int32), sizes)
    before, here, after = (letters[shift : shift + len(rows)] for shift in range(3))
    threes, rows, packed = ((before * 37 + here) * 37 + after)[here > 0], rows[here > 0], here[here > 0]
    within = rows[:-3] == rows[3:]
    fours = (((packed[:-3] * 37 + packed[1:-2]) * 37 + packed[2:-1]) * 37 + packed[3:])[within] + 37**3
    return matrix(np.r_[rows, rows[:-3][within]], np.r_[threes, fours], (len(folded), GRAM_COLUMNS))

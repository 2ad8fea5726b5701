"""How closely two values agree, on one scale for text, numbers, dates and identifiers."""

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from reasoning.graph import Graph
from reasoning.retrieval.default.arrays import Array, pair_keys, split_keys
from reasoning.retrieval.default.bags import Bags
from reasoning.retrieval.default.literals import Kind, phone_key, read_literal
from reasoning.retrieval.default.tokens import gram_bag, numbered

# Levels, from the same value down to nothing in common.
SAME, TYPO, CLOSE, LEVELS = 0, 1, 2, 8
TEXT_CUTS = np.array([0.85, 0.65, 0.45, 0.25, 0.1])  # of the cosine
NUMBER_CUTS = np.array([0.03, 0.12, 0.25, 0.5, 1.0])  # of the logarithm of the ratio
SAME_YEAR, NEXT_YEAR = 4, 6
SHORTEST_WITH_TYPO = 5
AGREEMENT = np.array([1, 0.9, 0.85, 0.7, 0.5, 0.3, 0.15, 0], np.float32)


class Comparable:
    """Some values of each graph, read once so that any two can be compared. `mine` and `theirs` are their codes."""

    def __init__(self, source: Graph, target: Graph, source_values: Array, target_values: Array) -> None:
        (mine, mine_at), (theirs, theirs_at) = (
            np.unique(some, return_inverse=True) for some in (source_values, target_values)
        )
        written, texts = numbered(
            graph.values[value].text for graph, some in ((source, mine), (target, theirs)) for value in some.tolist()
        )
        rows = np.fromiter(map(read_literal, texts), [("text", object), ("number", float), ("kind", "i1")], len(texts))
        code = numbered(text.replace(" ", "") for text in rows["text"])[0]
        self.mine, self.theirs = code[written[mine_at]], code[written[len(mine) + theirs_at]]
        firsts = np.unique(code, return_index=True)[1]
        rows, self.phone = rows[firsts], np.array([int(phone_key(texts[first]) or 0) for first in firsts.tolist()], int)
        self.text, self.number, self.kind = rows["text"], rows["number"], rows["kind"]
        self.length = np.fromiter(map(len, self.text), np.int32, len(rows))
        grams = gram_bag(np.where(self.kind == Kind.TEXT, self.text, "").tolist())
        self.grams = Bags.by_rarity(grams, grams)

    def levels(self, mine: Array, theirs: Array) -> Array:
        level, differ = np.full(len(mine), SAME), np.flatnonzero(mine != theirs)
        keys, place = np.unique(pair_keys(mine[differ], theirs[differ]), return_inverse=True)
        level[differ] = self._difference(*split_keys(keys))[place]
        return level

    def _difference(self, mine: Array, theirs: Array) -> Array:
        level = CLOSE + np.searchsorted(-TEXT_CUTS, -self.grams.overlap(mine, theirs).cosine)
        kinds, numbers = np.array([self.kind[mine], self.kind[theirs]]), (self.number[mine], self.number[theirs])
        with np.errstate(all="ignore"):
            gap = np.nan_to_num(np.abs(np.log(numbers[0] / numbers[1])), nan=np.inf)
        quantities, dated = np.isin(kinds, (Kind.NUMBER, Kind.YEAR)).all(0), (kinds >= Kind.YEAR).all(0)
        level[quantities] = CLOSE + np.searchsorted(NUMBER_CUTS, gap[quantities])
        years, one_is_year = np.abs(numbers[0] - numbers[1])[dated], (kinds[0] != kinds[1])[dated]
        level[dated] = np.select(
            [(years == 0) & one_is_year, years == 0, years == 1], [CLOSE, SAME_YEAR, NEXT_YEAR], LEVELS - 1
        )
        level[self._typos(mine, theirs)] = TYPO
        level[(self.phone[mine] == self.phone[theirs]) & (self.phone[mine] > 0)] = SAME
        return level

    def _typos(self, mine: Array, theirs: Array) -> Array:
        lengths = self.length[mine], self.length[theirs]
        near = np.flatnonzero((np.abs(lengths[0] - lengths[1]) <= 1) & (np.minimum(*lengths) >= SHORTEST_WITH_TYPO))
        texts = self.text[mine[near]].tolist(), self.text[theirs[near]].tolist()
        return np.asarray(near[cpdist(*texts, scorer=OSA.distance, score_cutoff=1) <= 1])

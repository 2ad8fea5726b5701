"""What attribute values say, whichever attributes hold them."""

import re

import numpy as np
import scipy.sparse as sp

from reasoning.retrieval.default.arrays import Array, Features, pair_keys
from reasoning.retrieval.default.bags import Bags, Sparse, keep_entries, matrix, row_sums, scale_rows, with_data
from reasoning.retrieval.default.literals import value_words
from reasoning.retrieval.default.sides import MOST_OWNERS, Side
from reasoning.retrieval.default.tokens import NOT_A_WORD, romanised, token_bag
from reasoning.text import unescaped

LONGEST_VALUE = 1000
CODE = re.compile(r"(?<![^\s(,;:])(?=[a-z./-]*\d)[a-z0-9][a-z0-9./-]{2,28}[a-z0-9]")
SHORTEST_CODE = 4
DIGIT = re.compile(r"\d")


def _codes(text: str) -> list[str]:
    """Model numbers and the like without their punctuation, and their beginnings, since suffixes come and go."""
    if not DIGIT.search(text):
        return []
    codes = [NOT_A_WORD.sub("", code) for code in CODE.findall(romanised(text))]
    beginnings = [code[:end] for code in codes if not code.isdigit() for end in range(SHORTEST_CODE, len(code))]
    return [code for code in codes if len(code) >= SHORTEST_CODE] + beginnings


def described(side: Side) -> Array:
    """The facts that are not names. A name behind a blank node does not name its owner, so it is kept."""
    is_name = side.graph.naming[side.facts[:, 1]]
    if side.graph.blank.any():
        own = side.graph.attributes
        is_name &= np.isin(pair_keys(side.facts[:, 0], side.facts[:, 2]), pair_keys(side.number[own[:, 0]], own[:, 2]))
    return np.asarray(side.facts[~is_name])


class Values:
    """An entity's names and values as one document, so that a name in one graph can meet a note in the other."""

    def __init__(self, source: Side, target: Side) -> None:
        sides, self.named = (source, target), (source.named, target.named)
        facts = [described(side) for side in sides]
        self.described = [
            np.bincount(rows[:, 0], minlength=len(side)) > 0 for side, rows in zip(sides, facts, strict=True)
        ]
        texts: list[str] = []
        holders = []
        for side, rows in zip(sides, facts, strict=True):
            used, column = np.unique(rows[:, 2], return_inverse=True)
            owners = np.r_[rows[:, 0], side.name_owners]
            columns = np.r_[column, len(used) + np.arange(len(side.names))]
            holders.append(matrix(owners, columns, (len(side), len(used) + len(side.names))))
            texts += [unescaped(side.graph.values[value].text[:LONGEST_VALUE]) for value in used.tolist()] + side.names
        self.words = _documents(holders, token_bag(map(value_words, texts))[0])
        self.codes = _documents(holders, token_bag(map(_codes, texts))[0])
        self.nearby = Bags.by_rarity(_nearby(source, self.words.left), _nearby(target, self.words.right), 2)

    def propose(self, sources: Array, targets: Array, top: int) -> Array:
        found = [self.words.nearest(sources, targets, top, 2), self.codes.nearest(sources, targets, top // 3)]
        found.append(self.nearby.nearest(sources, targets, top, 2))
        return np.concatenate([pair_keys(*pairs) for pairs in found])

    def features(self, sources: Array, targets: Array) -> Features:
        both = self.described[0][sources] & self.described[1][targets]
        either = self.described[0][sources] | self.described[1][targets]
        text, codes, nearby = (bags.overlap(sources, targets) for bags in (self.words, self.codes, self.nearby))
        return {
            "described": both,
            "values": text.cosine * either,
            "values alone": text.cosine**2 * both * ~(self.named[0][sources] & self.named[1][targets]),
            "values covered": text.coverage * either,
            "values shared": np.log1p(text.shared / 30) * either,
            "values differ": np.log1p(text.conflict / 30) * both,
            "codes": codes.cosine,
            "codes covered": codes.coverage,
            "codes shared": np.log1p(codes.shared / 30),
            "codes differ": codes.present * (1 - codes.coverage),
            "surrounded": nearby.present,
            "nearby values": nearby.cosine,
            "nearby values covered": nearby.coverage,
        }


def _documents(holders: list[Sparse], tokens: Sparse) -> Bags:
    """A token of a short value says more about its entity than a token of a long one."""
    tokens = scale_rows(tokens, np.maximum(row_sums(tokens) / 8, 1) ** -1.0)
    cut = holders[0].shape[1]
    left, right = holders[0] @ tokens[:cut], holders[1] @ tokens[cut:]
    return Bags.by_rarity(_levelled(left), _levelled(right), 2)


def _levelled(bag: Sparse) -> Sparse:
    return with_data(bag, np.sqrt(np.minimum(bag.data, 1)))


def _nearby(side: Side, documents: Sparse) -> Sparse:
    """The words of nameless neighbours, up to two steps away: addresses, events and the like."""
    adjacency = side.adjacency()
    step = keep_entries(adjacency, (~side.named & (side.degree <= 2 * MOST_OWNERS))[adjacency.indices])
    step = scale_rows(step, side.degree <= 10 * MOST_OWNERS)
    step.eliminate_zeros()
    reach = (step + 0.25 * step @ step).tocsr()
    reach = reach - sp.diags(reach.diagonal())
    return _levelled((reach @ with_data(documents, documents.data**2)).tocsr())

"""Translations and transliterations, learned from the names of linked entities."""

import numpy as np
import scipy.sparse as sp

from reasoning.retrieval.default.arrays import Array, Features, pair_keys, ranks, ratio
from reasoning.retrieval.default.bags import Bags, Sparse, column_counts, keep_entries, matrix, rarity, shared
from reasoning.retrieval.default.links import Links
from reasoning.retrieval.default.sides import Side
from reasoning.retrieval.default.spelling import Spelling

FOLDS = 5
LINKS_TO_LEARN_FROM = 30_000
FEWEST_LINKS = 100
MOST_RENDERINGS = 12
WEAKEST_RENDERING = 0.08


def _first_names(side: Side, bag: Sparse) -> Sparse:
    named = np.flatnonzero(side.named)
    result = matrix(named, side.name_starts[named], (len(side), len(side.names))) @ bag
    result.sort_indices()
    return result


class Lexicon:
    """Which words and letters a word of one graph tends to become in the other.

    The graph with the smaller vocabulary is the one translated, since its words recur more. An entity is
    translated by what was learned from other folds than its own, or a wrong link would vouch for itself.
    """

    def __init__(self, source: Side, target: Side, spelling: Spelling) -> None:
        words = spelling.words.left, spelling.words.right
        self.backwards = np.count_nonzero(column_counts(words[1])) < 0.5 * np.count_nonzero(column_counts(words[0]))
        origin, goal = self._turned(source, target)
        origin_words, goal_words = self._turned(*words)
        trigrams = self._turned(spelling.grams.left, spelling.grams.right)[1][:, : spelling.trigram_count]
        self.words = _first_names(origin, origin_words)
        self.pieces = _first_names(goal, sp.hstack([goal_words, trigrams], "csr"))
        self.weights = rarity(self.pieces, self.pieces)
        self.weights[: goal_words.shape[1]] *= 2
        self.bags: Bags | None = None

    def _turned(self, mine: Sparse, theirs: Sparse) -> tuple[Sparse, Sparse]:
        return (theirs, mine) if self.backwards else (mine, theirs)

    def learn(self, links: Links) -> None:
        links = links.sure(LINKS_TO_LEARN_FROM)
        if len(links) < FEWEST_LINKS:
            return
        origins, goals = self._turned(links.source, links.target)
        words, pieces = self.words[origins], self.pieces[goals]
        words = keep_entries(words, column_counts(words)[words.indices] >= 2)
        together, uses = (words.T @ pieces).tocsr(), column_counts(words)
        together = keep_entries(together, together.data > WEAKEST_RENDERING * np.repeat(uses, np.diff(together.indptr)))
        usual = column_counts(pieces) / len(links)
        folds = []
        for fold in range(FOLDS):
            own = origins % FOLDS == fold
            table = _table(together - words[own].T @ pieces[own], uses - column_counts(words[own]), usual)
            folds.append(self.words[fold::FOLDS] @ table)
        translated = sp.vstack(folds, "csr")[
            np.argsort(np.argsort(np.arange(self.words.shape[0]) % FOLDS, kind="stable"))
        ]
        translated.sort_indices()
        translated.data = np.minimum(translated.data, 1)
        self.bags = Bags(translated, self.pieces, self.weights)
        self.expected = translated @ self.weights

    def propose(self, sources: Array, targets: Array, top: int) -> Array:
        if self.bags is None:
            return np.empty(0, np.int64)
        return pair_keys(*self._turned(*self.bags.nearest(*self._turned(sources, targets), top // 2, 1)))

    def features(self, sources: Array, targets: Array) -> Features:
        origins, goals = self._turned(sources, targets)
        both, mine, theirs, expected = np.zeros((4, len(sources)), np.float32)
        if self.bags is not None:
            both = shared(self.bags.left, self.bags.right, origins, goals, self.weights)
            mine, theirs = self.bags.sizes[0][origins], self.bags.sizes[1][goals]
            expected = self.expected[origins] * (theirs > 0)
        return {
            "translated": expected > 0,
            "translation": ratio(both, np.sqrt((mine + 5) * theirs)),
            "translation shared": np.log1p(both / 10),
            "translation missed": np.log1p(np.maximum(mine - both, 0) / 10) * (theirs > 0),
            "translation found": ratio(both, expected),
        }


def _table(together: Sparse, uses: Array, usual: Array) -> Sparse:
    """For each word, how much likelier than usual it makes each piece of the partner's name."""
    counts = together.tocoo()
    strength = (counts.data - 0.3) / (uses[counts.row] + 0.7) - usual[counts.col]
    rows = np.flatnonzero(strength > WEAKEST_RENDERING)
    rows = rows[ranks(counts.row[rows], strength[rows]) < MOST_RENDERINGS]
    return matrix(counts.row[rows], counts.col[rows], together.shape, strength[rows])

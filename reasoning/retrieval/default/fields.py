"""What attributes say once it is known which correspond (after Fellegi and Sunter, 1969)."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from reasoning.candidates import PredicateMatch
from reasoning.retrieval.default.arrays import Array, Features, crossed, pair_keys, places, ranks, split_keys, starts_of
from reasoning.retrieval.default.bags import Bags
from reasoning.retrieval.default.links import Links
from reasoning.retrieval.default.literals import Literal, read_literal
from reasoning.retrieval.default.sides import Side
from reasoning.retrieval.default.tokens import gram_bag, numbered

VALUES_A_FIELD = 4
FACTS_AN_ENTITY = 40
LINKS_TO_MAP_FROM = 1000
LINKS_TO_LEARN_FROM = 5000
MOST_FIELDS = 24
MOST_CATEGORIES = 30

# Levels of agreement, from the same value down to nothing in common.
SAME, TYPO, LEVELS = 0, 1, 8
TEXT_CUTS = np.array([0.85, 0.65, 0.45, 0.25, 0.1])
NUMBER_CUTS = np.array([0.03, 0.12, 0.25, 0.5, 1.0])  # of the logarithm of the ratio
USUAL_LEVELS = np.array([0.6, 0.08, 0.08, 0.06, 0.05, 0.04, 0.04, 0.05])  # among true pairs, until links say more
AGREEMENT = np.array([1, 0.9, 0.85, 0.7, 0.5, 0.3, 0.15, 0], np.float32)


class Literals:
    """Both graphs' values in comparable form, the target's numbered after the source's."""

    def __init__(self, source: Side, target: Side) -> None:
        self.cut = len(source.graph.values)
        self.code, texts = numbered(value.text for side in (source, target) for value in side.graph.values)
        literals = map(read_literal, texts)
        rows = np.fromiter(literals, [("text", object), ("number", float), ("kind", np.int8)], len(texts))
        self.text, self.number, self.kind = rows["text"], rows["number"], rows["kind"]
        self.same = numbered(text.replace(" ", "") for text in self.text)[0]
        self.length = np.fromiter(map(len, self.text), np.int32, len(texts))
        grams = gram_bag(
            [text if kind == Literal.TEXT else "" for text, kind in zip(self.text, self.kind, strict=True)]
        )
        self.grams = Bags.by_rarity(grams, grams)

    def levels(self, mine: Array, theirs: Array) -> Array:
        mine, theirs = self.code[mine], self.code[theirs + self.cut]
        level = np.where(self.same[mine] == self.same[theirs], SAME, LEVELS - 1)
        rows = np.flatnonzero(level)
        level[rows] = self._difference(mine[rows], theirs[rows])
        return level

    def _difference(self, mine: Array, theirs: Array) -> Array:
        level = 2 + np.searchsorted(-TEXT_CUTS, -self.grams.overlap(mine, theirs).cosine)
        kinds, numbers = (self.kind[mine], self.kind[theirs]), (self.number[mine], self.number[theirs])
        with np.errstate(all="ignore"):
            gap = np.nan_to_num(np.abs(np.log(numbers[0] / numbers[1])), nan=9)
        quantities = (kinds[0] == Literal.NUMBER) & (kinds[1] == Literal.NUMBER)
        level[quantities] = 2 + np.searchsorted(NUMBER_CUTS, gap[quantities])
        dated = np.isin(kinds[0], (Literal.DATE, Literal.YEAR)) & np.isin(kinds[1], (Literal.DATE, Literal.YEAR))
        years = np.abs(numbers[0] - numbers[1])[dated]
        level[dated] = np.where(years == 0, np.where(kinds[0] == kinds[1], 4, 2)[dated], np.where(years <= 1, 6, 7))
        lengths = self.length[mine], self.length[theirs]
        near = np.flatnonzero((np.abs(lengths[0] - lengths[1]) <= 1) & (np.minimum(*lengths) >= 5) & (gap != 0))
        edits = cpdist(
            self.text[mine[near]].tolist(), self.text[theirs[near]].tolist(), scorer=OSA.distance, score_cutoff=1
        )
        level[near[edits <= 1]] = TYPO
        return level


@dataclass(frozen=True, eq=False)
class Column:
    """One attribute's values, by entity."""

    starts: Array
    values: Array


@dataclass(frozen=True, eq=False)
class Field:
    """Two attributes that correspond, and the log-likelihood ratio of each way for their values to compare."""

    mine: Column
    theirs: Column
    weights: Array
    commonness: Array  # the logarithm of how much commoner each source value is than the usual one
    categories: tuple[Array, Array, Array] | None  # few distinct values: those of each side, and a weight for each two


class Fields:
    def __init__(self, source: Side, target: Side) -> None:
        self.sides = source, target
        self.literals = Literals(source, target)
        self.facts = [side.facts[places(pair_keys(*side.facts[:, :2].T)) < VALUES_A_FIELD] for side in self.sides]
        self.matches: list[PredicateMatch] = []
        self.fields: list[Field] = []

    def learn(self, links: Links) -> None:
        self.matches = self._map(links.sure(LINKS_TO_MAP_FROM))
        naming = [side.graph.naming for side in self.sides]
        compared = [match for match in self.matches if not (naming[0][match.source] and naming[1][match.target])]
        self.fields = [self._field(match, links.sure(LINKS_TO_LEARN_FROM, 0.3)) for match in compared[:MOST_FIELDS]]

    def _agreement(self, sources: Array, targets: Array) -> tuple[Array, Array, Array]:
        """For each two attributes: their key, how much the given pairs agree on them, and how many have both."""
        facts = [rows[places(rows[:, 0]) < FACTS_AN_ENTITY] for rows in self._facts_of(sources, targets)]
        starts = [starts_of(rows[:, 0], len(side)) for rows, side in zip(facts, self.sides, strict=True)]
        pair, mine, theirs = crossed(starts[0], starts[1], sources, targets)
        agreement = AGREEMENT[self.literals.levels(facts[0][mine, 2], facts[1][theirs, 2])]
        keys, column = np.unique(pair_keys(facts[0][mine, 1], facts[1][theirs, 1]), return_inverse=True)
        best = ranks(np.unique(pair_keys(pair, column), return_inverse=True)[1], agreement) == 0
        return keys, np.bincount(column[best], agreement[best], len(keys)), np.bincount(column[best], None, len(keys))

    def _facts_of(self, sources: Array, targets: Array) -> list[Array]:
        return [rows[np.isin(rows[:, 0], some)] for rows, some in zip(self.facts, (sources, targets), strict=True)]

    def _map(self, links: Links) -> list[PredicateMatch]:
        """Attributes correspond when links agree on them more than chance pairs do, or when they share a name."""
        keys, agreement, count = self._agreement(links.source, links.target)
        chance_keys, chance, chance_count = self._agreement(links.source, np.roll(links.target, 1))
        by_chance = dict(zip(chance_keys.tolist(), chance / (chance_count + 1), strict=True))
        strength = agreement / (count + 1) - np.array([by_chance.get(key, 0) for key in keys.tolist()])
        mine, theirs = split_keys(keys)
        terms = [[term.name.casefold() for term in side.graph.predicates] for side in self.sides]
        alike = np.array([terms[0][a] == terms[1][b] != "" for a, b in zip(mine, theirs, strict=True)], bool)
        worth = (strength + 0.3 * alike) * np.sqrt(count)
        best = (ranks(mine, worth) == 0) | (ranks(theirs, worth) == 0)
        mutual = (ranks(mine, worth) == 0) & (ranks(theirs, worth) == 0)
        chosen = (mutual & (alike | (strength > 0.1))) | (best & (strength > 0.4))
        rows = np.flatnonzero(chosen & (alike | (worth > 0.8)))
        rows = rows[np.argsort(-worth[rows], kind="stable")]
        return [PredicateMatch(int(mine[row]), int(theirs[row]), float(np.clip(strength[row], 0, 1))) for row in rows]

    def _column(self, side: int, predicate: int) -> Column:
        rows = self.facts[side][self.facts[side][:, 1] == predicate]
        return Column(starts_of(rows[:, 0], len(self.sides[side])), rows[:, 2])

    def _compare(self, mine: Column, theirs: Column, sources: Array, targets: Array) -> tuple[Array, ...]:
        """The pairs that have the field on both sides, their closest two values, and the level of those."""
        pair, left, right = crossed(mine.starts, theirs.starts, sources, targets)
        level = self.literals.levels(mine.values[left], theirs.values[right])
        best = ranks(pair, -level) == 0 if (pair[1:] == pair[:-1]).any() else slice(None)
        return pair[best], left[best], right[best], level[best]

    def _field(self, match: PredicateMatch, links: Links) -> Field:
        mine, theirs = self._column(0, match.source), self._column(1, match.target)
        pair, left, right, level = self._compare(mine, theirs, links.source, links.target)
        among_links = np.bincount(level, links.probability[pair], LEVELS) + 3 * USUAL_LEVELS
        random = np.random.default_rng(0)
        drawn = (column.values[random.integers(len(column.values), size=5000)] for column in (mine, theirs))
        by_chance = np.bincount(self.literals.levels(*drawn), minlength=LEVELS) + 1.0
        # In a short column the true pairs are much of any sample, and they are not chance.
        true_share = min(among_links.sum() / (len(mine.values) * len(theirs.values)), 0.5)
        among_links, by_chance = among_links / among_links.sum(), by_chance / by_chance.sum()
        by_chance = np.maximum(by_chance - true_share * among_links, by_chance / 10)
        codes = self.literals.same[self.literals.code[mine.values]]
        _, value, counts = np.unique(codes, return_inverse=True, return_counts=True)
        commonness = np.log(counts[value] / counts[value].mean())
        categories = _categories(mine, theirs, left, right, links.probability[pair])
        return Field(mine, theirs, np.log(among_links / by_chance), commonness, categories)

    def features(self, sources: Array, targets: Array) -> Features:
        support, objection, agreement, count = np.zeros((4, len(sources)), np.float32)
        for field in self.fields:
            pair, left, right, level = self._compare(field.mine, field.theirs, sources, targets)
            weight = field.weights[level] - (level == SAME) * np.clip(field.commonness[left], -2, 6)
            agrees = AGREEMENT[level]
            if field.categories:
                weight = field.categories[2][field.categories[0][left], field.categories[1][right]]
                agrees = np.maximum(agrees, weight > 0)
            support[pair] += np.maximum(weight, 0)
            objection[pair] += np.maximum(-weight, 0)
            agreement[pair] += agrees
            count[pair] += 1
        return {
            "fields compared": count > 0,
            "fields": agreement / np.maximum(count, 1),
            "fields support": np.sqrt(1 + support) - 1,
            "fields object": objection / np.sqrt(4 + objection),
        }


def _categories(
    mine: Column, theirs: Column, left: Array, right: Array, belief: Array
) -> tuple[Array, Array, Array] | None:
    """Where each side has few distinct values, links show which go together: `VLDB` and `Very Large Data Bases`."""
    rows, columns = (np.unique(column.values, return_inverse=True)[1] for column in (mine, theirs))
    shape = rows.max() + 1, columns.max() + 1
    if max(shape) > MOST_CATEGORIES or len(left) < 20 * max(shape):
        return None
    counts = np.zeros(shape)
    np.add.at(counts, (rows[left], columns[right]), belief)
    by_chance = np.bincount(columns) / len(columns)
    return rows, columns, np.log((counts + by_chance) / (counts.sum(1, keepdims=True) + 1) / by_chance)

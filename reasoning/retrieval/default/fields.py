"""What attributes say once it is known which correspond (after Fellegi and Sunter, 1969)."""

import numpy as np

from reasoning.candidates import PredicateMatch
from reasoning.retrieval.default.agreement import AGREEMENT, LEVELS, SAME, Comparable
from reasoning.retrieval.default.arrays import Array, Features, crossed, pair_keys, places, ranks, split_keys, starts_of
from reasoning.retrieval.default.links import Links
from reasoning.retrieval.default.sides import Side

VALUES_A_FIELD = 4
FACTS_AN_ENTITY = 60
LINKS_TO_MAP_FROM = 1000
COMPARISONS_TO_MAP_FROM = 200_000
LINKS_TO_LEARN_FROM = 5000
MOST_FIELDS = 32
MOST_CATEGORIES = 30
USUAL_LEVELS = np.array([0.6, 0.08, 0.08, 0.06, 0.05, 0.04, 0.04, 0.05])  # among true pairs, until links say more


class Field:
    """Two attributes that correspond, and the log-likelihood ratio of each way for their values to compare."""

    def __init__(self, sides: tuple[Side, Side], facts: list[Array]) -> None:
        self.starts = [starts_of(rows[:, 0], len(side)) for rows, side in zip(facts, sides, strict=True)]
        self.values = Comparable(sides[0].graph, sides[1].graph, facts[0][:, 2], facts[1][:, 2])
        mine, theirs = self.values.mine, self.values.theirs
        counts = np.bincount(np.r_[mine, theirs])
        self.commonness = np.clip(np.log(counts / counts[mine].mean()), -2, 6)
        self.by_chance = self._chance_levels(mine, theirs)
        self.weights = np.zeros(LEVELS)
        self.table: Array | None = None

    def _chance_levels(self, mine: Array, theirs: Array) -> Array:
        random, draws = np.random.default_rng(0), min(len(mine) * len(theirs), 5000)
        counts = np.bincount(
            self.values.levels(random.choice(mine, draws), random.choice(theirs, draws)), minlength=LEVELS
        )
        return np.asarray((counts + 0.5) / (draws + 0.5 * LEVELS))

    def learn(self, links: Links) -> None:
        pair, mine, theirs, level = self._compare(links.source, links.target)
        among_links = np.bincount(level, links.probability[pair], LEVELS) + 3 * USUAL_LEVELS
        # In a short column the true pairs are much of any sample, and they are not chance.
        true_share = min(len(pair) / (len(self.values.mine) * len(self.values.theirs)), 0.5)
        among_links /= among_links.sum()
        self.weights = np.log(among_links / np.maximum(self.by_chance - true_share * among_links, self.by_chance / 10))
        self.table = self._categories(mine, theirs, links.probability[pair])

    def _categories(self, mine: Array, theirs: Array, belief: Array) -> Array | None:
        """Where there are few distinct values, links show which go together: `VLDB` and `Very Large Data Bases`."""
        size = len(self.commonness)
        if size > MOST_CATEGORIES or len(mine) < 10 * size:
            return None
        counts = np.zeros((size, size))
        np.add.at(counts, (mine, theirs), belief)
        by_chance = (np.bincount(self.values.theirs, minlength=size) + 0.1) / len(self.values.theirs)
        return np.asarray(np.log((counts + by_chance) / (counts.sum(1, keepdims=True) + 1) / by_chance))

    def _compare(self, sources: Array, targets: Array) -> tuple[Array, Array, Array, Array]:
        """The pairs that have the field on both sides, their closest two values, and the level of those."""
        pair, left, right = crossed(self.starts[0], self.starts[1], sources, targets)
        mine, theirs = self.values.mine[left], self.values.theirs[right]
        level = self.values.levels(mine, theirs)
        best = ranks(pair, -level) == 0 if (pair[1:] == pair[:-1]).any() else slice(None)
        return pair[best], mine[best], theirs[best], level[best]

    def weigh(self, sources: Array, targets: Array) -> tuple[Array, Array, Array]:
        """The pairs that have the field on both sides, what it adds to their log-odds, and how far they agree."""
        pair, mine, theirs, level = self._compare(sources, targets)
        if self.table is not None:
            return pair, self.table[mine, theirs], np.maximum(AGREEMENT[level], self.table[mine, theirs] > 0)
        return pair, self.weights[level] - (level == SAME) * self.commonness[mine], AGREEMENT[level]


class Fields:
    def __init__(self, source: Side, target: Side) -> None:
        self.sides = source, target
        self.facts = [side.facts[places(pair_keys(*side.facts[:, :2].T)) < VALUES_A_FIELD] for side in self.sides]
        self.matches: list[PredicateMatch] = []
        self.fields: dict[tuple[int, int], Field] = {}
        self._mapped_from = 0

    def learn(self, links: Links) -> None:
        if (count := len(links.sure())) > 1.2 * self._mapped_from:
            self.matches, self._mapped_from = self._map(links.sure(LINKS_TO_MAP_FROM)), count
        naming = [side.graph.naming for side in self.sides]
        compared = [(mine, theirs) for mine, theirs, *_ in self.matches if not (naming[0][mine] and naming[1][theirs])]
        self.fields = {pair: self.fields.get(pair) or self._field(pair) for pair in compared[:MOST_FIELDS]}
        for field in self.fields.values():
            field.learn(links.sure(LINKS_TO_LEARN_FROM, above=0.3))

    def _field(self, predicates: tuple[int, int]) -> Field:
        return Field(self.sides, [rows[rows[:, 1] == one] for rows, one in zip(self.facts, predicates, strict=True)])

    def _map(self, links: Links) -> list[PredicateMatch]:
        """Attributes correspond when links agree on them more than chance pairs do, or when they share a name."""
        sample = _Sample(self.sides, self.facts, links)
        keys, agreement, count = sample.agreement(0)
        chance_keys, chance, chance_count = sample.agreement(1)
        by_chance = dict(zip(chance_keys.tolist(), chance / (chance_count + 1), strict=True))
        strength = agreement / (count + 1) - np.array([by_chance.get(key, 0) for key in keys.tolist()])
        mine, theirs = split_keys(keys)
        terms = [[term.name.casefold() for term in side.graph.predicates] for side in self.sides]
        alike = np.array([terms[0][a] == terms[1][b] != "" for a, b in zip(mine, theirs, strict=True)], bool)
        worth = (strength + 0.3 * alike) * np.sqrt(count)
        first = np.array([ranks(mine, worth) == 0, ranks(theirs, worth) == 0])
        chosen = (first.all(0) & (alike | (strength > 0.1))) | (first.any(0) & (strength > 0.4))
        rows = np.flatnonzero(chosen & (alike | (worth > 0.8)))
        rows = rows[np.argsort(-worth[rows], kind="stable")]
        return [PredicateMatch(int(mine[row]), int(theirs[row]), float(np.clip(strength[row], 0, 1))) for row in rows]

    def features(self, sources: Array, targets: Array) -> Features:
        support, objection, agreement, count = np.zeros((4, len(sources)), np.float32)
        for field in self.fields.values():
            pair, weight, agrees = field.weigh(sources, targets)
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


class _Sample:
    """Some links, with every value of one side ready to be compared with every value of the other."""

    def __init__(self, sides: tuple[Side, Side], facts: list[Array], links: Links) -> None:
        ends = links.source, links.target
        self.facts = [rows[np.isin(rows[:, 0], some)] for rows, some in zip(facts, ends, strict=True)]
        self.facts = [rows[places(rows[:, 0]) < FACTS_AN_ENTITY] for rows in self.facts]
        self.starts = [starts_of(rows[:, 0], len(side)) for rows, side in zip(self.facts, sides, strict=True)]
        work = np.cumsum(np.diff(self.starts[0])[links.source] * np.diff(self.starts[1])[links.target])
        self.sources, self.targets = (some[work <= COMPARISONS_TO_MAP_FROM] for some in ends)
        self.values = Comparable(sides[0].graph, sides[1].graph, self.facts[0][:, 2], self.facts[1][:, 2])

    def agreement(self, turn: int) -> tuple[Array, Array, Array]:
        """For each two attributes: their key, how much pairs agree on them, and how many pairs have both.

        The pairs are the links, or chance pairs once the targets have been moved along by `turn`.
        """
        pair, mine, theirs = crossed(self.starts[0], self.starts[1], self.sources, np.roll(self.targets, turn))
        agreement = AGREEMENT[self.values.levels(self.values.mine[mine], self.values.theirs[theirs])]
        keys, column = np.unique(pair_keys(self.facts[0][mine, 1], self.facts[1][theirs, 1]), return_inverse=True)
        best = ranks(np.unique(pair_keys(pair, column), return_inverse=True)[1], agreement) == 0
        return keys, np.bincount(column[best], agreement[best], len(keys)), np.bincount(column[best], None, len(keys))

"""What neighbours say, given the current links."""

import numpy as np

from reasoning.candidates import PredicateMatch
from reasoning.retrieval.default.arrays import (
    Array,
    Features,
    crossed,
    find,
    members,
    pair_keys,
    ratio,
    split_keys,
    spread,
    starts_of,
)
from reasoning.retrieval.default.bags import (
    Bags,
    Overlap,
    Sparse,
    column_counts,
    keep_entries,
    matrix,
    shared,
    with_data,
)
from reasoning.retrieval.default.links import Links
from reasoning.retrieval.default.sides import Side, strongest_edges

EDGES_AN_ENTITY = 150
EDGES_TO_COUNT = 500_000
WEAKEST_ROLE_MATCH = 0.02
BEYOND_ECHO = 0.999  # a link as sure as this stands without any one neighbour
LINKS_A_PASS = 50_000
ECHO = 2.5  # a link's odds grow as about this power of the weight of its linked neighbours


class Ties:
    """One graph's edges as a matrix: a row for each entity, a column for each (neighbour, role)."""

    def __init__(self, side: Side) -> None:
        entity, role, neighbour = strongest_edges(side, EDGES_AN_ENTITY).T
        keys, column = np.unique(pair_keys(neighbour, role), return_inverse=True)
        self.neighbour, self.role = split_keys(keys)
        self.starts = starts_of(self.neighbour, len(side))
        self.typed = matrix(entity, column, (len(side), len(keys)))
        self.plain = matrix(entity, neighbour, (len(side), len(side)))
        self.holders = column_counts(self.typed)


class Structure:
    def __init__(self, source: Side, target: Side) -> None:
        self.source, self.target = source, target
        self.mine, self.theirs = Ties(source), Ties(target)
        self.target_keys = pair_keys(target.edges[:, 0], target.edges[:, 2])
        self.size = min(len(source), len(target)) + 100
        self.learn(Links(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32)))

    def learn(self, links: Links) -> None:
        self._map_roles(links.sure())
        linked = matrix(links.source, links.target, (len(self.source), len(self.target)), links.probability)
        source_share = np.minimum(np.bincount(links.source, links.probability, len(self.source)), 1)
        target_share = np.minimum(np.bincount(links.target, links.probability, len(self.target)), 1)
        holders = np.maximum(self.target.degree, linked.T @ self.source.degree)
        echo = self._echo(links, linked, self._rarity(holders))
        heard = self.mine.plain @ linked
        self._describe_plain(heard - echo, holders, source_share, target_share)
        echo_share = echo.multiply(with_data(heard, 1 / heard.data)).tocsr()
        del heard
        self._describe_typed(links, source_share, target_share, echo_share)

    def _rarity(self, holders: Array) -> Array:
        return np.asarray(np.log(self.size / np.clip(holders, 1, self.size / 2)) / np.log(self.size), np.float32)

    def _echo(self, links: Links, linked: Sparse, rarity: Array) -> Sparse:
        """By source and by its neighbour's partner: how much of that link rests on the source's own links.

        Without taking this off, two neighbouring guesses would confirm each other.
        """
        doubtful = np.flatnonzero(links.probability < BEYOND_ECHO)
        is_doubted = np.bincount(links.source[doubtful], minlength=len(self.source)) > 0
        edges = keep_entries(self.mine.plain, is_doubted[self.mine.plain.indices]).tocoo()
        edge, link = members(starts_of(links.source[doubtful], len(self.source)), edges.col)
        source, link = edges.row[edge], doubtful[link]
        pair, own = members(linked.indptr, source)
        partner = linked.indices[own]
        adjacent = find(self.target_keys, pair_keys(partner, links.target[link[pair]]))[1]
        support = np.bincount(pair, adjacent * linked.data[own] * rarity[partner], len(link))
        total = np.bincount(link, support, len(links))[link]
        kept = ((1 + 2 * (total - support)) / (1 + 2 * total)) ** ECHO
        belief = links.probability[link]
        lost = belief - belief * kept / (belief * kept + (1 - belief))
        some = lost > 0.01
        return matrix(source[some], links.target[link[some]], linked.shape, lost[some])

    def _map_roles(self, links: Links) -> None:
        """Counts which roles join the same two things in both graphs."""
        partner = np.full(len(self.source), -1, np.int32)
        partner[links.source] = links.target
        edges = self.source.edges
        edges = edges[(partner >= 0)[edges[:, 0]] & (partner >= 0)[edges[:, 2]]]
        sample = edges[:EDGES_TO_COUNT]
        keys = pair_keys(partner[sample[:, 0]], partner[sample[:, 2]])
        first = np.searchsorted(self.target_keys, keys)
        sizes = np.searchsorted(self.target_keys, keys, "right") - first
        mine, theirs = spread(first, sizes)
        scale = len(edges) / max(len(sample), 1)
        shape = self.source.role_count, self.target.role_count
        self.together = matrix(sample[mine, 1], self.target.edges[theirs, 1], shape, np.full(len(mine), scale))
        taken = np.zeros(len(self.target), bool)
        taken[links.target] = True
        others = self.target.edges[taken[self.target.edges[:, 0]] & taken[self.target.edges[:, 2]]]
        self.uses = np.bincount(edges[:, 1], minlength=shape[0]), np.bincount(others[:, 1], minlength=shape[1])
        found = (
            np.bincount(sample[sizes > 0, 1], minlength=shape[0]) * scale,
            np.bincount(self.target.edges[np.unique(theirs), 1], minlength=shape[1]) * scale,
        )
        # How surprising it is that the other graph lacks an edge of each role.
        self.surprise = [
            -np.log1p(-np.minimum((kept + 1) / (uses + 3), 0.98)) for kept, uses in zip(found, self.uses, strict=True)
        ]

    def _describe_plain(self, left: Sparse, holders: Array, source_share: Array, target_share: Array) -> None:
        left.sort_indices()
        left.data = np.minimum(left.data, 1)
        weights = self._rarity(holders)
        self.plain = Bags(left, self.theirs.plain, weights)
        self.plain_weights = np.column_stack([weights, 1 / np.maximum(holders, 1)]).astype(np.float32)
        self.plain_sizes = left @ self.plain.weights, self.theirs.plain @ (weights * target_share).astype(np.float32)
        self.known_share = (
            ratio(self.mine.plain @ source_share, np.diff(self.mine.plain.indptr)),
            ratio(self.theirs.plain @ target_share, np.diff(self.theirs.plain.indptr)),
        )

    def _translation(self, links: Links) -> Sparse:
        """Which (neighbour, role) of the target graph each one of the source graph stands for."""
        parts = []
        for rows in np.array_split(np.arange(len(links)), len(links) // LINKS_A_PASS + 1):
            link, mine, theirs = crossed(self.mine.starts, self.theirs.starts, links.source[rows], links.target[rows])
            roles = self.mine.role[mine], self.theirs.role[theirs]
            together = np.asarray(self.together[roles]).ravel() if len(link) else np.empty(0)
            # Most of one count is taken off, since it may be the very pair that is being judged.
            strength = (together - 0.8) / (np.minimum(self.uses[0][roles[0]], self.uses[1][roles[1]]) + 1)
            some = strength > WEAKEST_ROLE_MATCH
            weight = links.probability[rows[link[some]]] * np.sqrt(np.minimum(strength[some], 1))
            parts.append((mine[some].astype(np.int32), theirs[some].astype(np.int32), weight.astype(np.float32)))
        mine, theirs, weight = map(np.concatenate, zip(*parts, strict=True))
        return matrix(mine, theirs, (len(self.mine.role), len(self.theirs.role)), weight)

    def _describe_typed(self, links: Links, source_share: Array, target_share: Array, echo: Sparse) -> None:
        translation = self._translation(links)
        left = self.mine.typed @ translation
        left.sort_indices()
        left.data = np.minimum(left.data, 1)
        if echo.nnz and left.nnz:
            echo.sort_indices()
            rows = np.repeat(np.arange(left.shape[0], dtype=np.int32), np.diff(left.indptr))
            left.data *= 1 - np.asarray(echo[rows, self.theirs.neighbour[left.indices]]).ravel()
        holders = np.maximum(self.theirs.holders, translation.T @ self.mine.holders)
        weights = self._rarity(holders)
        self.typed = Bags(left, self.theirs.typed, weights)
        their_surprise = self.surprise[1][self.theirs.role]
        self.typed_weights = np.column_stack([weights, 1 / np.maximum(holders, 1), their_surprise]).astype(np.float32)
        their_share = target_share[self.theirs.neighbour]
        self.typed_sizes = left @ weights, self.theirs.typed @ (weights * their_share).astype(np.float32)
        self.expected = (
            self.mine.typed @ (self.surprise[0][self.mine.role] * source_share[self.mine.neighbour]).astype(np.float32),
            self.theirs.typed @ (their_surprise * their_share).astype(np.float32),
        )

    def propose(self, sources: Array, targets: Array, top: int) -> Array:
        return np.concatenate([pair_keys(*bags.nearest(sources, targets, top, 2)) for bags in (self.typed, self.plain)])

    def second_opinions(self, sources: Array, targets: Array) -> Array:
        return pair_keys(*self.plain.nearest(sources, targets, 5))

    def features(self, sources: Array, targets: Array) -> Features:
        plain_sums = shared(self.plain.left, self.plain.right, sources, targets, self.plain_weights)
        some = np.flatnonzero(plain_sums[:, 0] > 0)
        typed_sums = np.zeros((len(sources), 3), np.float32)
        typed_sums[some] = shared(self.typed.left, self.typed.right, sources[some], targets[some], self.typed_weights)
        plain = Overlap(plain_sums[:, 0], self.plain_sizes[0][sources], self.plain_sizes[1][targets])
        typed = Overlap(typed_sums[:, 0], self.typed_sizes[0][sources], self.typed_sizes[1][targets])
        degrees = np.log1p(self.source.degree[sources]), np.log1p(self.target.degree[targets])
        return {
            "neighbours known": plain.present,
            "neighbours": plain.cosine,
            "neighbours covered": plain.coverage,
            "neighbours shared": np.log1p(2 * plain.shared),
            "neighbours unique": np.log1p(4 * plain_sums[:, 1]),
            "neighbours differ": np.log1p(2 * plain.conflict),
            "neighbours left": np.log1p(2 * plain.surplus),
            "roles": typed.cosine,
            "roles covered": typed.coverage,
            "roles shared": np.log1p(2 * typed.shared),
            "roles unique": np.log1p(4 * typed_sums[:, 1]),
            "source roles missed": np.log1p(
                self.expected[0][sources] * (1 - np.minimum(ratio(plain.shared, plain.mine), 1))
            ),
            "target roles missed": np.log1p(np.maximum(self.expected[1][targets] - typed_sums[:, 2], 0)),
            "source neighbours linked": self.known_share[0][sources],
            "target neighbours linked": self.known_share[1][targets],
            "degree gap": np.abs(degrees[0] - degrees[1]),
            "source degree": degrees[0] / 2,
            "target degree": degrees[1] / 2,
        }

    def predicate_map(self) -> list[PredicateMatch]:
        counts = self.together.tocoo()
        strength = 2 * counts.data / (self.uses[0][counts.row] + self.uses[1][counts.col] + 1)
        rows = np.flatnonzero((counts.row % 2 == 0) & (counts.data >= 2) & (strength >= 0.1))
        return [
            PredicateMatch(int(mine // 2), int(theirs // 2), min(float(value), 1.0), bool(theirs % 2))
            for mine, theirs, value in zip(counts.row[rows], counts.col[rows], strength[rows], strict=True)
        ]

"""What an encoder makes of the names that spelling and structure leave unsettled."""

from typing import Self

import numpy as np

from reasoning.retrieval.default.arrays import Array, Features, pair_keys
from reasoning.retrieval.default.sides import Side
from reasoning.retrieval.encoding import cached_vectors
from reasoning.retrieval.selector import Workspace

NAMES_TO_ENCODE = 24_000
ONE_LANGUAGE = 0.85
DIRECTIONS = 384
UNRELATED = 0.35  # the usual cosine of two names that have nothing to do with each other
FEWEST_TO_WHITEN = 1000
RIVALS = 8
LEAST_CROWDING = 0.22
MEANING_FEATURES = ["meaning", "close meaning", "meaning crowding"]


def worth_encoding(unsettled: tuple[Array, Array], doubt: tuple[Array, Array], common: float) -> tuple[Array, Array]:
    """Encoding costs more than all else, and the more words the graphs have in `common`, the less it adds."""
    budget = 0 if common > ONE_LANGUAGE else int(NAMES_TO_ENCODE * np.exp(-7.5 * max(common - 0.5, 0)))
    chosen = []
    for some, doubts, other in zip(unsettled, doubt, unsettled[::-1], strict=True):
        # Even odds come first, then entities with no candidate to speak of, then those that are nearly settled.
        order = np.argsort(np.maximum(1 - 2 * doubts[some], doubts[some] - 0.5), kind="stable")
        chosen.append(np.sort(some[order[: max(budget // 2, budget - len(other))]]))
    return chosen[0], chosen[1]


class Meaning:
    def __init__(self, sizes: tuple[int, int], entities: tuple[Array, Array], vectors: list[Array]) -> None:
        self.entities, self.vectors = entities, vectors
        self.rows = [np.full(size, -1, np.int32) for size in sizes]
        for rows, some in zip(self.rows, entities, strict=True):
            rows[some] = np.arange(len(some))
        (forward, mine), (backward, theirs) = _nearest(*vectors), _nearest(*vectors[::-1])
        self.crowding = mine, theirs
        self.proposed = np.concatenate(
            [
                pair_keys(entities[0][:, None], entities[1][forward]).ravel(),
                pair_keys(entities[0][backward[:, :3]], entities[1][:, None]).ravel(),
            ]
        )

    @classmethod
    def of(cls, sides: tuple[Side, Side], entities: tuple[Array, Array], model: str, workspace: Workspace) -> Self:
        names = [side.names[row] for side, some in zip(sides, entities, strict=True) for row in side.name_starts[some]]
        vectors = np.split(_unit(cached_vectors(model, names, workspace)), [len(entities[0])])
        return cls((len(sides[0]), len(sides[1])), entities, _whitened(vectors))

    def has_both(self, sources: Array, targets: Array) -> Array:
        return np.asarray((self.rows[0][sources] >= 0) & (self.rows[1][targets] >= 0))

    def features(self, sources: Array, targets: Array) -> Features:
        mine, theirs = self.rows[0][sources], self.rows[1][targets]
        encoded = self.has_both(sources, targets)
        cosine, crowding = np.zeros((2, len(sources)), np.float32)
        for part in np.array_split(np.flatnonzero(encoded), encoded.sum() // 1024 + 1):
            cosine[part] = np.einsum("ij,ij->i", self.vectors[0][mine[part]], self.vectors[1][theirs[part]])
            crowding[part] = (self.crowding[0][mine[part]] + self.crowding[1][theirs[part]]) / 2
        return {
            "encoded": encoded,
            "meaning": cosine,
            "close meaning": np.maximum(cosine - 0.5, 0),
            "meaning crowding": crowding,
        }


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9), np.float32)


def _whitened(sides: list[Array]) -> list[Array]:
    """Centring each graph's vectors removes its language; whitening stops common topics from dominating."""
    if min(map(len, sides)) < FEWEST_TO_WHITEN / 2:
        # Too few to measure: two more columns take the usual cosine off, and a factor restores the scale.
        offsets = [np.full((len(side), 1), sign * UNRELATED**0.5) for side, sign in zip(sides, (1, -1), strict=True)]
        return [
            (np.hstack(parts) / (1 - UNRELATED) ** 0.5).astype(np.float32) for parts in zip(sides, offsets, strict=True)
        ]
    sides = [side - side.mean(0) for side in sides]
    variance, axes = np.linalg.eigh(sum(side.T @ side for side in sides))
    projection = (axes / np.sqrt(np.maximum(variance, 0) + 0.2 * variance.mean()))[:, -DIRECTIONS:]
    return [_unit(side @ projection) for side in sides]


def _nearest(queries: Array, vectors: Array) -> tuple[Array, Array]:
    """Each query's nearest vectors, and the mean cosine of those that are surely rivals."""
    top, found, crowding = min(RIVALS, len(vectors)), [], []
    for start in range(0, len(queries), 512):
        cosines = queries[start : start + 512] @ vectors.T
        rows, best, scores = np.arange(len(cosines)), [], []
        for _ in range(top):
            best.append(cosines.argmax(1))
            scores.append(cosines[rows, best[-1]])
            cosines[rows, best[-1]] = -np.inf
        found.append(np.column_stack(best))
        crowding.append(np.column_stack(scores)[:, 2:].sum(1) / (RIVALS - 2))
    return np.concatenate(found), np.maximum(np.concatenate(crowding), LEAST_CROWDING)

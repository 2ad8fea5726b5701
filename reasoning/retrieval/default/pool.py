"""The pairs under consideration, held in blocks of sources so that memory stays bounded."""

from dataclasses import dataclass

import numpy as np

from reasoning.graph import Mask
from reasoning.retrieval.default.arrays import Array, Features, find, split_keys
from reasoning.retrieval.default.channels import Channels

STEP = np.float32(1 / 512)


def stacked(features: Features) -> Array:
    """Features are kept as 16-bit multiples of `STEP`, which also hides the noise that the order of a sum leaves."""
    return np.array(
        [np.rint(np.clip(column / STEP, -32_000, 32_000)).astype(np.int16) for column in features.values()]
    ).T


@dataclass(eq=False)
class Block:
    keys: Array  # sorted
    features: Array  # those that links do not change come first
    score: Array  # log-odds before the share of matched entities is allowed for; NaN until the pair is scored

    def add(self, keys: Array, channels: Channels) -> None:
        keys = keys[~find(self.keys, keys)[1]]
        if not len(keys):
            return
        fixed = stacked(channels.fixed_features(*split_keys(keys)))
        features = np.pad(fixed, ((0, 0), (0, self.features.shape[1] - fixed.shape[1])))
        self.keys, self.features = np.r_[self.keys, keys], np.concatenate([self.features, features])
        self.score = np.r_[self.score, np.full(len(keys), np.nan, np.float32)]
        self.keep(np.argsort(self.keys, kind="stable"))

    def refresh(self, rows: Mask, channels: Channels) -> None:
        moving = stacked(channels.moving_features(*split_keys(self.keys[rows])))
        self.features[rows, -moving.shape[1] :] = moving

    def read(self, rows: Array) -> Array:
        return np.asarray(self.features[rows] * STEP)

    def keep(self, rows: Array) -> None:
        self.keys, self.features, self.score = self.keys[rows], self.features.take(rows, 0), self.score[rows]


class Pool:
    def __init__(self, block_of: Array, channels: Channels) -> None:
        self.block_of = block_of  # by source; -1 for a source that needs no candidates
        nobody = np.empty(0, np.int32)
        self.names = [*channels.fixed_features(nobody, nobody), *channels.moving_features(nobody, nobody)]
        self.blocks = [
            Block(np.empty(0, np.int64), np.empty((0, len(self.names)), np.int16), np.empty(0, np.float32))
            for _ in range(block_of.max(initial=0) + 1)
        ]

    def deal(self, keys: Array) -> list[Array]:
        """Each block's part of some sorted pairs."""
        block = self.block_of[keys >> 32].astype(np.int16)
        order = np.argsort(block, kind="stable")
        return np.split(keys[order], np.searchsorted(block[order], np.arange(len(self.blocks))))[1:]

    def keys(self) -> Array:
        return np.concatenate([block.keys for block in self.blocks])

    def scores(self) -> Array:
        return np.concatenate([block.score for block in self.blocks])

    def feature(self, name: str) -> Array:
        column = self.names.index(name)
        return np.asarray(np.concatenate([block.features[:, column] for block in self.blocks]) * STEP)

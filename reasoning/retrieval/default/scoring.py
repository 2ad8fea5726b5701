"""A small model that weighs a pair's features: fixed weights, and a network that learns what they miss."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from reasoning.retrieval.default.arrays import Array

HIDDEN = 48
STEPS = 400
EPOCHS = 10
BATCH = 512
RATE = 0.01


EASY = -8.0  # wrong pairs that score less teach little, so one in ten stands for them all


@dataclass(frozen=True, eq=False)
class Examples:
    features: Array
    truth: Array  # 1 or 0 where it is known, and otherwise the engine's belief
    offset: Array  # log-odds that come from how the example's source was chosen, not from the pair
    weight: Array


class Scorer:
    def __init__(self, names: list[str], weights: dict[str, float], caution: float, random_seed: int) -> None:
        self.caution = caution  # how hard the network is pulled back towards the fixed weights
        self.random = np.random.default_rng(random_seed % 2**64)
        self.fixed = np.array([weights.get(name, 0) for name in names], np.float32)
        self.lessons = 0
        self.base = weights["base"]
        inner = self.random.normal(0, len(names) ** -0.5, (len(names), HIDDEN))
        shapes = HIDDEN, HIDDEN, len(names), 1
        self.parameters = [part.astype(np.float32) for part in (inner, *map(np.zeros, shapes))]

    def score(self, features: Array) -> Array:
        parts = np.array_split(features, len(features) // 4096 + 1)
        return np.concatenate([self._forward(part)[1] for part in parts])

    def _forward(self, features: Array) -> tuple[Array, Array]:
        inner, inner_bias, outer, direct, bias = self.parameters
        hidden = np.maximum(features @ inner + inner_bias, 0)
        return hidden, features @ (self.fixed + direct) + hidden @ outer + (self.base + bias)

    def _gradients(self, features: Array, truth: Array, offset: Array, weight: Array) -> list[Array]:
        hidden, score = self._forward(features)
        error = (expit(score + offset) - truth) * weight
        back = error[:, None] * self.parameters[2] * (hidden > 0)
        return [features.T @ back, back.sum(0), error @ hidden, error @ features, error.sum(keepdims=True)]

    def learn(self, examples: Examples) -> None:
        """Adam on the logistic loss, from where the last round left off."""
        if not examples.weight.any():
            return
        easy = (self.score(examples.features) + examples.offset < EASY) & (examples.truth < 1e-3)
        chance = np.where(easy, 0.1, 1) * examples.weight
        self.lessons += 1
        steps = int(np.clip(EPOCHS * chance.sum() / BATCH, 40, STEPS))
        batches = self.random.choice(len(chance), (steps, BATCH), p=chance / chance.sum())
        columns = examples.features, examples.truth, examples.offset, np.where(easy, 10, 1) / BATCH
        pull = self.caution / chance.sum()
        means, squares = ([np.zeros_like(part) for part in self.parameters] for _ in range(2))
        for step, rows in enumerate(batches, 1):
            gradients = self._gradients(*(column[rows].astype(np.float32) for column in columns))
            rate = RATE / self.lessons**0.5 * min(step / 20, 1 - (step - 1) / steps) * (1 - 0.99**step) ** 0.5
            for part, gradient, mean, square in zip(self.parameters, gradients, means, squares, strict=True):
                gradient += pull * part
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                part -= rate * mean / (np.sqrt(square) + 1e-8)
                part *= np.abs(part) > 1e-12  # subnormal numbers are very slow

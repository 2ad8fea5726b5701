"""Fine-tuning a sentence encoder on seeds, so that partners' texts lie close together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Self

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from torch.nn.functional import cross_entropy

from reasoning.graph import Numbers
from reasoning.progress import Progress
from reasoning.retrieval.learning.embedders import embedder
from reasoning.retrieval.learning.ranking import pair_keys
from reasoning.retrieval.learning.seeds import Split
from reasoning.retrieval.learning.training import History, Trainee, run_training

HARD_POOL = 20  # a hard negative is drawn from this many nearest wrong targets
MINING_CHUNK = 256

Texts = Sequence[str | None]  # one for each entity of a graph


class Negatives(StrEnum):
    """What a seed's own pair must beat."""

    RANDOM = "random"  # one random entity from each graph
    BATCH = "batch"  # the other seeds of its batch, which cost nothing more to encode
    HARD = "hard"  # those, and a near target for each of them


@dataclass(frozen=True)
class Recipe:
    epochs: int
    learning_rate: float
    temperature: float
    negatives: Negatives
    tokens: int  # longer texts are cut
    batch_size: int = 48
    layers: int | None = None  # train only this many top layers
    stop_early: bool = False
    most_seeds: int | None = None  # with a limit, negatives come from the seeds alone and not from the whole graphs

    def lasting(self, epochs: int | None) -> Self:
        """A number of epochs that the user chose is run to its end."""
        return self if epochs is None else replace(self, epochs=epochs, stop_early=False)


@dataclass(frozen=True, eq=False)
class Lessons:
    """Distinct texts, and the seeds and the pools of negatives by their places among those."""

    texts: list[str]
    training: Numbers
    held_back: Numbers
    sources: Numbers
    targets: Numbers


def lessons(source: Texts, target: Texts, split: Split, recipe: Recipe, random_seed: int) -> Lessons:
    training = np.random.default_rng(random_seed).permutation(split.training)[: recipe.most_seeds]
    places: dict[str, int] = {}

    def place(texts: Texts, entities: Numbers) -> Numbers:
        chosen = (texts[entity] for entity in entities)
        return np.array([places.setdefault(text, len(places)) if text else -1 for text in chosen], np.int32)

    def pairs(seeds: Numbers) -> Numbers:
        rows = np.column_stack([place(source, seeds[:, 0]), place(target, seeds[:, 1])])
        return np.asarray(rows[(rows >= 0).all(axis=1)])

    def pool(texts: Texts, column: int) -> Numbers:
        entities = training[:, column] if recipe.most_seeds else np.arange(len(texts), dtype=np.int32)
        return np.setdiff1d(place(texts, entities), [-1]).astype(np.int32)

    parts = pairs(training), pairs(split.held_back if recipe.stop_early else split.held_back[:0])
    pools = pool(source, 0), pool(target, 1)
    return Lessons(list(places), *parts, *pools)


class Tuning:
    """One fine-tuning of a model, in place."""

    def __init__(self, model: SentenceTransformer, material: Lessons, recipe: Recipe, progress: Progress) -> None:
        self.lessons, self.recipe, self.progress = material, recipe, progress
        self.embed = embedder(model, material.texts, recipe.layers, progress)
        self.optimizer = torch.optim.AdamW(self.embed.weights.values(), recipe.learning_rate, fused=True)
        self.partners = np.unique(pair_keys(material.training[:, 0], material.training[:, 1]))
        self._targets: torch.Tensor | None = None

    def run(self, random_seed: int, checkpoint: Path) -> History:
        validate = self._validate if len(self.lessons.held_back) else None
        trainee = Trainee(self.embed.weights, self.optimizer, self._epoch, validate)
        return run_training(trainee, self.recipe.epochs, 1, random_seed, checkpoint)

    def _epoch(self, epoch: int, random: np.random.Generator) -> None:
        rows = random.permutation(np.hstack([self.lessons.training, self._negatives(random)]))
        step = f"Training, epoch {epoch + 1} of {'at most ' * self.recipe.stop_early}{self.recipe.epochs}"
        self._targets = None
        for start in range(0, len(rows), self.recipe.batch_size):
            self.progress(step, start, len(rows))
            self.optimizer.zero_grad()
            self._loss(rows[start : start + self.recipe.batch_size]).backward()
            self.optimizer.step()

    def _loss(self, rows: Numbers) -> torch.Tensor:
        """A row is a source, its partner and its negatives."""
        texts, where = np.unique(rows, return_inverse=True)
        vectors = self.embed(texts)[torch.as_tensor(where.reshape(rows.shape))]
        if self.recipe.negatives == Negatives.RANDOM:
            return three_way_loss(vectors, self.recipe.temperature)
        cosines = vectors[:, 0] @ vectors[:, 1:].transpose(0, 1).flatten(end_dim=1).T
        also_right = np.isin(pair_keys(rows[:, :1], rows[:, 1:].T.ravel()), self.partners)
        np.fill_diagonal(also_right, False)
        return batch_loss(cosines, torch.as_tensor(also_right, device=cosines.device), self.recipe.temperature)

    def _negatives(self, random: np.random.Generator) -> Numbers:
        count = len(self.lessons.training)
        if self.recipe.negatives == Negatives.RANDOM:
            return np.column_stack(
                [random.choice(pool, count) for pool in (self.lessons.sources, self.lessons.targets)]
            )
        if self.recipe.negatives == Negatives.BATCH:
            return np.empty((count, 0), np.int32)
        sources = self.embed.vectors(self.lessons.training[:, 0], self.progress, "Finding hard negatives")
        depth = min(HARD_POOL, len(self.lessons.targets))
        nearest = torch.cat(
            [(chunk @ self._target_vectors().T).topk(depth).indices for chunk in sources.split(MINING_CHUNK)]
        )
        return self.lessons.targets[nearest.cpu().numpy()[np.arange(count), random.integers(depth, size=count)], None]

    def _validate(self) -> float:
        """The held-back seeds' mean reciprocal rank among their own targets and the pool."""
        held, step = self.lessons.held_back, "Checking on held-back seeds"
        sources, partners = (self.embed.vectors(side, self.progress, step) for side in held.T)
        cosines = sources @ torch.cat([partners, self._target_vectors()]).T
        rivals = np.concatenate([held[:, 1], self.lessons.targets]) != held[:, 1:]
        ahead = (cosines >= cosines.diagonal()[:, None]).cpu().numpy() & rivals
        return float(np.mean(1 / (1 + ahead.sum(axis=1))))

    def _target_vectors(self) -> torch.Tensor:
        if self._targets is None:
            self._targets = self.embed.vectors(self.lessons.targets, self.progress, "Encoding the seeds' rivals")
        return self._targets


def three_way_loss(vectors: torch.Tensor, temperature: float) -> torch.Tensor:
    """Cross-entropy of a softmax over three cosines: the pair's, and each member's with a stranger."""
    source, target, wrong_source, wrong_target = vectors.unbind(dim=1)
    cosines = torch.stack([source * target, source * wrong_target, wrong_source * target], dim=1).sum(dim=2)
    return -torch.log_softmax(cosines / temperature, dim=1)[:, 0].mean()


def batch_loss(cosines: torch.Tensor, ignored: torch.Tensor, temperature: float) -> torch.Tensor:
    """Contrast in both directions. Source i's partner is column i, and any further columns are negatives."""
    logits = (cosines / temperature).masked_fill(ignored, -torch.inf)
    answers = torch.arange(len(logits), device=logits.device)
    return cross_entropy(logits, answers) + cross_entropy(logits[:, : len(logits)].T, answers)

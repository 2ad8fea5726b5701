"""A two-layer graph convolution that both graphs share, trained to bring each seed's two ends together."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch.nn.functional import normalize

from reasoning.graph import Floats, Numbers
from reasoning.progress import Progress
from reasoning.retrieval.gcn_align.inputs import View
from reasoning.retrieval.learning.seeds import Split
from reasoning.retrieval.learning.training import Trainee, run_training

MARGIN = 3.0
NEGATIVES = 5  # for each end of a seed
ROUND = 25  # epochs between checkpoints
PATIENCE = 3  # rounds
CHECKED_TARGETS = 3000
FINISHING_SHARE = 0.25  # of the epochs so far, run again once the held-back seeds have joined


@dataclass(frozen=True)
class Schedule:
    epochs: int
    optimizer: str  # its name in torch.optim
    learning_rate: float
    stop_early: bool


class _Product(torch.autograd.Function):  # type: ignore[misc]
    """A fixed sparse matrix times a dense one. torch's own would transpose the matrix anew at every step."""

    @staticmethod
    def forward(context: Any, matrix: torch.Tensor, transposed: torch.Tensor, dense: torch.Tensor) -> torch.Tensor:
        context.transposed = transposed
        return matrix @ dense

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[None, None, torch.Tensor]:
        return None, None, context.transposed @ gradient


class Network:
    def __init__(
        self, view: View, edges: sparse.csr_array, offset: int, schedule: Schedule, random_seed: int, progress: Progress
    ) -> None:
        self.view, self.offset, self.schedule = view, offset, schedule
        self.random_seed, self.progress = random_seed, progress
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")  # MPS has no such sparse product
        self.first, self.second = self._multiplier(edges @ view.inputs), self._multiplier(edges)
        start = np.random.default_rng(random_seed).standard_normal((view.inputs.shape[1], view.width), np.float32)
        self.weights = normalize(torch.as_tensor(start, device=self.device), dim=1).requires_grad_()

    def __call__(self) -> torch.Tensor:
        """Every entity's vector. The second layer has no weights of its own."""
        return self.second(torch.relu(self.first(normalize(self.weights, dim=1))))

    def vectors(self) -> Floats:
        with torch.no_grad():
            return np.asarray(self().cpu().numpy())

    def learn(self, split: Split, folder: Path) -> int:
        """Trains without the held-back seeds, and says for how many epochs."""
        validate = partial(self._validate, split.held_back) if self.schedule.stop_early else None
        return self._train(split.training, self.schedule.epochs, validate, folder / f"{self.view.name}.safetensors")

    def finish(self, split: Split, epochs: int, folder: Path) -> None:
        """A graph convolution learns only around its seeds, so the held-back ones are too dear to leave out."""
        seeds = np.vstack([split.training, split.held_back])
        self._train(seeds, round(epochs * FINISHING_SHARE), None, folder / f"{self.view.name}-finished.safetensors")

    def _train(self, seeds: Numbers, epochs: int, validate: Callable[[], float] | None, checkpoint: Path) -> int:
        optimizer = getattr(torch.optim, self.schedule.optimizer)(
            [self.weights], self.schedule.learning_rate, fused=True
        )

        def run_round(number: int, random: np.random.Generator) -> None:
            for epoch in range(number * ROUND, min((number + 1) * ROUND, epochs)):
                rows = self._rows(seeds, random)
                self.progress(f"Training on {self.view.name}, epoch", epoch, epochs)
                optimizer.zero_grad()
                margin_loss(self().index_select(0, rows.ravel()).unflatten(0, rows.shape)).backward()
                optimizer.step()

        trainee = Trainee({"weights": self.weights}, optimizer, run_round, validate)
        history = run_training(trainee, -(-epochs // ROUND), PATIENCE, self.random_seed, checkpoint)
        return min(history.kept_round * ROUND, epochs)

    def _rows(self, seeds: Numbers, random: np.random.Generator) -> torch.Tensor:
        """For each of a seed's two ends: its partner, and then random entities of the partner's graph."""
        shape = (len(seeds), NEGATIVES)
        sources = np.hstack([seeds[:, :1], random.integers(self.offset, size=shape)])
        targets = np.hstack(
            [seeds[:, 1:] + self.offset, random.integers(self.offset, self.view.inputs.shape[0], shape)]
        )
        return torch.as_tensor(np.stack([sources, targets]), device=self.device)

    def _validate(self, held_back: Numbers) -> float:
        """The held-back seeds' mean reciprocal rank among a sample of the targets."""
        vectors = torch.as_tensor(self.vectors())
        targets = vectors[self.offset :]
        sources, partners = vectors[held_back[:, 0]], targets[held_back[:, 1]]
        sample = np.random.default_rng(self.random_seed).permutation(len(targets))[:CHECKED_TARGETS]
        ahead = torch.cdist(sources, targets[sample], p=1) <= (sources - partners).abs().sum(dim=1, keepdim=True)
        return float(np.mean(1 / (1 + (ahead.numpy() & (sample != held_back[:, 1:])).sum(axis=1))))

    def _multiplier(self, matrix: sparse.csr_array) -> Callable[[torch.Tensor], torch.Tensor]:
        with warnings.catch_warnings(action="ignore"):  # that sparse tensors are in beta
            both = [
                torch.sparse_csr_tensor(part.indptr, part.indices, part.data, part.shape, device=self.device)
                for part in (matrix.tocsr().sorted_indices(), matrix.T.tocsr().sorted_indices())
            ]
        return partial(_Product.apply, *both)


def margin_loss(vectors: torch.Tensor) -> torch.Tensor:
    """Takes vectors by (graph, seed, own end and then negatives). A pair should be nearer than strangers, in L1."""
    sources, targets = vectors.unbind()
    from_source, from_target = torch.cdist(sources[:, :1], targets, p=1), torch.cdist(targets[:, :1], sources, p=1)
    distances = torch.cat([from_source, from_target])[:, 0]
    return torch.relu(distances[:, :1] + MARGIN - distances[:, 1:]).mean()

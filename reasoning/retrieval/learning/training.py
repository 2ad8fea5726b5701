"""The training loop: early stopping, and a checkpoint after each round from which it resumes exactly."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from reasoning.retrieval.selector import Workspace

KEPT_TRAININGS = 3  # each may hold a whole encoder
SMALLEST_GAIN = 0.003

Weights = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Trainee:
    """A model, as the loop sees it."""

    weights: Weights
    optimizer: torch.optim.Optimizer
    run_round: Callable[[int, np.random.Generator], None]
    validate: Callable[[], float] | None = None  # on held-back seeds, higher being better; None to run every round


@dataclass
class History:
    rounds: int = 0
    scores: list[float] = field(default_factory=list)  # the first is from before training
    best: Weights = field(default_factory=dict)

    @property
    def kept_round(self) -> int:
        """The last of the best rounds."""
        return self.rounds - int(np.argmax(self.scores[::-1])) if self.scores else self.rounds

    def stalled(self, patience: int) -> bool:
        earlier, recent = self.scores[:-patience], self.scores[-patience:]
        return bool(earlier) and max(recent) < max(earlier) + SMALLEST_GAIN


def run_training(trainee: Trainee, rounds: int, patience: int, random_seed: int, checkpoint: Path) -> History:
    """Leaves the trainee with its last weights or, if it validates, with its best."""
    history = _restore(trainee, checkpoint) if checkpoint.exists() else _judge(trainee, History())
    while history.rounds < rounds and not history.stalled(patience):
        random = np.random.default_rng([random_seed, history.rounds])
        with seeded(int(random.integers(2**31))):
            trainee.run_round(history.rounds, random)
        history.rounds += 1
        _save(trainee, _judge(trainee, history), checkpoint)
    _assign(trainee.weights, history.best)
    return history


@contextmanager
def seeded(random_seed: int) -> Iterator[None]:
    with torch.random.fork_rng():
        torch.manual_seed(random_seed)
        yield


@contextmanager
def training_folder(workspace: Workspace, *inputs: object) -> Iterator[Path]:
    """A folder that the same inputs find again, if there is a cache."""
    if workspace.cache is None:
        with TemporaryDirectory(prefix="kgalign-") as temporary:
            yield Path(temporary)
        return
    folder = workspace.cache / "training" / fingerprint(inputs)
    folder.mkdir(parents=True, exist_ok=True)
    folder.touch()
    for old in sorted(folder.parent.iterdir(), key=lambda path: path.stat().st_mtime)[:-KEPT_TRAININGS]:
        shutil.rmtree(old, ignore_errors=True)
    yield folder


def fingerprint(inputs: tuple[object, ...]) -> str:
    digest = hashlib.sha256()
    for part in inputs:
        digest.update(hashlib.sha256(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode()).digest())
    return digest.hexdigest()[:32]


def _judge(trainee: Trainee, history: History) -> History:
    if trainee.validate:
        history.scores.append(trainee.validate())
        if history.scores[-1] == max(history.scores):
            history.best = {name: weight.detach().clone() for name, weight in trainee.weights.items()}
    return history


def _assign(weights: Weights, values: Weights) -> None:
    with torch.no_grad():
        for name, value in values.items():
            weights[name].copy_(value)


def _save(trainee: Trainee, history: History, checkpoint: Path) -> None:
    groups = {"weights": trainee.weights, "best": history.best}
    groups |= {f"optimizer{place}": state for place, state in trainee.optimizer.state_dict()["state"].items()}
    tensors = {f"{group}/{name}": value for group, members in groups.items() for name, value in members.items()}
    tensors["history/rounds"] = torch.tensor(history.rounds)
    tensors["history/scores"] = torch.tensor(history.scores, dtype=torch.float64)
    with TemporaryDirectory(dir=checkpoint.parent) as partial:
        save_file(tensors, Path(partial, checkpoint.name))
        Path(partial, checkpoint.name).replace(checkpoint)


def _restore(trainee: Trainee, checkpoint: Path) -> History:
    groups: dict[str, Weights] = {}
    for key, value in load_file(checkpoint).items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = value
    _assign(trainee.weights, groups.pop("weights"))
    counts, best = groups.pop("history"), groups.pop("best", {})
    state = {int(group.removeprefix("optimizer")): members for group, members in groups.items()}
    trainee.optimizer.load_state_dict(trainee.optimizer.state_dict() | {"state": state})
    return History(int(counts["rounds"]), counts["scores"].tolist(), best)

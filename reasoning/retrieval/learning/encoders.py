"""Tuned encoders on disk: ordinary sentence-transformers folders, with a card that says how they were made."""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sentence_transformers import SentenceTransformer
from transformers.utils import logging

from reasoning.errors import InputError, KgalignError
from reasoning.graph import Floats
from reasoning.hub import fetch_model
from reasoning.problem import Problem
from reasoning.retrieval.encoding import cached_vectors, model_identity, read_model
from reasoning.retrieval.learning.calibration import Calibration
from reasoning.retrieval.learning.ranking import Ranker, unit
from reasoning.retrieval.learning.seeds import Split, split_seeds
from reasoning.retrieval.learning.trained import Trained, some_seeds, usable_seeds
from reasoning.retrieval.learning.training import fingerprint, seeded, training_folder
from reasoning.retrieval.learning.tuning import Recipe, Texts, Tuning, lessons
from reasoning.retrieval.selector import Workspace
from reasoning.settings import Preset, RetrievalSettings

CARD = "kgalign_config.json"
CHECKPOINT = "checkpoint.safetensors"


@dataclass(frozen=True)
class Card:
    method: str
    base: str
    seeds: int
    epochs: int  # after which the kept weights were reached
    graphs: str  # a fingerprint of the texts of the graphs that it was trained on
    calibration: Calibration | None = None

    @property
    def story(self) -> str:
        if not self.epochs:
            return f"{self.base} is used as it is, without fine-tuning."
        return f"{self.base} was fine-tuned on {self.seeds:,} seeds for {self.epochs} epoch{'s' * (self.epochs > 1)}."

    def write(self, folder: Path) -> None:
        (folder / CARD).write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")


@dataclass(frozen=True)
class Encoder:
    model: str  # a folder, or a name on the hub
    workspace: Workspace

    def __call__(self, texts: Sequence[str | None]) -> Floats:
        """Unit vectors, and zeros where there is no text."""
        # The extra text gives an empty list its width.
        vectors = unit(cached_vectors(self.model, [text or "" for text in (*texts, "")], self.workspace))[:-1]
        vectors[np.array([not text for text in texts], bool)] = 0
        return vectors


def read_card(folder: Path) -> Card:
    try:
        fields = json.loads((folder / CARD).read_text(encoding="utf-8"))
        calibration = fields.pop("calibration")
        return Card(**fields, calibration=Calibration(**calibration) if calibration else None)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(
            str(folder / CARD), "this is not as `kgalign train` wrote it; train the encoder again"
        ) from error


@dataclass(frozen=True)
class TextMethod:
    """A method that compares texts by a fine-tuned encoder."""

    name: str
    base: str  # the pretrained model, unless the settings name another
    recipes: Mapping[Preset, Recipe]
    reshape: Callable[[SentenceTransformer], SentenceTransformer] | None = None

    def check(self, problem: Problem, settings: RetrievalSettings, workspace: Workspace) -> None:
        """Refuses at once a run that is bound to fail."""
        if not _saved_card(settings, workspace):
            split_seeds(usable_seeds(problem), self.name, settings.random_seed)

    def train(
        self,
        problem: Problem,
        texts: tuple[Texts, Texts],
        ranker: Callable[[Encoder], Ranker],
        settings: RetrievalSettings,
        workspace: Workspace,
    ) -> Trained:
        """An encoder that `kgalign train` saved is used as it is, and needs no seeds."""
        seeds = usable_seeds(problem)
        if card := _saved_card(settings, workspace):
            # On its own graphs the encoder has learned the seeds by heart, and they would flatter it.
            unseen = some_seeds(seeds[:0] if card.graphs == fingerprint(texts) else seeds, settings.random_seed)
            rank = ranker(Encoder(settings.encoder, workspace))
            return Trained(rank, unseen, calibration=card.calibration, notes=(f"A saved encoder: {card.story}",))
        split = split_seeds(seeds, self.name, settings.random_seed)
        with self._tuned(texts, split, settings, workspace) as folder:
            # Other machines' workers may not see this folder, so encoding stays in this process.
            rank = ranker(Encoder(str(folder), replace(workspace, encode=None)))
            return Trained(rank, split.held_back, notes=(read_card(folder).story,), encoder=folder)

    @contextmanager
    def _tuned(
        self, texts: tuple[Texts, Texts], split: Split, settings: RetrievalSettings, workspace: Workspace
    ) -> Iterator[Path]:
        """Trains, resumes or finds finished the encoder for these inputs. Without a cache it goes with the block."""
        base, seed = settings.encoder or self.base, settings.random_seed
        recipe = self.recipes[settings.preset].lasting(settings.epochs)
        material = lessons(*texts, split, recipe, seed)
        if not len(material.training):
            raise KgalignError(f"{self.name} learns from names, but no seed has one on both of its sides.")
        inputs = (self.name, model_identity(base), recipe, seed, fingerprint(texts), *vars(material).values())
        with training_folder(workspace, *inputs) as folder:
            if not (folder / "encoder").exists():
                model, checkpoint, epochs = self._load(base, recipe, seed, workspace), folder / CHECKPOINT, 0
                if recipe.epochs:
                    epochs = Tuning(model, material, recipe, workspace.progress).run(seed, checkpoint).kept_round
                with new_folder(folder / "encoder") as fresh:
                    model.save(str(fresh), create_model_card=False, safe_serialization=True)
                    Card(str(settings.method), base, len(material.training), epochs, fingerprint(texts)).write(fresh)
                checkpoint.unlink(missing_ok=True)
                del model  # encoding loads its own copy
            yield folder / "encoder"

    def _load(self, base: str, recipe: Recipe, seed: int, workspace: Workspace) -> SentenceTransformer:
        folder = fetch_model(base, workspace.progress)
        workspace.progress("Loading the encoder")
        logging.set_verbosity_error()  # or it lists the pretraining heads that an encoder does not use
        with seeded(seed):
            model = read_model(base, folder).float()
            model.max_seq_length = min(model.max_seq_length, recipe.tokens)
            return self.reshape(model) if self.reshape else model


def _saved_card(settings: RetrievalSettings, workspace: Workspace) -> Card | None:
    if (
        not settings.encoder
        or not (folder := fetch_model(settings.encoder, workspace.progress)).joinpath(CARD).exists()
    ):
        return None
    card = read_card(folder)
    return card if card.method == settings.method else None


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A folder that appears whole or not at all. If a twin run gets there first, its folder stays."""
    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as partial:
        (fresh := Path(partial, path.name)).mkdir()
        yield fresh
        if not (path / CARD).exists():
            fresh.rename(path)


def keep_encoder(folder: Path, calibration: Calibration | None, path: Path) -> Card:
    card = replace(read_card(folder), calibration=calibration)
    with new_folder(path) as fresh:
        shutil.copytree(folder, fresh, dirs_exist_ok=True)
        card.write(fresh)
    return card

"""GCN-Align: Wang, Lv, Lan and Zhang, "Cross-lingual Knowledge Graph Alignment via Graph Convolutional Networks",
EMNLP 2018. It reads structure and attribute names only, never an entity's name.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

from reasoning.candidates import Retrieval
from reasoning.errors import KgalignError
from reasoning.graph import Floats, Numbers
from reasoning.problem import Problem
from reasoning.progress import Progress
from reasoning.retrieval.gcn_align.inputs import View, adjacency, views
from reasoning.retrieval.gcn_align.network import Network, Schedule
from reasoning.retrieval.learning.ranking import Ranking, paired
from reasoning.retrieval.learning.search import search
from reasoning.retrieval.learning.seeds import split_seeds
from reasoning.retrieval.learning.trained import Trained, answer, usable_seeds
from reasoning.retrieval.learning.training import training_folder
from reasoning.retrieval.selector import Workspace
from reasoning.settings import Preset, RetrievalSettings

SCHEDULES = {
    Preset.PAPER: Schedule(epochs=2000, optimizer="SGD", learning_rate=20.0, stop_early=False),
    Preset.DEFAULT: Schedule(epochs=2000, optimizer="Adam", learning_rate=0.025, stop_early=True),
}


@dataclass(frozen=True, eq=False)
class Distances:
    """Ranks by the views' L1 distances, mixed."""

    vectors: dict[View, Floats]
    offset: int
    progress: Progress

    def __call__(self, sources: Numbers, targets: Numbers, count: int) -> Ranking:
        mixed = np.hstack([vectors * np.float32(view.share) for view, vectors in self.vectors.items()])
        report = partial(self.progress, "Searching")
        query, key, distance = search("L1", mixed[sources], mixed[targets + self.offset], count, report)
        pairs = sources[query], targets[key] + np.int32(self.offset)
        agreement = np.column_stack([paired(_agreement, vectors, vectors, *pairs) for vectors in self.vectors.values()])
        features = np.column_stack([-distance, np.nan_to_num(agreement)])
        return Ranking(pairs[0], targets[key], features, agreement, tuple(view.name for view in self.vectors))


def _agreement(left: Floats, right: Floats) -> Floats:
    """One less the L1 distance over its largest possible value; NaN between two vectors of zeros."""
    with np.errstate(invalid="ignore"):
        return np.asarray(1 - np.abs(left - right).sum(axis=1) / (left + right).sum(axis=1)).clip(0, 1)


def retrieve(problem: Problem, settings: RetrievalSettings, workspace: Workspace) -> Retrieval:
    return answer(train(problem, settings, workspace), problem, settings.candidate_count)


def train(problem: Problem, settings: RetrievalSettings, workspace: Workspace) -> Trained:
    """Calibration sees the networks before they learn the held-back seeds, and the candidates come from after."""
    split = split_seeds(usable_seeds(problem), "GCN-Align", settings.random_seed)
    if not len(problem.source.relations) or not len(problem.target.relations):
        raise KgalignError(
            "GCN-Align compares relation triples, and one of these graphs has none. Choose another method."
        )
    schedule = SCHEDULES[settings.preset]
    if settings.epochs is not None:
        schedule = replace(schedule, epochs=settings.epochs, stop_early=False)
    edges = sparse.block_diag([adjacency(problem.source), adjacency(problem.target)], format="csr")
    seen, offset = views(problem), len(problem.source)
    arrays = [part for matrix in (edges, *(view.inputs for view in seen)) for part in sparse.find(matrix)]
    before, after, notes = {}, {}, []
    with training_folder(workspace, schedule, settings.random_seed, offset, *vars(split).values(), *arrays) as folder:
        for view in seen:
            network = Network(view, edges, offset, schedule, settings.random_seed, workspace.progress)
            epochs = network.learn(split, folder)
            before[view] = network.vectors()
            network.finish(split, epochs, folder)
            after[view] = network.vectors()
            notes.append(f"The {view.name} network was trained for {epochs} epochs before it saw the held-back seeds.")
    rank, rehearse = (Distances(vectors, offset, workspace.progress) for vectors in (after, before))
    return Trained(rank, split.held_back, rehearse, notes=tuple(notes))

"""DERA-R, the retrieval stage of Wang and Chen, "DERA: Dense Entity Retrieval for Entity Alignment in Knowledge
Graphs", 2024.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reasoning.candidates import Retrieval
from reasoning.errors import KgalignError
from reasoning.graph import Floats, Numbers
from reasoning.problem import Problem
from reasoning.progress import Progress
from reasoning.retrieval.dera_r.descriptions import describe_entities
from reasoning.retrieval.learning.encoders import Encoder, TextMethod
from reasoning.retrieval.learning.ranking import Ranking, closeness
from reasoning.retrieval.learning.search import search
from reasoning.retrieval.learning.trained import Trained, answer
from reasoning.retrieval.learning.tuning import Negatives, Recipe
from reasoning.retrieval.selector import Workspace
from reasoning.settings import Descriptions, Preset, RetrievalSettings

PAPER = Recipe(epochs=7, learning_rate=1e-5, temperature=0.02, negatives=Negatives.HARD, tokens=256, batch_size=16)
QUICK = Recipe(
    epochs=3,
    learning_rate=2e-4,
    temperature=0.02,
    negatives=Negatives.HARD,
    tokens=40,
    batch_size=32,
    layers=3,
    stop_early=True,
    most_seeds=10_000,
)
METHOD = TextMethod(
    "DERA-R",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    {Preset.DEFAULT: QUICK, Preset.PAPER: PAPER},
)


@dataclass(frozen=True, eq=False)
class NearestTexts:
    source: Floats
    target: Floats
    progress: Progress

    def __call__(self, sources: Numbers, targets: Numbers, count: int) -> Ranking:
        sources, targets = sources[self.source[sources].any(axis=1)], targets[self.target[targets].any(axis=1)]
        report = partial(self.progress, "Searching")
        query, key, cosine = search("inner product", self.source[sources], self.target[targets], count, report)
        features = np.column_stack([closeness(cosine), cosine])
        return Ranking(sources[query], targets[key], features, cosine[:, None].clip(0, 1), ("description",))


def retrieve(problem: Problem, settings: RetrievalSettings, workspace: Workspace) -> Retrieval:
    return answer(train(problem, settings, workspace), problem, settings.candidate_count)


def train(problem: Problem, settings: RetrievalSettings, workspace: Workspace) -> Trained:
    METHOD.check(problem, settings, workspace)  # before an LLM is paid to describe anything
    by_llm = settings.descriptions == Descriptions.LLM
    if by_llm and workspace.describe is None:
        raise KgalignError("Descriptions by an LLM need a language model. Choose one, or use the template.")
    workspace.progress("Describing entities")
    llm = workspace.describe if by_llm else None
    source = describe_entities(problem.source, problem.linkable_sources, llm)
    target = describe_entities(problem.target, problem.linkable_targets, llm)

    def nearest(encoder: Encoder) -> NearestTexts:
        return NearestTexts(encoder(source), encoder(target), workspace.progress)

    return METHOD.train(problem, (source, target), nearest, settings, workspace)

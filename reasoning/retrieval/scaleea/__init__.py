"""ScaleEA: Chen and Wang, "A Scalable Method for Large-scale Entity Alignment via Multi-Channel Retrieval and Fusion",
Ontology Matching workshop, 2024.
"""

from dataclasses import replace

from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Pooling

from reasoning.candidates import Retrieval
from reasoning.problem import Problem
from reasoning.retrieval.learning.encoders import Encoder, TextMethod
from reasoning.retrieval.learning.trained import Trained, answer
from reasoning.retrieval.learning.tuning import Negatives, Recipe
from reasoning.retrieval.scaleea.channels import describe, plain_names
from reasoning.retrieval.scaleea.fusion import Fusion
from reasoning.retrieval.selector import Workspace
from reasoning.settings import Channel, Preset, RetrievalSettings

WIDTH = 300
LARGE_GRAPH = 500_000  # entities

PAPER = Recipe(epochs=15, learning_rate=2e-5, temperature=1.0, negatives=Negatives.RANDOM, tokens=64)
# A sharp contrast with the whole batch learns in one epoch what the paper's three-way loss needs many for.
QUICK = Recipe(
    epochs=15,
    learning_rate=4e-5,
    temperature=0.01,
    negatives=Negatives.BATCH,
    tokens=32,
    layers=4,
    stop_early=True,
    most_seeds=10_000,
)


def _with_projection(model: SentenceTransformer) -> SentenceTransformer:
    """The [CLS] vector through a new dense layer, in place of the model's own pooling."""
    width = model[0].auto_model.config.hidden_size
    return SentenceTransformer(modules=[model[0], Pooling(width, "cls"), Dense(width, WIDTH)], device=str(model.device))


METHOD = TextMethod(
    "ScaleEA",
    "google-bert/bert-base-multilingual-cased",
    {Preset.DEFAULT: QUICK, Preset.PAPER: PAPER},
    _with_projection,
)


def retrieve(problem: Problem, settings: RetrievalSettings, workspace: Workspace) -> Retrieval:
    return answer(train(problem, settings, workspace), problem, settings.candidate_count)


def train(problem: Problem, settings: RetrievalSettings, workspace: Workspace) -> Trained:
    graphs = problem.source, problem.target
    spared = not settings.channels and max(map(len, graphs)) > LARGE_GRAPH
    channels = [Channel(name) for name in settings.channels or Channel if not (spared and name == Channel.ATTRIBUTE)]

    def fusion(encoder: Encoder) -> Fusion:
        source, target = (describe(graph, channels, encoder) for graph in graphs)
        return Fusion(source, target, settings.max_distance, workspace.progress)

    trained = METHOD.train(problem, (plain_names(graphs[0]), plain_names(graphs[1])), fusion, settings, workspace)
    note = "The attribute channel is off, as the paper has it for graphs this large."
    return replace(trained, notes=(*trained.notes, note)) if spared else trained

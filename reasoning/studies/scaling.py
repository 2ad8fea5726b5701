"""ScaleEA's studies: what each channel adds, and how time grows with the graphs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reasoning.evaluation.metrics import evaluate_candidates
from reasoning.evaluation.tables import Row
from reasoning.graph import Graph, Mask, Numbers
from reasoning.problem import Known
from reasoning.retrieval.learning.trained import scored, scores_of
from reasoning.retrieval.methods import trainer
from reasoning.retrieval.scaleea.fusion import Fusion
from reasoning.retrieval.selector import Workspace
from reasoning.settings import SAVES_ENCODER, Channel, Method, RetrievalSettings
from reasoning.studies.trial import Benchmark, rank_test_set, run_trial

SHARES = (1 / 8, 1 / 4, 1 / 2, 1)


def channels(benchmark: Benchmark, settings: RetrievalSettings, workspace: Workspace) -> Iterator[Row]:
    """One encoder; all channels, then each left out, then each alone. By the papers' protocol."""
    trained = trainer(Method.SCALEEA)(benchmark.problem, replace(settings, channels=tuple(Channel)), workspace)
    assert isinstance(trained.rank, Fusion)
    variants = {"all channels": tuple(Channel)}
    variants |= {f"without {left}": tuple(kept for kept in Channel if kept != left) for left in Channel}
    variants |= {f"{channel} alone": (channel,) for channel in Channel}
    for name, kept in variants.items():
        ranking = rank_test_set(replace(trained, rank=trained.rank.only(*kept)), benchmark, settings.candidate_count)
        candidates = scored(ranking, scores_of(ranking, None), benchmark.problem)
        figures = evaluate_candidates(benchmark.key, candidates).papers_protocol.headline()
        yield {"setting": name, **{figure: figures[figure] for figure in ("hits@1", "hits@5", "hits@10", "mrr")}}


def growth(
    benchmark: Benchmark, settings: RetrievalSettings, workspace: Workspace, largest: int | None
) -> Iterator[Row]:
    """Times ever larger samples of the graphs, without a cache. An encoder is trained once and then reused."""
    if settings.method in SAVES_ENCODER:
        folder = trainer(settings.method)(benchmark.problem, settings, workspace).encoder
        settings = replace(settings, encoder=str(folder or settings.encoder))
    top = min((largest or len(benchmark.problem.source)) / len(benchmark.problem.source), 1)
    cold = replace(workspace, cache=None)
    # An untimed run first, so that loading a model is not charged to the smallest sample.
    run_trial(sample_of(benchmark, top * SHARES[0], settings.random_seed), settings, cold)
    for share in SHARES:
        part = sample_of(benchmark, top * share, settings.random_seed)
        graphs, trial = (part.problem.source, part.problem.target), run_trial(part, settings, cold)
        yield {
            "entities": sum(map(len, graphs)),
            "triples": sum(len(graph.relations) + len(graph.attributes) for graph in graphs),
            "hits@1": trial.evaluation.papers_protocol.hits_at(1),
            "seconds": trial.seconds,
            "cpu seconds": trial.cpu_seconds,
        }


def sample_of(benchmark: Benchmark, share: float, random_seed: int) -> Benchmark:
    """A share of each graph's entities and the triples among them. Partners stay or go together."""
    problem, random = benchmark.problem, np.random.default_rng(random_seed)
    source_lot, target_lot = random.random(len(problem.source)), random.random(len(problem.target))
    for pairs in (benchmark.reference, problem.known.confirmed):
        target_lot[pairs[:, 1]] = source_lot[pairs[:, 0]]
    sources, targets = source_lot < share, target_lot < share
    known = Known(_among(problem.known.confirmed, {0: sources, 1: targets}))
    part = replace(problem, source=_part(problem.source, sources), target=_part(problem.target, targets), known=known)
    return Benchmark(part, _among(benchmark.reference, {0: sources, 1: targets}), benchmark.complete)


def _part(graph: Graph, kept: Mask) -> Graph:
    numbers = np.flatnonzero(kept).tolist()
    return replace(
        graph,
        ids=[graph.ids[number] for number in numbers],
        names=[graph.names[number] for number in numbers],
        blank=graph.blank[kept],
        relations=_among(graph.relations, {0: kept, 2: kept}),
        attributes=_among(graph.attributes, {0: kept}),
        types=_among(graph.types, {0: kept}),
    )


def _among(rows: Numbers, kept: dict[int, Mask]) -> Numbers:
    """The rows whose entities, in the given columns, are kept, under their new numbers."""
    rows = rows[np.logical_and.reduce([mask[rows[:, column]] for column, mask in kept.items()])]
    for column, mask in kept.items():
        rows[:, column] = (np.cumsum(mask) - 1)[rows[:, column]]
    return rows

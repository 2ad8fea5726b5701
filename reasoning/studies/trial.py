"""One run of a selector, measured both ways."""

import time
from dataclasses import dataclass, replace

import numpy as np

from reasoning import pipeline
from reasoning.candidates import Retrieval
from reasoning.evaluation.metrics import AnswerKey, Evaluation, evaluate_candidates
from reasoning.graph import Numbers
from reasoning.problem import Known, Problem
from reasoning.proposals import Proposals
from reasoning.retrieval.learning.ranking import Ranking
from reasoning.retrieval.learning.trained import Trained, calibrated_answer, open_lists, open_sources, scored, scores_of
from reasoning.retrieval.methods import trainer
from reasoning.retrieval.selector import Workspace
from reasoning.settings import NEEDS_SEEDS, RetrievalSettings


@dataclass(frozen=True, eq=False)
class Benchmark:
    """A problem and its answers. Selectors are handed the problem alone."""

    problem: Problem
    reference: Numbers
    complete: bool = False

    @property
    def key(self) -> AnswerKey:
        reference, seeds = (map(tuple, pairs.tolist()) for pairs in (self.reference, self.problem.known.confirmed))
        return AnswerKey(reference, seeds, self.complete)

    def seeded(self, share: float, random_seed: int) -> Benchmark:
        """The same, with the links of this share of the reference's sources given away as the only seeds."""
        sources = np.random.default_rng(random_seed).permutation(np.unique(self.reference[:, 0]))
        given = np.isin(self.reference[:, 0], sources[: round(share * len(sources))])
        return Benchmark(
            replace(self.problem, known=Known(self.reference[given])), self.reference[~given], self.complete
        )


@dataclass(frozen=True, eq=False)
class Trial:
    retrieval: Retrieval
    evaluation: Evaluation
    seconds: float  # until the answer over the whole graph was ready
    cpu_seconds: float


def run_trial(
    benchmark: Benchmark, settings: RetrievalSettings, workspace: Workspace, proposals: Proposals | None = None
) -> Trial:
    """A published method is trained once and ranks twice. Other selectors' lists are narrowed afterwards."""
    key, problem, count = benchmark.key, benchmark.problem, settings.candidate_count
    start, cpu_start = time.perf_counter(), time.process_time()
    if settings.method not in NEEDS_SEEDS:
        retrieval = pipeline.retrieve(problem, settings, workspace, proposals)
        seconds = time.perf_counter() - start, time.process_time() - cpu_start
        return Trial(retrieval, evaluate_candidates(key, retrieval.candidates), *seconds)
    trained = trainer(settings.method)(problem, settings, workspace)
    retrieval, calibration = calibrated_answer(trained, problem, count)
    seconds = time.perf_counter() - start, time.process_time() - cpu_start
    ranking = rank_test_set(trained, benchmark, count)
    narrowed = evaluate_candidates(key, scored(ranking, scores_of(ranking, calibration), problem))
    whole = evaluate_candidates(key, retrieval.candidates)
    return Trial(retrieval, Evaluation(whole.whole_graph, narrowed.papers_protocol), *seconds)


def rank_test_set(trained: Trained, benchmark: Benchmark, count: int) -> Ranking:
    """Training is over by now. The method learns which entities are in the test set, and never how they pair up."""
    key = benchmark.key
    test_sources, test_targets = (np.sort(np.array(list(side), np.int32)) for side in (key.sources, key.targets))

    def within(sources: Numbers, targets: Numbers, count: int) -> Ranking:
        return trained.rank(sources, np.intersect1d(targets, test_targets), count)

    return open_lists(within, benchmark.problem, np.intersect1d(test_sources, open_sources(benchmark.problem)), count)

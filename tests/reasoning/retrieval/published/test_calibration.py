from dataclasses import replace

import numpy as np
import pytest

from reasoning.evaluation.metrics import AnswerKey, evaluate_candidates
from reasoning.formats.builder import GraphBuilder
from reasoning.problem import Known, Problem
from reasoning.retrieval.learning.ranking import Ranking
from reasoning.retrieval.learning.seeds import split_seeds
from reasoning.retrieval.learning.trained import Trained, answer, portable_calibration
from reasoning.settings import Cardinality

SIZE, SEEDS = 1500, 300


def world(matched, cardinality=Cardinality.ONE_TO_ONE):
    """Scores are noise, and higher for partners. The seeds and this share of the other sources have one."""
    builder = GraphBuilder()
    for number in range(SIZE):
        builder.entity(str(number))
    graph, random = builder.build(), np.random.default_rng(0)
    pairs = np.column_stack([np.arange(SIZE), random.permutation(SIZE)]).astype(np.int32)
    pairs = pairs[: SEEDS + round(matched * (SIZE - SEEDS))]
    scores = random.standard_normal((SIZE, SIZE), np.float32)
    scores[tuple(pairs.T)] += 4.5

    def rank(sources, targets, count):
        best = targets[np.argsort(-scores[np.ix_(sources, targets)], axis=1)[:, :count]].ravel()
        score = scores[sources.repeat(count), best][:, None]
        return Ranking(sources.repeat(count), best, score, score, ("score",))

    key = AnswerKey(map(tuple, pairs[SEEDS:].tolist()), complete=True)
    return Trained(rank, pairs[:SEEDS]), Problem(graph, graph, Known(pairs[:SEEDS]), cardinality), key


@pytest.mark.parametrize("cardinality", Cardinality)
@pytest.mark.parametrize("matched", [0.2, 0.9])
def test_probabilities_hold_however_many_sources_have_a_partner(matched, cardinality):
    trained, problem, key = world(matched, cardinality)
    retrieval = answer(trained, problem, 10)
    # Where a source may have many partners, the seeds' sources stay open, with none left to find.
    still_open = SIZE if cardinality == Cardinality.MANY_TO_MANY else SIZE - SEEDS
    assert retrieval.matched_share == pytest.approx(len(key.links) / still_open, abs=0.08)
    assert evaluate_candidates(key, retrieval.candidates).whole_graph.calibration_error < 0.06


def test_the_methods_own_order_stays_the_rank():
    trained, problem, _ = world(0.9)
    found = answer(trained, problem, 10).candidates
    assert (np.diff(found.evidence.reshape(-1, 10)) <= 0).all()
    assert (found.linked & (found.rank > 1)).any()


def test_a_saved_calibration_adapts_to_graphs_where_few_have_a_partner():
    calibration = portable_calibration(*world(0.9)[:2], 10)
    trained, problem, key = world(0.1)
    retrieval = answer(replace(trained, held_back=trained.held_back[:0], calibration=calibration), problem, 10)
    assert retrieval.matched_share == pytest.approx(0.1, abs=0.08)
    assert evaluate_candidates(key, retrieval.candidates).whole_graph.calibration_error < 0.06


def test_no_source_is_both_learned_from_and_held_back():
    seeds = np.array([(source, source * 2 + extra) for source in range(30) for extra in (0, 1)], np.int32)
    split = split_seeds(seeds, "It", 0)
    assert (len(split.training), len(split.held_back)) == (40, 20)
    assert not set(split.training[:, 0]) & set(split.held_back[:, 0])
    assert np.array_equal(split.held_back, split_seeds(seeds[::-1], "It", 0).held_back)

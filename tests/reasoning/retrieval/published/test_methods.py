"""What holds for each of the three published selectors."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from reasoning.errors import Cancelled, KgalignError
from reasoning.evaluation.metrics import evaluate_candidates
from reasoning.matching import marginals
from reasoning.problem import Known
from reasoning.retrieval import dera_r, scaleea
from reasoning.retrieval.methods import selector
from reasoning.retrieval.selector import Workspace
from reasoning.settings import NEEDS_SEEDS, Method, Preset, RetrievalSettings
from tests.twins import twins

each_method = pytest.mark.parametrize("method", sorted(NEEDS_SEEDS))


def retrieve(method, problem, encoder, workspace=None, **settings):
    settings = {"epochs": 50 if method == Method.GCN_ALIGN else 2} | settings
    return selector(method)(problem, RetrievalSettings(method, encoder=encoder, **settings), workspace or Workspace())


def hits(benchmark, retrieval, k=1):
    return evaluate_candidates(benchmark.key, retrieval.candidates).whole_graph.hits_at(k)


@each_method
def test_it_finds_partners_and_obeys_what_is_known(method, encoder):
    benchmark = twins()
    seeds, rejected, unmatched = benchmark.problem.known.confirmed, benchmark.reference[:3], benchmark.reference[3:5, 0]
    problem = replace(benchmark.problem, known=Known(seeds, rejected, unmatched))
    retrieval = retrieve(method, problem, encoder, epochs=None, max_distance=2)
    found = retrieval.candidates
    assert hits(benchmark, retrieval) > 0.8
    assert set(found.source) == set(benchmark.reference[:, 0]) - set(unmatched)
    assert set(np.bincount(found.source)) == {0, 10}
    assert not set(found.target) & set(seeds[:, 1])
    assert not set(zip(found.source, found.target, strict=True)) & set(map(tuple, rejected))
    assert set(retrieval.practice.source) < set(seeds[:, 0])
    for lists in (found, retrieval.practice):
        assert np.array_equal(
            lists.probability, marginals(lists.score, lists.source, lists.target, problem.cardinality)
        )
        assert lists.evidence.shape == (len(lists), len(lists.channels))
        assert 0 <= np.nanmin(lists.evidence) <= np.nanmax(lists.evidence) <= 1


@each_method
def test_without_seeds_it_says_so_before_loading_a_model(method):
    with pytest.raises(KgalignError, match=r"learns from seeds .* has none"):
        retrieve(method, twins(seeds=0).problem, "")


@each_method
@pytest.mark.parametrize("preset", Preset)
def test_a_stopped_training_resumes_to_the_same_result(method, preset, encoder, tmp_path):
    problem, steps = twins(size=40, seeds=24).problem, []

    def late(step, done):
        return step.startswith("Training, epoch 2") or (step.startswith("Training on structure") and done >= 25)

    def stop(step, done=0, total=0):
        if late(step, done):
            raise Cancelled

    def record(step, done=0, total=0):
        if step.startswith("Training"):
            steps.append((step, done))

    with pytest.raises(Cancelled):
        retrieve(method, problem, encoder, Workspace(stop, tmp_path), preset=preset)
    assert {path.suffix for path in tmp_path.rglob("*") if path.is_file()} == {".safetensors"}
    resumed = retrieve(method, problem, encoder, Workspace(record, tmp_path), preset=preset)
    assert late(*steps[0])
    assert np.array_equal(resumed.candidates.score, retrieve(method, problem, encoder, preset=preset).candidates.score)


@pytest.mark.parametrize(("method", "module"), [(Method.SCALEEA, scaleea), (Method.DERA_R, dera_r)])
def test_the_papers_recipe_learns_a_translation(method, module, encoder, monkeypatch):
    # A model with random weights needs larger steps than a pretrained one.
    monkeypatch.setitem(module.METHOD.recipes, Preset.PAPER, replace(module.PAPER, learning_rate=4e-3, tokens=5))
    benchmark = twins(size=300, seeds=240, translated=True)
    learn = partial(retrieve, method, benchmark.problem, encoder, preset=Preset.PAPER, max_distance=2)
    assert hits(benchmark, learn(epochs=0), 10) < 0.35
    assert hits(benchmark, learn(epochs=8), 10) > 0.5

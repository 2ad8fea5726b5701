from dataclasses import replace

import numpy as np
import pytest
import torch

from reasoning.errors import KgalignError
from reasoning.formats.builder import GraphBuilder
from reasoning.retrieval import gcn_align
from reasoning.retrieval.gcn_align.inputs import edge_weights
from reasoning.retrieval.gcn_align.network import margin_loss
from reasoning.retrieval.selector import Workspace
from reasoning.settings import RetrievalSettings
from tests.twins import twins


def test_an_edge_weighs_its_relations_functionality_but_at_least_three_tenths():
    builder = GraphBuilder()
    for person in "abcd":
        builder.relation(person, "born in", "town")
    weights = edge_weights(builder.build()).toarray()
    assert weights[4].tolist() == [1, 1, 1, 1, 0]
    assert weights[:, 4].tolist() == [0.3, 0.3, 0.3, 0.3, 0]


def test_the_margin_loss_worked_by_hand():
    # The pair is 1 apart. The wrong target is 2 from the source, and the wrong source 9 from the target.
    vectors = torch.tensor([[[[0.0], [10.0]]], [[[1.0], [2.0]]]])
    assert float(margin_loss(vectors)) == ((1 + 3 - 2) + 0) / 2


def test_names_play_no_part():
    settings = RetrievalSettings(epochs=10)
    same, translated = (gcn_align.retrieve(twins(translated=t).problem, settings, Workspace()) for t in (False, True))
    assert same.candidates.channels == ("structure", "attributes")
    assert np.array_equal(same.candidates.target, translated.candidates.target)


def test_a_graph_without_relations_is_refused():
    problem = twins().problem
    table = replace(problem.target, relations=problem.target.relations[:0])
    with pytest.raises(KgalignError, match="has none"):
        gcn_align.retrieve(replace(problem, target=table), RetrievalSettings(), Workspace())

import math

import numpy as np
import pytest
import torch

from reasoning.formats.builder import GraphBuilder
from reasoning.progress import silent
from reasoning.retrieval.encoding import read_model
from reasoning.retrieval.learning.embedders import Embedder, TopEmbedder
from reasoning.retrieval.learning.tuning import batch_loss, three_way_loss
from reasoning.retrieval.scaleea.channels import describe, importance, triple_weights
from reasoning.retrieval.scaleea.fusion import Fusion
from reasoning.settings import Channel

# Predicate 0 has three triples and one object; predicate 1 has two triples and two objects.
TRIPLES = np.array([[0, 0, 9], [0, 1, 7], [1, 0, 9], [1, 1, 8], [2, 0, 9]], np.int32)


def test_importance_counts_objects_and_is_shared_out_within_an_entity():
    assert importance(TRIPLES, 2) == pytest.approx([1 / 3, 1])
    light = math.exp(1 / 3) / (math.exp(1 / 3) + math.e)
    assert triple_weights(TRIPLES, importance(TRIPLES, 2)) == pytest.approx([light, 1 - light, light, 1 - light, 1])


def test_a_triple_is_its_predicate_beside_its_object_and_opaque_predicates_say_nothing():
    builder = GraphBuilder()
    builder.entity("a", "Ann")
    builder.entity("b", "Bob")
    builder.relation("a", "P161", "b")
    builder.attribute("a", "age", "7")
    vectors = {None: [0, 0], "Ann": [1, 0], "Bob": [0, 1], "age": [0, 1], "7": [1, 0], "label": [1, 1]}
    found = describe(builder.build(), list(Channel), lambda texts: np.array([vectors[t] for t in texts], np.float32))
    assert found[Channel.RELATION].tolist() == [[0, 0, 0, 1], [0, 0, 1, 0]]
    assert found[Channel.ATTRIBUTE] == pytest.approx(np.array([[0, 0.5**0.5, 0.5**0.5, 0], [0, 0, 0, 0]]))


def at(*degrees):
    return np.array([[math.cos(math.radians(d)), math.sin(math.radians(d))] for d in degrees], np.float32)


@pytest.mark.parametrize(
    ("max_distance", "count", "listed"), [(0.15, 10, [1, 0, 2, 3]), (0.15, 3, [1, 0, 2]), (0.02, 10, [1, 2, 0, 3])]
)
def test_names_come_first_however_near_a_later_channel_finds_a_target(max_distance, count, listed):
    target = {"name": at(30, 10, 33, 90, 90), "relation": at(5, 90, 0, 90, 90), "attribute": at(90, 90, 1, 0, 90)}
    fusion = Fusion({channel: at(0) for channel in Channel}, target, max_distance)
    assert fusion(np.array([0], np.int32), np.arange(5, dtype=np.int32), count).target.tolist() == listed


def test_nameless_entities_do_not_match_each_other():
    fusion = Fusion({Channel.NAME: np.zeros((1, 2), np.float32)}, {Channel.NAME: np.zeros((1, 2), np.float32)}, 2)
    assert not len(fusion(np.array([0], np.int32), np.array([0], np.int32), 10).source)


def test_the_losses_worked_by_hand():
    three_way = three_way_loss(torch.as_tensor(at(0, 0, 90, 180))[None], 1.0)
    assert float(three_way) == pytest.approx(-math.log(math.e / (math.e + 1 / math.e + 1)))
    cosines, ignored = torch.tensor([[1.0, 0.0, 1.0]]), torch.tensor([[False, False, True]])
    assert float(batch_loss(cosines, ignored, 0.5)) == pytest.approx(math.log(1 + math.exp(-2)))


def test_packing_texts_into_rows_changes_no_vector(encoder):
    texts = [" ".join(["kaa", "zub", "kac"][n % 3 :] * (n % 7 + 1)) for n in range(30)]
    model, places = read_model(encoder, encoder), np.arange(30)[::-1]
    padded = Embedder(model, texts).vectors(places, silent, "")
    packed = TopEmbedder(model, texts, 1, silent).vectors(places, silent, "")
    assert (padded * packed).sum(dim=1).min() > 0.999
    assert (padded @ packed.T).min() < 0.95

"""However many entities have a partner, and whichever graph comes first."""

from dataclasses import replace

import pytest

from benchmarks.accuracy import Trial
from benchmarks.sets import data_sets, read_pairs
from reasoning.formats.graphs import read_graph
from reasoning.settings import Cardinality
from tests.needs import shared
from tests.reasoning.retrieval.default.graphs import NO_ENCODER, links


def trial_of(name):
    data = data_sets(shared("benchmarks"))[name]
    graphs = read_graph(data.source).graph, read_graph(data.target).graph
    return Trial(*graphs, read_pairs(data.folder / "reference.tsv.gz"), [], True)


@pytest.fixture(scope="module")
def products():
    return trial_of("abt_buy")


def test_noisy_partners_are_found_where_most_entities_have_none(products):
    figures = products.overlapping().figures(False, NO_ENCODER)
    assert figures.precision > 0.9 and figures.recall > 0.65


def test_look_alikes_are_not_linked_where_nothing_has_a_partner(products, monkeypatch):
    monkeypatch.setattr("benchmarks.accuracy.SHARED", 0)
    trial = products.overlapping()
    assert not trial.reference and len(links(trial.source, trial.target)) <= 2


def test_allowing_duplicates_loses_no_links(products):
    strict = products.figures(False, NO_ENCODER)
    loose = replace(products, cardinality=Cardinality.MANY_TO_ONE).figures(False, NO_ENCODER)
    assert loose.recall > strict.recall - 0.005 and loose.precision > strict.precision - 0.01


def test_the_larger_graph_may_be_the_source():
    assert trial_of("amazon_google").swapped().figures(False, NO_ENCODER).f1 > 0.6

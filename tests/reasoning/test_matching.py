from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reasoning.matching import marginals
from reasoning.settings import Cardinality

scored_pairs = st.dictionaries(st.tuples(st.integers(0, 5), st.integers(0, 5)), st.floats(-40, 60), max_size=25)


def probabilities(scores, cardinality=Cardinality.ONE_TO_ONE):
    source, target = np.array(list(scores), np.int32).reshape(-1, 2).T
    return marginals(np.array(list(scores.values()), np.float32), source, target, cardinality)


def by_enumeration(scores):
    pairs, weights = list(scores), {}
    for chosen in product((False, True), repeat=len(pairs)):
        links = [pair for pair, taken in zip(pairs, chosen, strict=True) if taken]
        if len({s for s, _ in links}) == len({t for _, t in links}) == len(links):
            weights[chosen] = np.exp(sum(scores[link] for link in links))
    return np.array(list(weights.values())) @ np.array(list(weights)) / sum(weights.values())


def test_rivals_without_a_loop_get_their_exact_probabilities():
    scores = {(0, 0): 3.0, (1, 0): 2.0, (1, 1): 0.5, (2, 1): 1.0, (2, 2): -1.0}
    assert probabilities(scores) == pytest.approx(by_enumeration(scores), abs=1e-4)


@pytest.mark.parametrize("lead", [0.0, 0.2, 1.0, 3.0])
def test_two_links_that_could_trade_partners_are_no_surer_than_their_lead(lead):
    scores = {(0, 0): 12 + lead, (0, 1): 12.0, (1, 0): 12.0, (1, 1): 12.0}
    assert probabilities(scores) == pytest.approx(by_enumeration(scores), abs=0.02)


def test_cardinality_decides_who_competes():
    scores = {(0, 0): 10.0, (1, 0): 10.0, (2, 1): 10.0, (2, 2): 10.0}
    assert probabilities(scores) == pytest.approx([0.5] * 4, abs=0.01)
    assert probabilities(scores, Cardinality.MANY_TO_ONE) == pytest.approx([1, 1, 0.5, 0.5], abs=0.01)
    assert probabilities(scores, Cardinality.MANY_TO_MANY) == pytest.approx([1] * 4, abs=0.01)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(scored_pairs)
def test_no_entity_gets_more_than_one_partner(scores):
    found = probabilities(scores)
    assert ((found >= 0) & (found <= 1)).all()
    for side in np.array(list(scores), np.int32).reshape(-1, 2).T:
        assert (np.bincount(side, found) <= 1 + 1e-3).all()

import numpy as np
import pytest

from reasoning.review.outlook import assess, strongest_rival
from reasoning.review.rivals import compete
from reasoning.settings import Cardinality


def test_a_contested_case_is_worth_more_than_an_equally_doubtful_one():
    source, target, probability = np.array([0, 1, 2]), np.array([5, 5, 6]), np.array([0.48, 0.47, 0.48])
    rival = strongest_rival(target, probability)
    outlook = assess(source, target, probability, rival, np.zeros(3))
    assert rival.tolist() == [0.47, 0.48, 0]
    assert outlook.expected_errors.tolist() == [0.48, 0.47, 0.48]
    assert outlook.contested.tolist() == [True, True, False]
    assert min(outlook.priority[:2]) > outlook.priority[2]


def test_a_wrong_link_that_hides_the_right_one_counts_twice():
    outlook = assess(np.array([0, 0]), np.array([1, 2]), np.array([0.3, 0.6]), np.zeros(2), np.zeros(2))
    assert (outlook.target[0], outlook.expected_errors[0], outlook.unmatched[0]) == pytest.approx((2, 0.4 + 0.3, 0.1))


def test_a_corner_with_the_bids_from_outside_agrees_with_the_whole():
    random = np.random.default_rng(0)
    source = np.repeat(np.arange(30), 3)
    target = np.concatenate([random.choice(30, 3, replace=False) for _ in range(30)])
    score = random.normal(0, 2, 90)
    whole, inside = compete(score, source, target, np.zeros(90), Cardinality.ONE_TO_ONE), source < 8
    outside = np.bincount(target[~inside], whole.bid[~inside], 30)[target[inside]]
    corner = compete(score[inside], source[inside], target[inside], outside, Cardinality.ONE_TO_ONE)
    assert corner.probability == pytest.approx(whole.probability[inside], abs=1e-4)

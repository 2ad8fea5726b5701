import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom, hypergeom

from reasoning.review.audit import draw_sample, error_bound, most_wrong_unseen, percent_above


def test_no_error_in_300_proves_at_most_one_percent():
    assert error_bound(0, 300) == pytest.approx(1 - 0.05 ** (1 / 300))
    assert percent_above(error_bound(0, 300)) == "1%"
    assert most_wrong_unseen(0, 300, 10_000) == 99
    assert (error_bound(7, 7), most_wrong_unseen(2, 50, 50)) == (1, 0)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 500), st.data())
def test_at_the_bound_so_few_errors_have_a_chance_of_one_in_twenty(size, data):
    errors = data.draw(st.integers(0, size - 1))
    assert binom.cdf(errors, size, error_bound(errors, size)) == pytest.approx(0.05)


@settings(derandomize=True, deadline=None)
@given(st.integers(2, 400), st.data())
def test_the_bound_covers_any_band_when_sampling_without_replacement(population, data):
    wrong, size = data.draw(st.integers(0, population)), data.draw(st.integers(1, population))
    misleading = [errors for errors in range(size + 1) if error_bound(errors, size) < wrong / population]
    assert hypergeom.pmf(misleading, population, wrong, size).sum() <= 0.05


def test_a_sample_repeats_no_link_and_cannot_outgrow_its_band():
    assert sorted(draw_sample(20, 300, random_seed=1)) == list(range(20))

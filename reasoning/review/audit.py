"""Accept by audit: what a random sample proves about the links that nobody looked at."""

import math

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95


def draw_sample(population: int, size: int, random_seed: int) -> NDArray[np.int64]:
    """Distinct positions in the band, in the order in which they are to be judged."""
    return np.random.default_rng(random_seed).choice(population, min(size, population), replace=False)


def error_bound(errors: int, size: int, confidence: float = CONFIDENCE) -> float:
    """The exact one-sided binomial bound (Clopper and Pearson, 1934) on the band's share of wrong links.

    The sample is drawn without replacement, for which the binomial bound errs on the safe side.
    """
    # SciPy takes longer to import than a page takes to serve, and few pages need it.
    from scipy.special import betaincinv

    return 1.0 if errors >= size else float(betaincinv(errors + 1, size - errors, confidence))


def most_wrong_unseen(errors: int, size: int, population: int) -> int:
    """At most this many links outside the sample are wrong, if the bound holds."""
    wrong_in_band = math.floor(error_bound(errors, size) * population)
    return min(max(wrong_in_band - errors, 0), population - size)


def percent_above(bound: float) -> str:
    """A bound in words for people, rounded up so that it never claims more than was shown."""
    return f"{math.ceil(bound * 1000) / 10:g}%"

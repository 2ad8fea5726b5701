"""Dividing the seeds between training and checking."""

from dataclasses import dataclass

import numpy as np

from reasoning.errors import KgalignError
from reasoning.graph import Numbers

HELD_SHARE = 0.1
FEW_HELD = 50  # fewer than this say little, so up to a third of the seeds are held back to reach it
MOST_HELD = 2000


@dataclass(frozen=True, eq=False)
class Split:
    """Rows of (source, target). No source is on both sides."""

    training: Numbers
    held_back: Numbers


def split_seeds(seeds: Numbers, method: str, random_seed: int) -> Split:
    seeds = np.unique(seeds, axis=0)
    sources = np.unique(seeds[:, 0])
    if len(sources) < 3:
        raise KgalignError(
            f"{method} learns from seeds (links known beforehand) and has {len(sources) or 'none'} that it can use. "
            "Give it at least three, and hundreds for a good result, or choose the default method, which needs none."
        )
    count = min(max(round(len(sources) * HELD_SHARE), FEW_HELD), len(sources) // 3, MOST_HELD)
    held = np.isin(seeds[:, 0], np.random.default_rng(random_seed).choice(sources, count, replace=False))
    return Split(seeds[~held], seeds[held])

"""Colour refinement (Weisfeiler and Leman): hashes that tell a graph's nodes apart by their surroundings.

Stored ids of blank nodes are made of these hashes, so the arithmetic must not change.
"""

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Nodes = NDArray[np.integer]


def mixed(hashes: Hashes) -> Hashes:
    """SplitMix64's finaliser."""
    hashes = (hashes ^ hashes >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    hashes = (hashes ^ hashes >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return hashes ^ hashes >> np.uint64(31)


def refined(colours: Hashes, subjects: Nodes, labels: Hashes, objects: Nodes) -> Hashes:
    """Each node's colour, with those of its edges and neighbours mixed in."""
    after = mixed(colours)
    np.add.at(after, subjects, mixed(colours[objects] + labels))
    np.add.at(after, objects, mixed(colours[subjects] + mixed(labels)))
    return after

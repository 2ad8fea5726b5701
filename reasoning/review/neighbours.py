"""What a decision tells the neighbours of its two entities.

A run has already counted each link as evidence for its neighbours, as far as it believed in it. A decision passes on
only the difference, so confirming a sure link changes nothing, and undoing a decision takes back exactly what it gave.
"""

import math

HUB = 200  # an entity with more triples than this says nothing about any one of its neighbours
WEIGHT = 3.0  # log-odds for a pair whose only neighbours turn out to be the same thing
SURPRISE = 0.1  # a smaller change of belief is not passed on


def correction(belief: float, assumed: float) -> float:
    """How far the belief in a link has moved from what the run assumed."""
    return belief - assumed if abs(belief - assumed) >= SURPRISE else 0.0


def support(source_degree: int, target_degree: int) -> float:
    """The log-odds that a link between entities with so many neighbours lends to each pair of those neighbours."""
    return WEIGHT / math.log2(1 + max(source_degree, target_degree, 1))

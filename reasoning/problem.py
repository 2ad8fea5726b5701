"""What is to be aligned, and what is already known about the answer."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reasoning.graph import Graph, Mask, Numbers
from reasoning.settings import Cardinality


def no_pairs() -> Numbers:
    return np.empty((0, 2), np.int32)


@dataclass(frozen=True, eq=False)
class Known:
    """Seeds and curators' decisions, by entity number. Reference links never come here."""

    confirmed: Numbers = field(default_factory=no_pairs)  # rows of (source, target)
    rejected: Numbers = field(default_factory=no_pairs)
    unmatched: Numbers = field(default_factory=lambda: np.empty(0, np.int32))  # sources with no counterpart


@dataclass(frozen=True, eq=False)
class Problem:
    source: Graph
    target: Graph
    known: Known = field(default_factory=Known)
    cardinality: Cardinality = Cardinality.ONE_TO_ONE
    types: tuple[str, ...] = ()  # class ids; only their entities are linked, and the others remain evidence

    @cached_property
    def linkable_sources(self) -> Mask:
        return self._linkable(self.source)

    @cached_property
    def linkable_targets(self) -> Mask:
        return self._linkable(self.target)

    def _linkable(self, graph: Graph) -> Mask:
        """A graph that uses none of the chosen classes has its own vocabulary, and is not narrowed."""
        chosen = [number for number, term in enumerate(graph.classes) if term.id in self.types]
        if not chosen:
            return ~graph.blank
        typed = np.zeros(len(graph), bool)
        typed[graph.types[np.isin(graph.types[:, 1], chosen), 0]] = True
        return typed & ~graph.blank

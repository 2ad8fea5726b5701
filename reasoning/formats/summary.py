"""What a preview shows of a file that was read. Its size does not grow with the graph's."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reasoning.formats.options import ReadOptions
from reasoning.formats.reading import Reading
from reasoning.graph import Graph, Numbers, Term

LISTED = 40
SAMPLES = 12


class Use(NamedTuple):
    id: str
    name: str
    uses: int


@dataclass(frozen=True)
class Summary:
    used: ReadOptions
    columns: tuple[str, ...]
    sheets: tuple[str, ...]
    named: int
    blank: int
    samples: list[int]  # entity numbers
    types: list[Use]  # these lists hold the most used, first
    attributes: list[Use]
    relations: list[Use]
    naming: list[Use]
    languages: list[tuple[str, int]]


def summarise(reading: Reading) -> Summary:
    graph = reading.graph
    attributes = graph.attributes[:, 1]
    return Summary(
        used=reading.used,
        columns=reading.columns,
        sheets=reading.sheets,
        named=sum(map(bool, graph.names)),
        blank=int(graph.blank.sum()),
        samples=_samples(graph),
        types=_uses(graph.classes, graph.types[:, 1]),
        attributes=_uses(graph.predicates, attributes),
        relations=_uses(graph.predicates, graph.relations[:, 1]),
        naming=_uses(graph.predicates, attributes[graph.naming[attributes]]),
        languages=_languages(graph),
    )


def _samples(graph: Graph) -> list[int]:
    """Spread evenly over the entities that can be linked."""
    linkable = np.flatnonzero(~graph.blank)
    places = np.linspace(0, len(linkable), min(SAMPLES, len(linkable)), endpoint=False).astype(int)
    return [int(number) for number in linkable[places]]


def _uses(terms: list[Term], numbers: Numbers) -> list[Use]:
    counts = np.bincount(numbers)
    most_used = np.argsort(-counts, kind="stable")[:LISTED]
    return [Use(*terms[number], int(counts[number])) for number in most_used if counts[number]]


def _languages(graph: Graph) -> list[tuple[str, int]]:
    counts: Counter[str] = Counter()
    for value, uses in zip(graph.values, np.bincount(graph.attributes[:, 2]).tolist(), strict=False):
        if value.language:
            counts[value.language] += uses
    return counts.most_common(LISTED)

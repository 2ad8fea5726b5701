"""What a preview shows of a file that was read. Its size does not grow with the graph's."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoning.formats.options import ReadOptions
from reasoning.formats.reading import Reading
from reasoning.graph import Graph, Numbers, Term

LISTED = 40
SAMPLES = 8
FACTS = 3
FACT_CHARACTERS = 120


class Use(NamedTuple):
    id: str
    name: str
    uses: int


@dataclass(frozen=True)
class Sample:
    number: int
    id: str
    name: str | None
    facts: list[tuple[str, str]]  # a few of its predicates, each with a value or a neighbour


@dataclass(frozen=True)
class Summary:
    used: ReadOptions
    columns: tuple[str, ...]
    sheets: tuple[str, ...]
    named: int
    blank: int
    samples: list[Sample]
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


def _samples(graph: Graph) -> list[Sample]:
    """Spread evenly over the named entities, with a few of those that have no name, if there are any."""
    named = np.array([name is not None for name in graph.names], bool)
    with_name, without = np.flatnonzero(named & ~graph.blank), np.flatnonzero(~named & ~graph.blank)
    chosen = _spread(with_name, SAMPLES - min(2, len(without)))
    chosen += _spread(without, SAMPLES - len(chosen))
    return [Sample(number, graph.ids[number], graph.names[number], _facts(graph, number)) for number in chosen]


def _spread(numbers: NDArray[np.intp], count: int) -> list[int]:
    count = min(count, len(numbers))
    return [int(numbers[place * len(numbers) // count]) for place in range(count)]


def _facts(graph: Graph, entity: int) -> list[tuple[str, str]]:
    texts = [(predicate, graph.values[value].text) for _, predicate, value in graph.attributes_of(entity).tolist()]
    facts = [(predicate, text) for predicate, text in texts if text != graph.names[entity]]
    for _, predicate, other in graph.relations_from(entity)[:FACTS].tolist():
        facts.append((predicate, graph.names[other] or ("(blank node)" if graph.blank[other] else graph.ids[other])))
    return [(graph.predicates[predicate].name, text[:FACT_CHARACTERS]) for predicate, text in facts[:FACTS]]


def _uses(terms: list[Term], numbers: Numbers) -> list[Use]:
    counts = np.bincount(numbers)
    most_used = np.argsort(-counts, kind="stable")[:LISTED]
    return [Use(terms[number].id, terms[number].name, int(counts[number])) for number in most_used if counts[number]]


def _languages(graph: Graph) -> list[tuple[str, int]]:
    counts: Counter[str] = Counter()
    for value, uses in zip(graph.values, np.bincount(graph.attributes[:, 2]).tolist(), strict=False):
        if value.language:
            counts[value.language] += uses
    return counts.most_common(LISTED)

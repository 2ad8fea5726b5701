"""A knowledge graph held in arrays, whatever file it came from."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoning.text import is_absolute_iri

Numbers = NDArray[np.int32]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]


class Value(NamedTuple):
    """A literal as it was written. Nothing is retyped: `0033` stays `0033`."""

    text: str
    language: str = ""
    datatype: str = ""


class Term(NamedTuple):
    """A predicate or a class: its IRI or column header, and what to call it."""

    id: str
    name: str


@dataclass(frozen=True, eq=False)
class Graph:
    """Entities are known by their number, which is their position in `ids`.

    Entities, predicates, values and classes are sorted and so are the rows of each array, without repeats.
    The order of rows in a file therefore leaves no trace, and one subject's triples lie together.
    """

    ids: list[str]
    names: list[str | None]
    blank: Mask  # per entity: a blank node, which is evidence but is never linked
    predicates: list[Term]
    naming: Mask  # per predicate: its values are names or aliases
    values: list[Value]
    classes: list[Term]
    relations: Numbers  # rows of (subject, predicate, object entity)
    attributes: Numbers  # rows of (subject, predicate, value), names and aliases among them
    types: Numbers  # rows of (entity, class); classes are not entities and these are not relations
    absolute_ids: bool = False  # ids come from RDF, where one absolute IRI means one thing in every graph

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each entity's number, by its id."""
        return {id_: number for number, id_ in enumerate(self.ids)}

    def same_iris(self, other: Graph) -> Numbers:
        """Rows of (entity here, entity there) that have one absolute IRI. Other equal ids mean nothing."""
        shared = self.numbers.keys() & other.numbers.keys() if self.absolute_ids and other.absolute_ids else ()
        pairs = [(self.numbers[id_], other.numbers[id_]) for id_ in shared if is_absolute_iri(id_)]
        return np.array(sorted(pairs), np.int32).reshape(-1, 2)

    def attributes_of(self, entity: int) -> Numbers:
        return self.attributes[self._attribute_starts[entity] : self._attribute_starts[entity + 1]]

    def relations_from(self, entity: int) -> Numbers:
        return self.relations[self._outgoing_starts[entity] : self._outgoing_starts[entity + 1]]

    def relations_to(self, entity: int) -> Numbers:
        rows, starts = self._incoming
        return rows[starts[entity] : starts[entity + 1]]

    @cached_property
    def _attribute_starts(self) -> NDArray[np.intp]:
        return self._starts(self.attributes[:, 0])

    @cached_property
    def _outgoing_starts(self) -> NDArray[np.intp]:
        return self._starts(self.relations[:, 0])

    @cached_property
    def _incoming(self) -> tuple[Numbers, NDArray[np.intp]]:
        rows = self.relations[np.argsort(self.relations[:, 2], kind="stable")]
        return rows, self._starts(rows[:, 2])

    def _starts(self, entities: Numbers) -> NDArray[np.intp]:
        return np.searchsorted(entities, np.arange(len(self) + 1))

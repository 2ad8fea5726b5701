"""Gathering triples in any order, and sorting them into a graph."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any
from unicodedata import normalize

import numpy as np

from reasoning.formats.blanks import blank_ids
from reasoning.formats.naming import with_names
from reasoning.formats.vocabulary import RDFS_LABEL, SKOS_ALT_LABEL
from reasoning.graph import Graph, Numbers, Term, Value
from reasoning.text import term_name


def numbering() -> defaultdict[Any, int]:
    """Gives each new key the next number."""
    return defaultdict(count().__next__)


class GraphBuilder:
    """Entities come into being when they are first mentioned. In RDF, an id that starts with `_:` is a blank node.

    A reader in a hurry appends to the arrays itself, taking its numbers from the dictionaries.
    """

    def __init__(self, *, absolute_ids: bool = False) -> None:
        self.absolute_ids = absolute_ids
        self.entities: dict[str, int] = numbering()
        self.predicates: dict[str, int] = numbering()
        self.values: dict[tuple[str, str, str], int] = numbering()
        self.classes: dict[str, int] = numbering()
        self.relations, self.attributes, self.types = array("i"), array("i"), array("i")
        self.blanks: set[str] = set()

    def entity(self, id: str, name: str | None = None, *, aliases: Sequence[str] = (), blank: bool = False) -> int:
        if name is not None:
            self.attribute(id, RDFS_LABEL, name)
        for alias in aliases:
            self.attribute(id, SKOS_ALT_LABEL, alias)
        if blank:
            self.blanks.add(id)
        return self.entities[id]

    def attribute(self, subject: str, predicate: str, text: str, language: str = "", datatype: str = "") -> None:
        value = self.values[normalize("NFC", text), language, datatype]
        self.attributes.extend((self.entities[subject], self.predicates[predicate], value))

    def relation(self, subject: str, predicate: str, object: str) -> None:
        self.relations.extend((self.entities[subject], self.predicates[predicate], self.entities[object]))

    def type(self, subject: str, class_: str) -> None:
        self.types.extend((self.entities[subject], self.classes[class_]))

    def build(self, label_properties: Sequence[str] = (), language: str = "") -> Graph:
        """The sorted graph, named by its labels and, with `absolute_ids`, by the readable tails of its IRIs."""
        return with_names(self.unnamed(), label_properties, language)

    def unnamed(self) -> Graph:
        """The sorted graph, before anything has a name."""
        gathered = self._gathered()
        if gathered.blank.any():
            gathered = replace(gathered, ids=blank_ids(gathered))
        ids, entity = _sorted(gathered.ids)
        predicates, predicate = _sorted(list(self.predicates))
        values, value = _sorted_values(list(self.values))
        classes, class_ = _sorted(list(self.classes))
        return replace(
            gathered,
            ids=ids,
            blank=gathered.blank[np.argsort(entity)],
            predicates=_terms(predicates),
            values=values,
            classes=_terms(classes),
            relations=_renumbered(gathered.relations, entity, predicate, entity),
            attributes=_renumbered(gathered.attributes, entity, predicate, value),
            types=_renumbered(gathered.types, entity, class_),
        )

    def _gathered(self) -> Graph:
        """Everything in the order of its arrival."""
        ids = list(self.entities)
        blank = np.array([self.absolute_ids and id_.startswith("_:") for id_ in ids], bool)
        blank[[self.entities[id_] for id_ in self.blanks]] = True
        return Graph(
            ids=ids,
            names=[None] * len(ids),
            blank=blank,
            predicates=_terms(list(self.predicates)),
            naming=np.zeros(len(self.predicates), bool),
            values=list(map(Value._make, self.values)) if blank.any() else [],
            classes=_terms(list(self.classes)),
            relations=np.array(self.relations, np.int32).reshape(-1, 3),
            attributes=np.array(self.attributes, np.int32).reshape(-1, 3),
            types=np.array(self.types, np.int32).reshape(-1, 2),
            absolute_ids=self.absolute_ids,
        )


def _terms(ids: list[str]) -> list[Term]:
    return [Term(id_, term_name(id_) if "://" in id_ or id_.startswith(("urn:", "#")) else id_) for id_ in ids]


def _sorted(keys: list[str]) -> tuple[list[str], Numbers]:
    """The keys in order, and the place that each of them moved to."""
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return list(map(keys.__getitem__, order)), _places(order)


def _sorted_values(values: list[tuple[str, str, str]]) -> tuple[list[Value], Numbers]:
    """A stable sort for each part, since comparing strings is several times faster than comparing tuples."""
    order = list(range(len(values)))
    for part in reversed(list(zip(*values, strict=True))):
        if any(part):
            order.sort(key=part.__getitem__)
    return list(map(Value._make, map(values.__getitem__, order))), _places(order)


def _places(order: list[int]) -> Numbers:
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return places


def _renumbered(rows: Numbers, *places: Numbers) -> Numbers:
    """The rows under their new numbers, sorted and without repeats."""
    columns = [place[rows[:, column]] for column, place in enumerate(places)]
    leading = columns[0].astype(np.int64) << 32 | columns[1]
    ordered = np.stack(columns, axis=1)[np.lexsort((columns[-1], leading))]
    new = np.ones(len(ordered), bool)
    new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    return np.asarray(ordered[new], np.int32)

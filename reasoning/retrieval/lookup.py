"""Finding one thing in one graph by its name and a few of its values, in milliseconds and with no model."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from reasoning.graph import Floats, Graph, Mask
from reasoning.text import fold

SHORTLIST = 100
NAME_WEIGHT = 2  # against 1 for each property
LOWEST_SCORE = 0.5
UNSTATED = 0.5  # the agreement of a property that the entity lacks
OTHER_TYPE = 0.8  # what is left of the score of an entity that is not of the preferred type
CLOSE_TEXT, CLOSE_NUMBER = 0.85, 0.02
SURE_NAME, SURE_LEAD = 0.85, 0.05
SEPARATORS = re.compile(r"""[\s_\-.,;:!?'"/()\[\]·・、。«»“”]+""")
NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")  # 0033 is a code


class Constraint(NamedTuple):
    """A predicate's id or name, and values of which the entity should have one: texts, or entities' ids or names."""

    predicate: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class Query:
    name: str = ""
    types: tuple[str, ...] = ()
    strictness: str = "any"  # of the types: "any" or "all" are required, "should" is preferred
    constraints: tuple[Constraint, ...] = ()
    limit: int = 10


class Hit(NamedTuple):
    entity: int
    score: float  # agreement from 0 to 1, not a probability
    name_score: float
    sure: bool  # safe to accept unseen


class Lookup:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        pairs = sorted({(entity, key) for entity, name in self._all_names() if (key := _name_key(name))})
        self.owners = np.array([entity for entity, _ in pairs], np.int32)
        self.keys = [key for _, key in pairs]
        self.rows_by_word: dict[str, list[int]] = defaultdict(list)
        for row, key in enumerate(self.keys):
            for word in key.split():
                self.rows_by_word[word].append(row)
        self._holders: dict[int, dict[str, list[int]]] = {}

    def search(self, query: Query) -> list[Hit]:
        """The best entities first. Only the first can be sure, and only if no rival comes close."""
        typed = self._typed(query)
        allowed = ~self.graph.blank & (typed | (query.strictness == "should"))
        if (named := self.graph.numbers.get(query.name.strip())) is not None and allowed[named]:
            return self._with_id(named, query, typed, allowed)
        return self._ranked(query, typed, allowed)[: query.limit]

    def predicates_called(self, called: str) -> list[int]:
        return self._predicates.get(called) or self._predicates.get(fold(called), [])

    def _with_id(self, entity: int, query: Query, typed: Mask, allowed: Mask) -> list[Hit]:
        """A text that is one entity's id may be another's name, as 1984 is."""
        others = [hit for hit in self._ranked(query, typed, allowed) if hit.entity != entity]
        hit = self._hit(entity, 1.0, query, typed)
        sure = hit.sure and not any(other.name_score == 1 for other in others)
        hits = [hit._replace(sure=sure), *(other._replace(sure=False) for other in others)]
        return sorted(hits, key=lambda hit: -hit.score)[: query.limit]

    def _ranked(self, query: Query, typed: Mask, allowed: Mask) -> list[Hit]:
        key = _name_key(query.name)
        entities = self._shortlist(key, query, typed, allowed)
        hits = [self._hit(entity, self._name_score(key, entity), query, typed) for entity in entities]
        hits = sorted((hit for hit in hits if hit.score >= LOWEST_SCORE), key=lambda hit: (-hit.score, hit.entity))
        alone = len(hits) < 2 or hits[0].score - hits[1].score >= SURE_LEAD
        return [hit._replace(sure=hit.sure and alone and not place) for place, hit in enumerate(hits)]

    def _hit(self, entity: int, name_score: float, query: Query, typed: Mask) -> Hit:
        agreements = [self._agreement(entity, constraint) for constraint in query.constraints]
        weight = NAME_WEIGHT if query.name.strip() else 0
        score = (weight * name_score + sum(agreements)) / max(1, weight + len(agreements))
        backed = bool(agreements) and min(agreements) == 1 and (not weight or name_score >= SURE_NAME)
        sure = bool(typed[entity]) and (backed or (name_score == 1 and 0 not in agreements))
        return Hit(entity, score * (1 if typed[entity] else OTHER_TYPE), name_score, sure)

    def _shortlist(self, key: str, query: Query, typed: Mask, allowed: Mask) -> list[int]:
        """Entities by rough agreement, so that a type or a value finds the right one among many namesakes."""
        rough = NAME_WEIGHT * self._rough_name_scores(key)
        for constraint in query.constraints:
            rough[self._holding(constraint)] += 1
        rough *= np.where(typed, 1, OTHER_TYPE) * allowed
        size = SHORTLIST + query.limit
        best = np.argpartition(-rough, size)[:size] if len(rough) > size else np.arange(len(rough))
        return [int(entity) for entity in best if rough[entity] > 0]

    def _rough_name_scores(self, key: str) -> Floats:
        scores = np.zeros(len(self.graph), np.float32)
        if key and self.keys:
            spelling = process.cdist([key], self.keys, scorer=fuzz.ratio, score_cutoff=30)[0] * (0.7 / 100)
            words = set(key.split())
            for word in words:
                spelling[self.rows_by_word.get(word, [])] += 0.3 / len(words)
            np.maximum.at(scores, self.owners, spelling)
        return scores

    def _name_score(self, key: str, entity: int) -> float:
        """1 only for the same words. A name that holds the query's words, or is held in them, comes close."""
        first, last = np.searchsorted(self.owners, np.array([entity, entity + 1], np.int32))
        scores = ((fuzz.ratio(key, other) + fuzz.token_set_ratio(key, other)) / 200 for other in self.keys[first:last])
        return max(scores, default=0.0)

    def _agreement(self, entity: int, constraint: Constraint) -> float:
        held = [text for number in self.predicates_called(constraint.predicate) for text in self._held(entity, number)]
        return max((_closeness(wanted, text) for wanted in constraint.values for text in held), default=UNSTATED)

    def _held(self, entity: int, predicate: int) -> Iterator[str]:
        attributes, relations = self.graph.attributes_of(entity), self.graph.relations_from(entity)
        yield from (self.graph.values[value].text for value in attributes[attributes[:, 1] == predicate, 2])
        for neighbour in relations[relations[:, 1] == predicate, 2]:
            yield from filter(None, (self.graph.ids[neighbour], self.graph.names[neighbour]))

    def _holding(self, constraint: Constraint) -> list[int]:
        """The entities that have exactly one of the values."""
        indexes = map(self._holders_of, self.predicates_called(constraint.predicate))
        return [entity for index in indexes for text in constraint.values for entity in index.get(_value_key(text), ())]

    def _holders_of(self, predicate: int) -> dict[str, list[int]]:
        if predicate not in self._holders:
            graph, index = self.graph, defaultdict(list)
            for entity, _, value in graph.attributes[graph.attributes[:, 1] == predicate].tolist():
                index[_value_key(graph.values[value].text)].append(entity)
            for entity, _, neighbour in graph.relations[graph.relations[:, 1] == predicate].tolist():
                for text in filter(None, (graph.ids[neighbour], graph.names[neighbour])):
                    index[_value_key(text)].append(entity)
            self._holders[predicate] = index
        return self._holders[predicate]

    def _typed(self, query: Query) -> Mask:
        """Which entities have the query's types; all do if it names none."""
        wanted = set(query.types)
        classes = [number for number, term in enumerate(self.graph.classes) if term.id in wanted]
        members = self.graph.types[np.isin(self.graph.types[:, 1], classes), 0]
        needed = len(wanted) if query.strictness == "all" else min(1, len(wanted))
        return np.bincount(members, minlength=len(self.graph)) >= needed

    def _all_names(self) -> Iterator[tuple[int, str]]:
        graph = self.graph
        yield from ((entity, name) for entity, name in enumerate(graph.names) if name)
        aliases = graph.attributes[graph.naming[graph.attributes[:, 1]]]
        yield from ((entity, graph.values[value].text) for entity, _, value in aliases.tolist())

    @cached_property
    def _predicates(self) -> dict[str, list[int]]:
        """By id, and by folded name."""
        by_name = defaultdict(list)
        for number, term in enumerate(self.graph.predicates):
            by_name[fold(term.name)].append(number)
        return by_name | {term.id: [number] for number, term in enumerate(self.graph.predicates)}


def _name_key(name: str) -> str:
    """Case, accents, punctuation and word order aside. `+` and `#` stay, since C++ is not C."""
    folded = fold(name)
    return " ".join(sorted(filter(None, SEPARATORS.split(folded)))) or folded


def _value_key(text: str) -> str:
    text = text.strip()
    if NUMBER.fullmatch(text):
        return repr(float(text))
    return text if "://" in text else fold(text)


def _closeness(wanted: str, held: str) -> float:
    """Only measures and words can be close: a code, a date or an IRI that differs at all is another one."""
    keys = _value_key(wanted), _value_key(held)
    if keys[0] == keys[1]:
        return 1.0
    if NUMBER.fullmatch(wanted) and NUMBER.fullmatch(held):
        measured = "." in wanted + held and abs(float(wanted) - float(held)) <= CLOSE_NUMBER * abs(float(held))
        return CLOSE_TEXT if measured else 0.0
    if re.search("[0-9]|://", wanted + held):
        return 0.0
    return fuzz.token_sort_ratio(keys[0], keys[1], score_cutoff=100 * CLOSE_TEXT) / 100

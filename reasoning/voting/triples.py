"""LLM-Align's choice of the triples that tell entities apart.

fun(p)             = distinct subjects of p / distinct (subject, object) pairs of p, over both graphs
freq(p, C)         = candidates that have p / |C|
identifiability(p) = fun(p) * freq(p, C)
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from reasoning.candidates import PredicateMatch
from reasoning.graph import Graph, Numbers
from reasoning.problem import Problem
from reasoning.voting.ballots import VALUE_LENGTH, Ballot, ShownTriple
from reasoning.voting.settings import Stage, VotingSettings

VALUES_READ = 200  # of one predicate of one entity, so that a hub costs no more than any other entity
NAMELESS_DEPTH = 3  # how far to look behind a nameless neighbour for something to call it
NAMELESS_VALUES = 4


class Property(NamedTuple):
    """A predicate, read along its arrow or against it."""

    predicate: int
    incoming: bool = False


class Statement(NamedTuple):
    neighbour: int | None
    text: str


Profile = dict[Property, list[Statement]]
Selection = list[list[ShownTriple]]  # the source's triples and then each candidate's, the most telling first


class Side:
    """One graph, as it can be put into words."""

    def __init__(self, graph: Graph, other: Graph, links: Numbers) -> None:
        self.graph, self._other = graph, other
        self._partners: dict[int, int] = dict(links.tolist())

    def profile(self, entity: int, stage: Stage, incoming: bool) -> Profile:
        profile: Profile = {}
        for kind, objects in self._groups(entity, stage, incoming):
            if stage == Stage.ATTRIBUTE:
                texts = dict.fromkeys(self.graph.values[value].text for value in objects)
                found = [Statement(None, text[:VALUE_LENGTH]) for text in texts if text != self.graph.names[entity]]
            else:
                found = [Statement(other, self._call(other, entity)[:VALUE_LENGTH]) for other in objects]
            if told := [statement for statement in found if statement.text.strip()]:
                profile[kind] = told
        return profile

    def _groups(self, entity: int, stage: Stage, incoming: bool) -> Iterator[tuple[Property, list[int]]]:
        if stage == Stage.ATTRIBUTE:
            tables = [self.graph.attributes_of(entity)]
        else:
            tables = [self.graph.relations_from(entity), self.graph.relations_to(entity)[:, ::-1]][: 1 + incoming]
        for backwards, rows in enumerate(tables):
            objects = rows[np.argsort(rows[:, 1], kind="stable"), 2]
            predicates, counts = np.unique(rows[:, 1], return_counts=True)
            for predicate, group in zip(predicates.tolist(), np.split(objects, np.cumsum(counts)), strict=False):
                yield Property(predicate, bool(backwards)), group[:VALUES_READ].tolist()

    def _call(self, neighbour: int, origin: int) -> str:
        """Its name; else the name of its confirmed partner; else the values that it stands for."""
        partner = self._partners.get(neighbour) if neighbour != origin else None
        name = self.graph.names[neighbour] or (None if partner is None else self._other.names[partner])
        return name or ", ".join(dict.fromkeys(islice(self._behind(neighbour, origin), NAMELESS_VALUES)))

    def _behind(self, start: int, origin: int) -> Iterator[str]:
        seen, level = {origin, start}, [start]
        for _ in range(NAMELESS_DEPTH):
            following = []
            for entity in level[:NAMELESS_VALUES]:
                if name := self.graph.names[entity]:
                    yield name
                    continue
                yield from (self.graph.values[value].text for value in self.graph.attributes_of(entity)[:, 2])
                following += self.graph.relations_from(entity)[:VALUES_READ, 2].tolist()
            level = [entity for entity in dict.fromkeys(following) if entity not in seen]
            seen.update(level)


class TripleSelector:
    def __init__(self, problem: Problem, predicate_map: Sequence[PredicateMatch], settings: VotingSettings) -> None:
        self._problem, self._predicate_map, self._settings = problem, predicate_map, settings
        self._source = Side(problem.source, problem.target, problem.known.confirmed)
        self._target = Side(problem.target, problem.source, problem.known.confirmed[:, ::-1])
        self._functionality: dict[tuple[Stage, bool], dict[str, float]] = {}

    def select(self, ballot: Ballot, stage: Stage) -> Selection:
        if stage == Stage.KNOWLEDGE:
            return [[] for _ in range(1 + len(ballot.candidates))]
        source = self._source.profile(ballot.source, stage, self._settings.incoming)
        candidates = [self._target.profile(target, stage, self._settings.incoming) for target in ballot.candidates]
        selection = [self._top(True, ballot.source, source, stage, candidates, _texts(candidates))]
        shared = _texts([source])
        for target, profile in zip(ballot.candidates, candidates, strict=True):
            selection.append(self._top(False, target, profile, stage, candidates, shared))
        return selection

    def functionality(self, predicate_id: str, stage: Stage, incoming: bool = False) -> float:
        if (stage, incoming) not in self._functionality:
            graphs = self._problem.source, self._problem.target
            self._functionality[stage, incoming] = _functionalities(graphs, stage, incoming)
        return self._functionality[stage, incoming][predicate_id]

    def _top(
        self, of_source: bool, entity: int, profile: Profile, stage: Stage, candidates: list[Profile], shared: set[str]
    ) -> list[ShownTriple]:
        """Every chosen predicate's first triple comes before any second one, so a cut from the end costs least."""
        terms = (self._source if of_source else self._target).graph.predicates
        ranking = []
        for kind in profile:
            fun = self.functionality(terms[kind.predicate].id, stage, kind.incoming)
            equivalents = self._translations.get(kind, set()) if of_source else {kind}
            freq = sum(not equivalents.isdisjoint(candidate) for candidate in candidates) / len(candidates)
            ranking.append((fun * freq, fun, kind))
        ranking.sort(key=lambda ranked: (-ranked[0], -ranked[1], ranked[2]))
        count = self._settings.attributes if stage == Stage.ATTRIBUTE else self._settings.relations
        placed = []
        for identifiability, _, kind in ranking[:count]:
            statements = sorted(profile[kind], key=lambda statement: statement.text.casefold() not in shared)
            for place, statement in enumerate(statements[: self._settings.values]):
                placed.append((place, ShownTriple(of_source, entity, *kind, *statement, round(identifiability, 4))))
        return [triple for _, triple in sorted(placed, key=lambda pair: pair[0])]

    @cached_property
    def _translations(self) -> dict[Property, set[Property]]:
        """The target's properties that say what a source property says: the same id, or the selector's match."""
        numbers = {term.id: number for number, term in enumerate(self._problem.target.predicates)}
        same = [
            PredicateMatch(number, numbers[term.id], 1)
            for number, term in enumerate(self._problem.source.predicates)
            if term.id in numbers
        ]
        unknown = set(range(len(self._problem.source.predicates))) - {match.source for match in same}
        translations: dict[Property, set[Property]] = {}
        for match in same + [match for match in self._predicate_map if match.source in unknown]:
            for incoming in (False, True):
                translated = Property(match.target, incoming != match.inverse)
                translations.setdefault(Property(match.source, incoming), set()).add(translated)
        return translations


def _texts(profiles: list[Profile]) -> set[str]:
    return {statement.text.casefold() for profile in profiles for told in profile.values() for statement in told}


def _functionalities(graphs: Sequence[Graph], stage: Stage, incoming: bool) -> dict[str, float]:
    subjects: Counter[str] = Counter()
    pairs: Counter[str] = Counter()
    for graph in graphs:
        rows = graph.attributes if stage == Stage.ATTRIBUTE else graph.relations
        width, ids = len(graph.predicates), [term.id for term in graph.predicates]
        distinct = np.unique(rows[:, 2 if incoming else 0].astype(np.int64) * width + rows[:, 1])
        subjects.update(dict(zip(ids, np.bincount(distinct % max(width, 1), minlength=width).tolist(), strict=True)))
        pairs.update(dict(zip(ids, np.bincount(rows[:, 1], minlength=width).tolist(), strict=True)))
    return {predicate: subjects[predicate] / count for predicate, count in pairs.items() if count}

"""The channels that two graphs have material for, behind one face."""

from collections.abc import Iterable
from functools import partial
from typing import Protocol

import numpy as np

from reasoning.candidates import PredicateMatch
from reasoning.retrieval.default.arrays import Array, Features, distinct, find, pair_keys
from reasoning.retrieval.default.crew import Crew
from reasoning.retrieval.default.fields import Fields
from reasoning.retrieval.default.kinds import Classes, Kinds, traits
from reasoning.retrieval.default.lexicon import Lexicon
from reasoning.retrieval.default.links import Links
from reasoning.retrieval.default.sides import Side
from reasoning.retrieval.default.spelling import Spelling
from reasoning.retrieval.default.structure import Structure
from reasoning.retrieval.default.values import Values, described

TOP = 10
TOP_LATER = 6
FEW_SOURCES = 20_000  # a longer search is affordable for these

# What a curator is shown: the channel's name, the feature that it reports, and the one that says if it can.
EVIDENCE = [
    ("spelling", "letters", "named"),
    ("meaning", "meaning", "encoded"),
    ("values", "values", "described"),
    ("matching attributes", "fields", "fields compared"),
    ("nearby values", "nearby values", "surrounded"),
    ("linked neighbours", "neighbours", "neighbours known"),
    ("same relations", "roles", "neighbours known"),
    ("same IRI", "same IRI", "same IRI"),
]


class Describer(Protocol):
    def features(self, sources: Array, targets: Array) -> Features: ...


class Learner(Describer, Protocol):
    def learn(self, links: Links) -> None: ...


class Channels:
    def __init__(self, source: Side, target: Side, crew: Crew) -> None:
        self.crew = crew
        self.spelling = Spelling(source, target)
        has_values = len(described(source)) or len(described(target))
        self.values = Values(source, target) if has_values else None
        self.fields = Fields(source, target) if has_values and len(source.facts) and len(target.facts) else None
        self.structure = Structure(source, target) if len(source.edges) and len(target.edges) else None
        words = self.spelling.words
        self.kinds = Kinds(traits(source, words.left), traits(target, words.right))
        self.classes = Classes(source, target) if len(source.graph.types) and len(target.graph.types) else None
        self.lexicon = (
            Lexicon(source, target, self.spelling)
            if source.names and target.names and not self.spelling.one_language
            else None
        )
        learners: list[Learner | None] = [self.structure, self.fields, self.kinds, self.classes, self.lexicon]
        self.learners = [channel for channel in learners if channel]
        self.same_iris = _same_iris(source, target)

    def survey(self, sources: Array, targets: Array, top: int) -> Array:
        """The pairs that are worth a look before there are any links."""
        tasks = [partial(self.spelling.survey, sources, targets, max(top, TOP))]
        tasks += [partial(self.values.propose, sources, targets, TOP_LATER)] if self.values else []
        return distinct(np.concatenate([self.same_iris, *self.crew.run(tasks)]))

    def learn(self, links: Links) -> None:
        self.crew.run(partial(channel.learn, links) for channel in self.learners)

    def propose(self, sources: Array, targets: Array, by_content: bool) -> Array:
        channels = self.structure, *((self.spelling, self.values, self.lexicon) if by_content else ())
        top = TOP if len(sources) <= FEW_SOURCES else TOP_LATER
        found = self.crew.run(partial(channel.propose, sources, targets, top) for channel in channels if channel)
        return distinct(np.concatenate([np.empty(0, np.int64), *found]))

    def second_opinions(self, sources: Array, targets: Array) -> Array:
        """A few pairs by structure for settled entities too, since a namesake may have settled one wrongly."""
        return self.structure.second_opinions(sources, targets) if self.structure else np.empty(0, np.int64)

    def fixed_features(self, sources: Array, targets: Array) -> Features:
        """Those that links do not change."""
        same_iri = find(self.same_iris, pair_keys(sources, targets))[1]
        return self._features(filter(None, (self.spelling, self.values)), sources, targets) | {"same IRI": same_iri}

    def moving_features(self, sources: Array, targets: Array) -> Features:
        return self._features(self.learners, sources, targets)

    def _features(self, channels: Iterable[Describer], sources: Array, targets: Array) -> Features:
        parts = self.crew.run(partial(channel.features, sources, targets) for channel in channels)
        return {name: column for part in parts for name, column in part.items()}

    def predicate_map(self) -> tuple[PredicateMatch, ...]:
        matches = [
            *(self.fields.matches if self.fields else ()),
            *(self.structure.predicate_map() if self.structure else ()),
        ]
        return tuple(sorted(matches, key=lambda match: (-match.strength, match)))


def _same_iris(source: Side, target: Side) -> Array:
    if not (source.graph.absolute_ids and target.graph.absolute_ids):
        return np.empty(0, np.int64)
    common = [id_ for id_ in set(source.graph.ids).intersection(target.graph.ids) if ":" in id_]
    mine, theirs = (np.array([side.graph.numbers[id_] for id_ in common], np.intp) for side in (source, target))
    real = ~source.graph.blank[mine] & ~target.graph.blank[theirs]
    return np.sort(pair_keys(source.number[mine[real]], target.number[theirs[real]]))

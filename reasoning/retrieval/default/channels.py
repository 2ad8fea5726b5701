"""The channels that two graphs have material for, behind one face."""

import numpy as np

from reasoning.candidates import PredicateMatch
from reasoning.progress import Progress
from reasoning.retrieval.default.arrays import Array, Features, distinct, find, pair_keys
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


class Channels:
    def __init__(self, source: Side, target: Side, progress: Progress) -> None:
        self.progress = progress
        progress("Indexing names")
        self.spelling = Spelling(source, target)
        progress("Indexing values")
        has_values = len(described(source)) or len(described(target))
        self.values = Values(source, target) if has_values else None
        progress("Indexing attributes")
        self.fields = Fields(source, target) if has_values and len(source.facts) and len(target.facts) else None
        progress("Indexing relations")
        self.structure = Structure(source, target) if len(source.edges) and len(target.edges) else None
        words = self.spelling.words
        self.kinds = Kinds(traits(source, words.left), traits(target, words.right))
        self.classes = Classes(source, target) if len(source.graph.types) and len(target.graph.types) else None
        self.lexicon = Lexicon(source, target, self.spelling) if self.spelling.languages_differ() else None
        self.same_iris = _same_iris(source, target)

    def survey(self, sources: Array, targets: Array, top: int) -> Array:
        """The pairs that are worth a look before there are any links."""
        self.progress("Searching by name")
        found = [self.spelling.survey(sources, targets, max(top, TOP)), self.same_iris]
        if self.values:
            self.progress("Searching by value")
            found.append(self.values.propose(sources, targets, TOP))
        return distinct(np.concatenate(found))

    def learn(self, links: Links, step: str) -> None:
        for channel in filter(None, (self.structure, self.fields, self.kinds, self.classes, self.lexicon)):
            self.progress(step)
            channel.learn(links)

    def propose(self, sources: Array, targets: Array, by_content: bool) -> Array:
        found = [np.empty(0, np.int64)]
        for channel in filter(
            None, (self.structure, *((self.spelling, self.values, self.lexicon) if by_content else ()))
        ):
            self.progress("Searching for more candidates")
            found.append(channel.propose(sources, targets, TOP_LATER))
        return distinct(np.concatenate(found))

    def fixed_features(self, sources: Array, targets: Array) -> Features:
        """Those that links do not change."""
        features = self.spelling.features(sources, targets)
        features["same IRI"] = find(self.same_iris, pair_keys(sources, targets))[1]
        return features | (self.values.features(sources, targets) if self.values else {})

    def moving_features(self, sources: Array, targets: Array) -> Features:
        features: Features = {}
        for channel in filter(None, (self.structure, self.fields, self.kinds, self.classes, self.lexicon)):
            features |= channel.features(sources, targets)
        return features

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

"""ScaleEA's three descriptions of an entity: its name, its relation triples and its attribute triples."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from reasoning.graph import Floats, Graph, Numbers
from reasoning.retrieval.learning.ranking import pair_keys, unit
from reasoning.settings import Channel
from reasoning.text import looks_opaque, unescaped

Embed = Callable[[Sequence[str | None]], Floats]  # a row of zeros where there is no text


def plain_names(graph: Graph) -> list[str | None]:
    return [name and unescaped(name) for name in graph.names]


def importance(triples: Numbers, predicates: int) -> Floats:
    """For each predicate, its distinct objects over its distinct (subject, object) pairs."""
    objects = np.bincount(np.unique(pair_keys(triples[:, 1], triples[:, 2])) >> 32, minlength=predicates)
    return np.asarray(objects / np.maximum(np.bincount(triples[:, 1], minlength=predicates), 1), np.float32)


def triple_weights(triples: Numbers, predicate_importance: Floats) -> Floats:
    """A softmax of importance over each subject's triples."""
    raised = np.exp(predicate_importance[triples[:, 1]])
    return np.asarray(raised / np.bincount(triples[:, 0], raised)[triples[:, 0]], np.float32)


def describe(graph: Graph, channels: Sequence[Channel], embed: Embed) -> dict[Channel, Floats]:
    """A unit vector for each entity in each channel, or zeros where the channel knows nothing of it."""
    names = embed(plain_names(graph))
    vectors = {Channel.NAME: names}
    if set(channels) - {Channel.NAME}:
        predicates = embed([None if looks_opaque(term.name) else term.name for term in graph.predicates])
    if Channel.RELATION in channels:
        # An entity's triples are also those that point at it: many entities have no others.
        triples = np.vstack([graph.relations, graph.relations[:, ::-1]])
        weights = triple_weights(triples, importance(graph.relations, len(predicates)))
        vectors[Channel.RELATION] = _sum_triples(len(graph), triples, weights, predicates, names)
    if Channel.ATTRIBUTE in channels:
        triples = graph.attributes[~graph.naming[graph.attributes[:, 1]]]
        weights = triple_weights(triples, importance(triples, len(predicates)))
        used, triples[:, 2] = np.unique(triples[:, 2], return_inverse=True)
        values = embed([unescaped(graph.values[value].text) for value in used])
        vectors[Channel.ATTRIBUTE] = _sum_triples(len(graph), triples, weights, predicates, values)
    return {channel: vectors[channel] for channel in channels}


def _sum_triples(entities: int, triples: Numbers, weights: Floats, predicates: Floats, objects: Floats) -> Floats:
    """Each entity's weighted sum of [predicate; object]."""
    halves = [
        csr_array((weights, (triples[:, 0], triples[:, column])), shape=(entities, len(vectors))) @ vectors
        for column, vectors in ((1, predicates), (2, objects))
    ]
    return unit(np.hstack(halves))

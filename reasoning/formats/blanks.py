"""Ids for blank nodes that follow from what is said of them, and not from their labels or their place in a file."""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from reasoning.colours import Hashes, mixed, refined
from reasoning.graph import Graph, Numbers

ROUNDS = 8  # fixed, so that a change in one part of a graph renames no blank node in another


def blank_ids(graph: Graph) -> list[str]:
    """The graph's ids, with each blank node's made by colour refinement. Nodes that look alike are counted off."""
    ids = list(graph.ids)
    seen: Counter[int] = Counter()
    blanks = np.flatnonzero(graph.blank)
    for number, colour in zip(blanks.tolist(), _colours(graph)[blanks].tolist(), strict=True):
        ids[number] = f"_:b{colour:016x}" + (f"-{seen[colour]}" if seen[colour] else "")
        seen[colour] += 1
    return ids


def _colours(graph: Graph) -> Hashes:
    subject, predicate, object_ = np.unique(graph.relations[graph.blank[graph.relations[:, ::2]].any(axis=1)], axis=0).T
    edge = _hashes(graph.predicates, predicate)
    colours = _own_colours(graph)
    ends = np.union1d(subject, object_)
    named = ends[~graph.blank[ends]]
    colours[named] = _hashes(graph.ids, named)
    for _ in range(ROUNDS):
        colours = np.where(graph.blank, refined(colours, subject, edge, object_), colours)
    return colours


def _own_colours(graph: Graph) -> Hashes:
    colours = np.zeros(len(graph), np.uint64)
    subject, predicate, value = np.unique(graph.attributes[graph.blank[graph.attributes[:, 0]]], axis=0).T
    np.add.at(colours, subject, mixed(_hashes(graph.predicates, predicate) + _hashes(graph.values, value)))
    subject, class_ = np.unique(graph.types[graph.blank[graph.types[:, 0]]], axis=0).T
    np.add.at(colours, subject, _hashes(graph.classes, class_))
    return colours


def _hashes(things: Sequence[object], numbers: Numbers) -> Hashes:
    distinct, places = np.unique(numbers, return_inverse=True)
    digests = b"".join(blake2b(ascii(things[number]).encode(), digest_size=8).digest() for number in distinct.tolist())
    hashes: Hashes = np.frombuffer(digests, "<u8")
    return hashes[places]

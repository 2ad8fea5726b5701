"""Small graphs for the engine's tests, and a short way to align them."""

import numpy as np

from reasoning.formats.builder import GraphBuilder
from reasoning.problem import Known, Problem
from reasoning.retrieval.default import retrieve
from reasoning.retrieval.selector import Workspace
from reasoning.settings import RetrievalSettings

NO_ENCODER = RetrievalSettings(encoder="none")
PLAIN_NAMES = [
    "Amber Fields", "Birch Hollow", "Cedar Point", "Dune Walkers", "Echo Valley", "Foxglove Inn",
    "Glass Harbour", "Heron Marsh", "Ivory Tower", "Jade Lantern", "Kestrel Yard", "Linden Square",
]  # fmt: skip


def builder_of(rows, plain=True, **options):
    """Rows map an id to a name, or to a name and attributes. The plain names are in both graphs, under one id."""
    builder = GraphBuilder(**options)
    for id_, row in ({f"plain{n}": name for n, name in enumerate(PLAIN_NAMES * plain)} | rows).items():
        name, attributes = row if isinstance(row, tuple) else (row, {})
        builder.entity(id_, name)
        for attribute, text in attributes.items():
            builder.attribute(id_, attribute, text)
    return builder


def table(rows, plain=True):
    return builder_of(rows, plain).build()


def known(source, target, confirmed=(), rejected=(), unmatched=()):
    pairs = (
        np.array([(source.numbers[s], target.numbers[t]) for s, t in some], np.int32).reshape(-1, 2)
        for some in (confirmed, rejected)
    )
    return Known(*pairs, np.array([source.numbers[s] for s in unmatched], np.int32))


def run(source, target, settings=NO_ENCODER, workspace=None, **options):
    return retrieve(Problem(source, target, **options), settings, workspace or Workspace())


def pairs_of(source, target, candidates):
    return [(source.ids[s], target.ids[t]) for s, t in zip(candidates.source, candidates.target, strict=True)]


def links(source, target, **options):
    """The links by id, less those between the plain names."""
    found = run(source, target, **options).candidates
    return {(s, t) for s, t in pairs_of(source, target, found.take(found.linked)) if s != t or "plain" not in s}


def made_up_words(count, random_seed):
    random = np.random.default_rng(random_seed)
    return [
        "".join(random.choice(list("bcdfgklmnprstvz")) + random.choice(list("aeiou")) for _ in range(4))
        for _ in range(count)
    ]

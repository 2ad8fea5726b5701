"""Small problems, written out or made at random."""

import numpy as np

from reasoning.candidates import Candidates, Retrieval
from reasoning.formats.builder import GraphBuilder
from reasoning.matching import marginals
from reasoning.problem import Known, Problem
from reasoning.settings import Cardinality


def graph_of(entities):
    """{name: {predicate: value or list of values}}, numbered in the order given. ">name" is an entity."""
    builder = GraphBuilder()
    ids = {name: f"e{number:05}" for number, name in enumerate(entities)}
    for name, facts in entities.items():
        builder.entity(ids[name], None if name.startswith("_") else name)
        for predicate, values in facts.items():
            for value in [values] if isinstance(values, str) else values:
                if value.startswith(">"):
                    builder.relation(ids[name], predicate, ids[value[1:]])
                else:
                    builder.attribute(ids[name], predicate, value)
    return builder.build()


def problem_of(source, target, confirmed=()):
    return Problem(graph_of(source), graph_of(target), Known(np.array(confirmed, np.int32).reshape(-1, 2)))


def candidates_of(source, target, score, cardinality=Cardinality.ONE_TO_ONE):
    source, target, score = np.array(source, np.int32), np.array(target, np.int32), np.array(score, np.float32)
    probability = marginals(score, source, target, cardinality)
    return Candidates(source, target, score, probability, np.empty((len(score), 0), np.float32), ()).ranked()


def noisy_trial(seeds, size=1200, width=6):
    """Source n's partner is target n, unless n is a multiple of ten. The scores are calibrated, and often wrong."""
    chance = np.random.default_rng(0)
    source = np.repeat(np.arange(size), width)
    target = (source + np.tile(np.arange(width), size) * size).astype(np.int32)
    true = (source == target) & (source % 10 != 0)
    separation = 3.0
    score = separation * (chance.normal(size=len(source)) + separation * true) - separation**2 / 2 + np.log(9 / width)
    links = [(number, number) for number in range(size) if number % 10]
    names = [{f"{side} {number}": {} for number in range(count)} for side, count in (("s", size), ("t", size * width))]
    confirmed = links[:seeds]
    known = np.isin(source, [link[0] for link in confirmed])
    lists = [candidates_of(source[rows], target[rows], score[rows]) for rows in (~known, known)]
    return problem_of(*names, confirmed), Retrieval(lists[0], lists[1] if seeds else None), links

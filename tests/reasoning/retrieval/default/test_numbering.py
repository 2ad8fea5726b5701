import numpy as np
import pytest

from benchmarks.variants import with_new_ids
from reasoning.formats.builder import GraphBuilder
from reasoning.problem import Known, Problem
from reasoning.retrieval.default.numbering import orders, signatures
from reasoning.retrieval.default.sides import side_of


def look_alikes(random):
    """Nameless copies of one small shape around a hub, and a ring."""
    builder, shape = GraphBuilder(), random.integers([5, 2, 5], size=(7, 3))
    for copy in range(12):
        builder.relation("hub", "has", f"{copy}.0")
        builder.relation(f"ring {copy}", "next", f"ring {(copy + 1) % 12}")
        for subject, predicate, object_ in shape:
            builder.relation(f"{copy}.{subject}", f"p{predicate}", f"{copy}.{object_}")
    return builder.build()


def as_the_engine_sees(source, target, confirmed, rejected, unmatched):
    problem = Problem(source, target, Known(confirmed, rejected, unmatched))
    both = orders(problem, signatures(source, 0), signatures(target, 0))
    mine, theirs = (side_of(graph, ~graph.blank, order) for graph, order in zip((source, target), both, strict=True))
    pairs = [{(mine.number[s], theirs.number[t]) for s, t in some} for some in (confirmed, rejected)]
    return mine.edges.tolist(), theirs.edges.tolist(), pairs, set(mine.number[unmatched])


@pytest.mark.parametrize("seed", range(20))
def test_new_ids_give_the_same_problem_where_entities_look_alike(seed):
    random = np.random.default_rng(seed)
    source, target = look_alikes(random), look_alikes(random)
    pairs = np.column_stack([random.permutation(len(graph))[:8] for graph in (source, target)])
    (new_source, mine), (new_target, theirs) = with_new_ids(source, "a", 1), with_new_ids(target, "b", 2)
    new = np.column_stack([mine[pairs[:, 0]], theirs[pairs[:, 1]]])
    before = as_the_engine_sees(source, target, pairs[:4], pairs[4:6], pairs[6:, 0])
    assert as_the_engine_sees(new_source, new_target, new[:4], new[4:6], new[6:, 0]) == before

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.synthetic import write_pair
from benchmarks.variants import with_new_ids, without_entities
from reasoning.errors import Cancelled
from reasoning.formats.builder import GraphBuilder
from reasoning.formats.graphs import read_graph
from reasoning.matching import marginals
from reasoning.retrieval.default import rounds
from reasoning.retrieval.selector import Workspace
from reasoning.settings import Cardinality, RetrievalSettings
from tests.reasoning.retrieval.default.graphs import builder_of, known, links, pairs_of, run, table


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Two synthetic graphs, their seeds, and the other true pairs."""
    folder = tmp_path_factory.mktemp("world")
    write_pair(folder, 900)
    graphs = [read_graph(folder / name).graph for name in ("source.nt", "target.nt")]
    lines = [(folder / name).read_text().splitlines()[1:] for name in ("seeds.tsv", "reference.tsv")]
    return *graphs, *([tuple(line.split("\t")) for line in some] for some in lines)


@pytest.fixture(scope="module")
def seeded(world):
    source, target, seeds, _ = world
    return run(source, target, known=known(source, target, seeds))


def f1(found, reference):
    return 2 * len(found & set(reference)) / (len(found) + len(reference))


def test_lists_are_ranked_and_their_probabilities_follow_from_their_scores(seeded):
    found = seeded.candidates
    assert found.rank.max() == 10
    assert (np.diff(found.probability)[found.rank[1:] > 1] <= 0).all()
    again = marginals(found.score, found.source, found.target, Cardinality.ONE_TO_ONE)
    assert found.probability == pytest.approx(again, abs=1e-4)


def test_every_candidate_has_its_evidence(seeded):
    found = seeded.candidates
    assert found.channels == ("spelling", "values", "matching attributes", "linked neighbours", "same relations")
    linked, others = (np.nanmean(found.evidence[rows], 0) for rows in (found.linked, ~found.linked))
    assert (linked > others + 0.3).all()
    assert np.nanmin(found.evidence) >= 0 and np.nanmax(found.evidence) <= 1


def test_the_matched_share_is_estimated(world, seeded):
    source, _, seeds, reference = world
    assert seeded.matched_share == pytest.approx(len(reference) / (len(source) - len(seeds)), abs=0.02)


def test_practice_lists_hold_the_seeds_among_rivals(world, seeded):
    source, target, seeds, _ = world
    practice = seeded.practice
    assert {s for s, _ in pairs_of(source, target, practice)} == {s for s, _ in seeds}
    assert f1(set(pairs_of(source, target, practice.take(practice.rank == 1))), seeds) > 0.95
    assert len(practice) > 5 * len(seeds)


def test_few_links_are_made_where_few_entities_have_a_partner(world):
    source, target, seeds, reference = world
    fewer = without_entities(target, np.array([target.numbers[t] for _, t in reference]))
    assert run(source, fewer).matched_share == pytest.approx(len(seeds) / len(source), abs=0.05)
    assert f1(links(source, fewer), seeds) > 0.85


def test_sources_beyond_the_first_block_are_aligned_too(world, monkeypatch):
    source, target, seeds, reference = world
    monkeypatch.setattr(rounds, "SOURCES_TO_LEARN_FROM", 110)
    monkeypatch.setattr(rounds, "SOURCES_A_BLOCK", 300)
    assert f1(links(source, target, known=known(source, target, seeds)), reference) > 0.97


def test_new_ids_in_a_new_order_change_nothing(world, seeded):
    source, target, seeds, _ = world
    (new_source, mine), (new_target, theirs) = with_new_ids(source, "a", 1), with_new_ids(target, "b", 2)
    given = [(new_source.ids[mine[source.numbers[s]]], new_target.ids[theirs[target.numbers[t]]]) for s, t in seeds]
    new, old = run(new_source, new_target, known=known(new_source, new_target, given)).candidates, seeded.candidates
    before = dict(zip(zip(mine[old.source], theirs[old.target], strict=True), old.score, strict=True))
    assert dict(zip(zip(new.source, new.target, strict=True), new.score, strict=True)) == before


def nameless(prefix, turned):
    builder, random = GraphBuilder(), np.random.default_rng(5)
    for subject, relation, object_ in random.integers([300, 3, 300], size=(1200, 3)):
        ends = (f"{prefix}{subject}", f"{prefix}{object_}")[:: -1 if turned and relation == 0 else 1]
        builder.relation(ends[0], f"{prefix} relation {relation}", ends[1])
    return builder.build()


def test_structure_alone_spreads_from_seeds_and_maps_the_relations():
    source, target = nameless("s", False), nameless("t", True)
    pairs = [(id_, f"t{id_[1:]}") for id_ in source.ids]
    found = run(source, target, known=known(source, target, pairs[:40]))
    assert f1(set(pairs_of(source, target, found.candidates.take(found.candidates.linked))), pairs[40:]) > 0.97
    assert {(m.source, m.target, m.inverse) for m in found.predicate_map} == {
        (0, 0, True),
        (1, 1, False),
        (2, 2, False),
    }


def test_equal_ids_are_no_evidence_unless_they_are_absolute_iris():
    rows = {"http://example.org/Q1": None, "7": None}
    assert links(table(rows), table(rows)) == set()
    source, target = (builder_of(rows, absolute_ids=True).build() for _ in range(2))
    assert links(source, target) == {("http://example.org/Q1", "http://example.org/Q1")}


def test_a_short_list_is_no_surer_than_a_long_one():
    source, target = table({"s": "Lee Park"}), table({"x": "Lee Park", "y": "Lee Park"})
    assert links(source, target, settings=RetrievalSettings(encoder="none", candidate_count=1)) == set()


def test_decisions_are_obeyed():
    source = table({"a": "Red Lion", "b": "White Hart", "c": "Royal Oak", "d": "Black Swan"})
    target = table({"w": "Red Lion", "x": "White Hart", "y": "Royal Oak", "z": "Black Swan"})
    decisions = known(source, target, confirmed=[("a", "x")], rejected=[("c", "y")], unmatched=["d"])
    listed = pairs_of(source, target, run(source, target, known=decisions).candidates)
    assert not [(s, t) for s, t in listed if s in ("a", "d") or t == "x" or (s, t) == ("c", "y")]


@pytest.mark.parametrize(
    ("cardinality", "expected"),
    [
        (Cardinality.ONE_TO_ONE, set()),
        (Cardinality.MANY_TO_ONE, {("a", "x"), ("b", "x")}),
        (Cardinality.MANY_TO_MANY, {("a", "x"), ("b", "x"), ("c", "y"), ("c", "z")}),
    ],
)
def test_duplicates_are_linked_as_far_as_the_cardinality_allows(cardinality, expected):
    source = table({"a": "Red Lion Tavern", "b": "Red Lion Tavern", "c": "White Hart Hotel"})
    target = table({"x": "Red Lion Tavern", "y": "White Hart Hotel", "z": "White Hart Hotel"})
    assert links(source, target, cardinality=cardinality) == expected


def test_only_the_chosen_class_is_linked_and_the_others_are_still_evidence():
    graphs = []
    for prefix in "st":
        builder = builder_of({f"{prefix}1": "Lee Park", f"{prefix}2": "Lee Park"})
        for n in 1, 2:
            builder.type(f"{prefix}{n}", "Person")
            builder.relation(f"{prefix}{n}", "lives in", f"plain{n}")
        graphs.append(builder.build())
    found = run(*graphs, types=("Person",)).candidates
    assert set(pairs_of(*graphs, found.take(found.linked))) == {("s1", "t1"), ("s2", "t2")}
    assert not any("plain" in s + t for s, t in pairs_of(*graphs, found))


def test_a_run_can_be_cancelled_in_any_step():
    steps = []
    run(table({}), table({}), workspace=Workspace(lambda step, *_: steps.append(step)))
    for last in set(steps):

        def cancel(step, *_, last=last):
            if step == last:
                raise Cancelled

        with pytest.raises(Cancelled):
            run(table({}), table({}), workspace=Workspace(cancel))


texts = st.sampled_from(
    ["Ann", "Ann Lee", "a (b)", " ", "!!", "12", "0", "1e999", "2020-01-02", "東京", "\0"]
) | st.text(max_size=6)
ids = st.sampled_from("abcdef")


@st.composite
def graphs(draw):
    builder = GraphBuilder()
    for id_, name in draw(st.dictionaries(ids, st.none() | texts)).items():
        builder.entity(id_, name, blank=id_ == "f")
    for subject, predicate, text in draw(st.lists(st.tuples(ids, st.sampled_from("pq"), texts), max_size=6)):
        builder.attribute(subject, predicate, text)
    for subject, object_ in draw(st.lists(st.tuples(ids, ids), max_size=6)):
        builder.relation(subject, "r", object_)
    for id_ in draw(st.lists(ids, max_size=2)):
        builder.type(id_, "T")
    return builder.build()


@settings(derandomize=True, max_examples=40, deadline=None)
@given(graphs(), graphs(), st.sampled_from(Cardinality), st.sampled_from([(), ("T",)]))
def test_any_two_graphs_give_valid_lists(source, target, cardinality, types):
    seeds = [("a", "a")] if "a" in source.numbers and "a" in target.numbers else []
    chosen = RetrievalSettings(encoder="none", candidate_count=3)
    found = run(
        source, target, chosen, known=known(source, target, seeds), cardinality=cardinality, types=types
    ).candidates
    assert np.isfinite(found.score).all() and (found.rank <= 3).all()
    assert found.evidence.shape == (len(found), len(found.channels))
    assert not source.blank[found.source].any() and not target.blank[found.target].any()
    assert ("a", "a") not in pairs_of(source, target, found)

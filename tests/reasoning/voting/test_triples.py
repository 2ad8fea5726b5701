"""Identifiability, against cases worked out on paper."""

import pytest

from reasoning.candidates import PredicateMatch
from reasoning.voting.ballots import Ballot
from reasoning.voting.settings import Stage, VotingSettings
from reasoning.voting.triples import TripleSelector
from tests.reasoning.voting.graphs import problem_of

# born: 3 subjects in 3 pairs, and 2 of 4 candidates.  tag: 5 subjects in 8 pairs, and all 4.  code: 1 in 1, and none.
PEOPLE = problem_of(
    {"Ada": {"born": "1815", "tag": ["x", "y", "z"], "code": "7"}},
    {"A": {"born": "1815", "tag": ["w", "z"]}, "B": {"born": "1900", "tag": "u"}, "C": {"tag": "u"}, "D": {"tag": "v"}},
)
EVERYONE = Ballot(0, (0, 1, 2, 3))


def shown(problem, ballot, stage=Stage.ATTRIBUTE, predicate_map=(), **settings):
    selection = TripleSelector(problem, predicate_map, VotingSettings(**settings)).select(ballot, stage)
    graphs = {True: problem.source, False: problem.target}
    return [
        [(graphs[t.of_source].predicates[t.predicate].id, t.text, t.identifiability) for t in ts] for ts in selection
    ]


def test_identifiability_is_functionality_over_both_graphs_times_frequency_among_candidates():
    source, first, *_ = shown(PEOPLE, EVERYONE, values=1)
    assert source == [("tag", "z", 5 / 8), ("born", "1815", 1 / 2), ("code", "7", 0)]
    assert first == [("tag", "z", 5 / 8), ("born", "1815", 1 / 2)]


def test_frequency_depends_on_the_candidates():
    assert shown(PEOPLE, Ballot(0, (0, 1)), attributes=1)[0] == [("born", "1815", 1)]


def test_every_predicate_shows_one_value_before_any_shows_two_and_shared_values_come_first():
    assert [text for _, text, _ in shown(PEOPLE, EVERYONE, values=2)[0]] == ["z", "1815", "7", "x"]


def test_an_unknown_predicate_is_translated_and_ties_go_to_functionality():
    problem = problem_of({"s": {"a": ["1", "2"], "b": "3", "né": ["4", "5"]}}, {"t": {"born": "4"}})
    assert [triple[0] for triple in shown(problem, Ballot(0, (0,)), values=1)[0]] == ["b", "a", "né"]
    ids = [[term.id for term in graph.predicates] for graph in (problem.source, problem.target)]
    match = PredicateMatch(ids[0].index("né"), ids[1].index("born"), 0.9)
    assert shown(problem, Ballot(0, (0,)), predicate_map=[match])[0][0] == ("né", "4", 1 / 2)


@pytest.mark.parametrize(
    ("incoming", "expected"), [(False, []), (True, [("in", "Lyon", 2 / 3), ("in", "Nice", 2 / 3)])]
)
def test_a_relation_against_its_arrow_has_the_inverse_functionality(incoming, expected):
    source = {"France": {}, "Lyon": {"in": ">France"}, "Nice": {"in": ">France"}}
    problem = problem_of(source, {"Frankreich": {}, "Metz": {"in": ">Frankreich"}})
    triples = shown(problem, Ballot(0, (0,)), Stage.RELATION, incoming=incoming)[0]
    assert triples == [(predicate, text, round(value, 4)) for predicate, text, value in expected]


def test_a_nameless_neighbour_is_called_by_its_partner_or_its_values_and_never_by_its_id():
    source = {"work": {"by": ">_1", "title": ">_2", "in": ">_3"}, "_1": {}, "_2": {"text": "Bolero"}, "_3": {}}
    problem = problem_of(source, {"opus": {}, "Ravel": {}}, confirmed=[(1, 1)])
    assert {text for _, text, _ in shown(problem, Ballot(0, (0,)), Stage.RELATION)[0]} == {"Ravel", "Bolero"}

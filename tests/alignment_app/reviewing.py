"""A few towns with chosen scores, so that each rule of review has a case that shows it."""

import numpy as np

from alignment_app.models.cases import Case, Claim
from alignment_app.models.votes import Ballot, Vote
from alignment_app.queries.decisions import standing
from alignment_app.queries.graphs import load_graph
from alignment_app.services.cases import VoteResult, apply_votes
from alignment_app.services.decisions import decide
from alignment_app.services.members import set_role
from benchmarks.prepared import alignment_of, run_with_scores, user_called
from reasoning.formats.builder import GraphBuilder
from reasoning.voting.ballots import ShownTriple

HOSTILE = '<img src=x onerror="alert(1)">'
SOURCES = {
    "bank": "宾士镇市",
    "north": "Newport (nord)",
    "south": "Newport (sud)",
    "mill": "Moulin",
    "sure": "Sydney",
    "odd": HOSTILE,
    "lone": "Atlantide",
}
TARGETS = {
    "City": "City of Bankstown",
    "Town": "Bankstown",
    "Port": "Newport",
    "Harbour": "Newport Harbour",
    "Mill": "Old Mill",
    "Mill2": "New Mill",
    "Sydney": "Sydney",
    "javascript:alert(1)": "<script>alert(1)</script>",
    "Zurich": "Zürich 苏黎世",
    "Far": "Farfield",
    "Off": "Offley",
}
SCORES = {
    "bank": {"City": 3.0, "Town": 2.6, "Far": -2.0, "Off": -3.0},
    "north": {"Port": 4.0, "Harbour": 1.0},
    "south": {"Port": 3.5, "Harbour": 1.5},
    "mill": {"Mill": 2.0, "Mill2": 1.9},
    "sure": {"Sydney": 9.0},
    "odd": {"javascript:alert(1)": 1.0},
}


def graph_of(names, attributes=(), relations=()):
    builder = GraphBuilder()
    for identifier, name in names.items():
        builder.entity(identifier, name)
    for triple in attributes:
        builder.attribute(*triple)
    for triple in relations:
        builder.relation(*triple)
    builder.type(next(iter(names)), "Municipality")
    return builder.build()


def towns(**settings):
    """`ada`, `bob` and `cy` are its curators, and `vi` is a viewer."""
    source = graph_of(
        SOURCES,
        [("bank", "area", "77"), ("odd", "note", HOSTILE)],
        [("mill", "in", "bank"), ("bank", "near", "sure")],
    )
    target = graph_of(
        TARGETS,
        [("City", "area", "76.8"), ("Town", "area", "3.2")],
        [("Mill", "in", "City"), ("Mill2", "in", "Town"), ("City", "near", "Sydney")],
    )
    alignment = alignment_of(source, target, "Towns", **settings)
    for name, role in {"ada": "curator", "bob": "curator", "cy": "curator", "vi": "viewer"}.items():
        set_role(alignment, user_called(name), role)
    propose(alignment, SCORES)
    return alignment


def propose(alignment, scores):
    sources, targets = load_graph(alignment.source).numbers, load_graph(alignment.target).numbers
    rows = [(sources[s], targets[t], score) for s, listed in scores.items() for t, score in listed.items()]
    source, target, score = np.array(rows, np.float32).reshape(-1, 3).T
    return run_with_scores(alignment, source.astype(np.int32), target.astype(np.int32), score)


def number(alignment, identifier):
    return (load_graph(alignment.source).numbers | load_graph(alignment.target).numbers)[identifier]


def case(alignment, source):
    return Case.objects.get(run=alignment.current_run, source=number(alignment, source))


def probability(alignment, source, target):
    pair = {"source": number(alignment, source), "target": number(alignment, target)}
    return Claim.objects.get(run=alignment.current_run, **pair).probability


def say(alignment, name, kind, source, target="", **options):
    return decide(alignment, user_called(name), kind, source, target, **options).decision


def in_force(alignment):
    return set(standing(alignment).values_list("kind", "source_identifier", "target_identifier"))


def split_vote(alignment):
    """Two rounds on `bank` that disagree, and an abstention, stored out of order as a server's may be."""
    bank, city, town = (number(alignment, name) for name in ("bank", "City", "Town"))
    area = [term.id for term in load_graph(alignment.source).predicates].index("area")
    ballot = Ballot.objects.create(run=alignment.current_run, position=0, source=bank, candidates=[city, town])
    for round_, (pick, answer) in (1, (city, "A")), (3, (None, "<b>Hm</b>")), (2, (town, "B")):
        Vote.objects.create(
            ballot=ballot,
            stage="attribute",
            number=round_,
            order=[city, town],
            triples=[ShownTriple(True, bank, area, False, None, "77", 0.75)],
            prompt=f"Which is 宾士镇市? Round {round_}",
            answer=answer,
            pick=pick,
            model="scripted",
        )
    apply_votes(alignment.current_run, [VoteResult(bank, Case.Vote.SPLIT)])

from collections import Counter
from contextlib import suppress

import numpy as np
import pytest

from alignment_app.models.bulk import insert_rows
from alignment_app.models.cases import Case, Claim
from alignment_app.models.graphs import KnowledgeGraph
from alignment_app.queries.audits import USUAL_BANDS, band, usual_bands
from alignment_app.queries.cases import QUEUES, Selection, queue_sizes, select_cases
from alignment_app.queries.decisions import decision_counts, standing
from alignment_app.queries.overview import case_standing
from alignment_app.services import cases
from alignment_app.services.cases import VoteResult, apply_votes
from alignment_app.services.decisions import Conflict, undo
from alignment_app.services.feedback import learn
from benchmarks.prepared import alignment_of, user_called
from tests.alignment_app.reviewing import graph_of, propose, say

SOURCES, TARGETS = ([f"{side}{number:02}" for number in range(30)] for side in "st")


def random_alignment(random, **settings):
    alignment = alignment_of(graph_of(dict.fromkeys(SOURCES)), graph_of(dict.fromkeys(TARGETS)), "Random", **settings)
    propose(alignment, {s: {t: random.normal(0, 5) for t in random.choice(TARGETS, 3)} for s in SOURCES[1:]})
    return alignment


def act_at_random(alignment, random):
    source, target, run = int(random.integers(30)), str(random.choice(TARGETS)), alignment.current_run
    act = str(random.choice(["confirmed", "rejected", "no counterpart", "skipped", "undo", "vote", "learn"]))
    if act == "undo":
        for decision in standing(alignment).order_by("pk")[:1]:
            undo(decision, user_called("ada"))
    elif act == "vote":
        apply_votes(run, [VoteResult(source, Case.Vote(random.choice(["won", "split", "failed"])))])
    elif act == "learn":
        learn(run, random.random())
    else:
        with suppress(Conflict):
            say(alignment, "ada", act, SOURCES[source], target if act in ("confirmed", "rejected") else "")


def assert_counted_rightly(run):
    assert queue_sizes(run) == {name: select_cases(run, Selection(name)).count() for name in QUEUES}
    assert decision_counts(run.alignment) == Counter(decision.kind for decision in standing(run.alignment))
    found, undecided = case_standing(run), [case for case in run.cases.all() if not case.decided]
    assert +Counter(found.by_state) == Counter(case.state for case in run.cases.all())
    tenths = Counter(min(int(case.probability * 10), 9) for case in undecided)
    assert found.undecided_by_probability == [tenths[tenth] for tenth in range(10)]
    assert found.expected_errors == pytest.approx(sum(case.expected_errors for case in undecided))


@pytest.mark.parametrize("cardinality", ["one-to-one", "many-to-many"])
def test_the_census_agrees_with_the_cases_whatever_is_done(db, monkeypatch, cardinality):
    monkeypatch.setattr(cases, "CASES_A_BATCH", 7)
    monkeypatch.setattr(cases, "CLAIMS_A_BATCH", 11)
    random = np.random.default_rng(0)
    alignment = random_alignment(random, cardinality=cardinality)
    run = alignment.current_run
    assert (queue_sizes(run)["all"], run.claims.count()) == (30, run.candidates.count())
    for _ in range(30):
        assert_counted_rightly(run)
        act_at_random(alignment, random)
    assert_counted_rightly(run)


@pytest.mark.parametrize("most_listed", [1, 100])
@pytest.mark.parametrize("text", ["s1", "T2", "0", "s29", "s29 ", "absent", "%"])
def test_a_text_finds_the_same_cases_whether_it_is_rare_or_common(db, monkeypatch, most_listed, text):
    monkeypatch.setattr("alignment_app.queries.cases.MOST_LISTED", most_listed)
    run, wanted = random_alignment(np.random.default_rng(2)).current_run, text.strip().lower()
    shown = {
        case: SOURCES[case.source] + ("" if case.target is None else TARGETS[case.target]) for case in run.cases.all()
    }
    assert set(select_cases(run, Selection("all", text=text))) == {case for case in shown if wanted in shown[case]}


def test_a_link_on_the_edge_of_a_band_is_counted_once(db):
    run = random_alignment(np.random.default_rng(1)).current_run
    for claim, probability in zip(band(run, 0, 1).order_by("pk"), (1, *USUAL_BANDS[:-1]), strict=False):
        Claim.objects.filter(pk=claim.pk).update(probability=probability)
    for size, lowest in zip(usual_bands(run), USUAL_BANDS, strict=True):
        doubts = [1 - claim.probability for claim in band(run, lowest, 1)]
        assert (size.links, size.expected_errors) == (len(doubts), pytest.approx(sum(doubts)))


@pytest.mark.parametrize("count", [0, 1, 498, 499, 500, 998, 1200])
def test_any_number_of_rows_is_inserted_in_order(db, count):
    names = [f"100%s ? {number}" for number in range(count)]
    insert_rows(KnowledgeGraph, ["name", "created"], ((name, "2020-01-01 00:00:00") for name in names))
    assert list(KnowledgeGraph.objects.order_by("pk").values_list("name", flat=True)) == names

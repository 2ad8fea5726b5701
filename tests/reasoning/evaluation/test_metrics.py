import csv
import runpy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reasoning.errors import KgalignError
from reasoning.evaluation.metrics import AnswerKey, RankedPair, evaluate, measure
from reasoning.formats.links.reading import read_links
from reasoning.formats.links.writing import write_links
from reasoning.links import Link
from tests import needs

REFERENCE = [("a", "A"), ("b", "B"), ("c", "C"), ("d", "D")]
CANDIDATES = [
    RankedPair("a", "A", 1, 0.95),
    RankedPair("b", "X", 1, 0.65),
    RankedPair("b", "B", 2, 0.3),
    RankedPair("c", "A", 1, 0.05),
    RankedPair("c", "X", 2, 0.02),
    RankedPair("c", "C", 3, 0.01),
    RankedPair("y", "Y", 1, 0.9),
]
LINKS = [("a", "A"), ("b", "X"), ("y", "Y")]


def test_a_case_worked_by_hand():
    figures = evaluate(AnswerKey(REFERENCE), LINKS, CANDIDATES).whole_graph
    assert figures.hits[:4] == (1 / 4, 2 / 4, 3 / 4, 3 / 4)
    assert figures.mrr == pytest.approx((1 + 1 / 2 + 1 / 3) / 4)
    assert (figures.precision, figures.recall, figures.f1) == (1 / 2, 1 / 4, 1 / 3)
    assert figures.calibration_error == pytest.approx((0.05 + 0.65 + 0.05) / 3)
    assert figures.recall_at_99 == 1 / 4


def test_the_papers_protocol_strikes_out_targets_beyond_the_test_set():
    figures = evaluate(AnswerKey(REFERENCE), LINKS, CANDIDATES).papers_protocol
    assert figures.hits[:2] == (2 / 4, 3 / 4)
    assert figures.precision == 1


def test_a_complete_reference_judges_every_link():
    assert measure(AnswerKey(REFERENCE, complete=True), LINKS).precision == 1 / 3


def test_seeds_earn_nothing_and_cost_nothing():
    figures = measure(AnswerKey(REFERENCE, seeds=REFERENCE[:2], complete=True), [("a", "A"), ("c", "C")])
    assert (figures.reference_links, figures.precision, figures.recall) == (2, 1, 1 / 2)


def test_a_reference_of_seeds_alone_is_refused():
    with pytest.raises(KgalignError, match="no link beyond the seeds"):
        AnswerKey(REFERENCE, REFERENCE)


def test_what_was_not_measured_is_none():
    assert measure(AnswerKey(REFERENCE), LINKS).headline()["hits@1"] is None
    assert evaluate(AnswerKey(REFERENCE), [], []).papers_protocol.hits_at(1) == 0
    unscored = measure(AnswerKey(REFERENCE), [], [RankedPair("a", "A", 1, None)])
    assert (unscored.hits_at(1), unscored.calibration_error) == (1 / 4, None)


entity = st.sampled_from("abcdef")
pairs = st.sets(st.tuples(entity, entity), min_size=1)
lists = st.dictionaries(
    entity, st.dictionaries(entity, st.sampled_from([0, 0.25, 0.5, 0.95, 1]), min_size=1), min_size=1
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(reference=pairs, links=pairs, lists=lists, complete=st.booleans())
def test_an_independent_scorer_agrees(tmp_path_factory, reference, links, lists, complete):
    score = runpy.run_path(str(needs.shared("tools/score.py")))["score"]
    rows = [RankedPair(s, t, rank, p) for s in lists for rank, (t, p) in enumerate(lists[s].items(), 1)]
    paths = [tmp_path_factory.getbasetemp() / name for name in ("reference.tsv", "links.tsv", "candidates.tsv")]
    for path, table in zip(paths, (reference, links, rows), strict=True):
        with path.open("w", newline="") as file:
            csv.writer(file, "excel-tab").writerows([("source_id", "target_id", "rank", "probability"), *table])
    ours = measure(AnswerKey(reference, complete=complete), links, rows).headline()
    assert {name: value or 0 for name, value in ours.items()} == pytest.approx(score(*paths, complete))


def test_a_format_s_percent_encoding_costs_no_link(tmp_path):
    reference = [(f"http://a.org/{name}", f"http://b.org/{name}") for name in ("Zürich", "a b", "龜", "%22é")]
    write_links([Link(*pair) for pair in reference], path := tmp_path / "x.sssom.tsv")
    seed, *links = ((link.source_id, link.target_id) for link in read_links(path))
    assert not set(links) & set(reference)
    figures = evaluate(AnswerKey(reference, [seed]), links, [RankedPair(*link, 1, None) for link in links]).whole_graph
    assert (figures.reference_links, figures.f1, figures.mrr) == (3, 1, 1)


def test_ids_that_differ_only_in_their_encoding_stay_apart():
    key = AnswerKey([("e:é", "x:1"), ("e:%C3%A9", "x:2"), ("%41", "x:3")])
    assert evaluate(key, [("e:é", "x:2"), ("e:%c3%a9", "x:1"), ("A", "x:3")]).whole_graph.recall == 0

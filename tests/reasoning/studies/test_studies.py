from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulated import SimulatedVoter, always_a
from reasoning import pipeline
from reasoning.proposals import Proposal, Proposals
from reasoning.retrieval.selector import Workspace
from reasoning.settings import Method, RetrievalSettings
from reasoning.studies import voting
from reasoning.studies.scaling import sample_of
from reasoning.studies.trial import run_trial
from tests.twins import twins


@pytest.fixture(scope="module")
def sample():
    """A selector that puts the partner first for 30 sources, third for 20, and leaves it out for 10."""
    benchmark = twins()
    sources, targets, pairs = benchmark.problem.source.ids, benchmark.problem.target.ids, benchmark.reference
    rows = [
        Proposal(
            sources[source],
            targets[pairs[(n + place - (0 if n < 30 else 2 if n < 50 else -1)) % 60, 1]],
            place + 1,
            None,
        )
        for n, (source, _) in enumerate(pairs)
        for place in range(50)
    ]
    settings = RetrievalSettings(Method.FILE, candidate_count=50)
    retrieval = pipeline.retrieve(benchmark.problem, settings, Workspace(), Proposals("made up", rows))
    return voting.Sample(benchmark, retrieval, Workspace(), cases=60)


def knowing(sample):
    partner = dict(sample.benchmark.reference.tolist())

    def habit(question):
        return (
            question.labels[question.order.index(partner[question.source])]
            if partner[question.source] in question.order
            else "?"
        )

    return SimulatedVoter("knowing", habit)


def column(rows, name):
    return [row[name] for row in rows]


def test_a_knowing_voter_mends_every_error_that_has_the_partner_listed(sample):
    (row,) = voting.models(sample, knowing(sample))
    figures = {"selector": 30 / 60, "hits@1": 50 / 60, "mended": 20 / 60, "broken": 0, "unresolved": 10 / 60}
    assert {name: row[name] for name in figures} == pytest.approx(figures)
    assert row["rounds asked"] == 50 * 7 + 10 * 14


def test_a_liking_for_the_first_option_shows_in_the_order_study(sample):
    by_similarity, at_random, reversed_ = column(voting.order(sample, SimulatedVoter("A", always_a)), "hits@1")
    assert by_similarity == 0.5 > at_random > reversed_ == 0


def test_easy_and_hard_cases_all_have_the_partner_listed(sample):
    rows = list(voting.difficulty(replace(sample, repeats=2), knowing(sample)))
    assert (column(rows, "cases"), column(rows, "selector"), column(rows, "hits@1")) == ([30, 20], [1, 0], [1, 1])


def test_the_count_study_asks_about_the_same_cases_with_longer_lists(sample):
    voter = knowing(sample)
    assert column(voting.candidate_count(replace(sample, cases=4), voter), "hits@1") == [1] * 5
    assert {len(question.order) for question in voter.asked} == set(voting.COUNTS)
    assert len({question.source for question in voter.asked}) == 4


def test_each_ablation_leaves_out_what_it_says(sample):
    voter, few = knowing(sample), replace(sample, cases=1, random_seed=1)
    shown = []
    for _ in voting.stages(few, voter):
        prompt = voter.asked[0].prompt
        shown.append(("mark " in prompt, "near" in prompt or "above" in prompt))
        voter.asked.clear()
    assert shown == [(True, False), (False, True), (True, False), (False, False)]
    assert column(voting.rounds(few, voter), "rounds asked") == list(voting.ROUNDS)


def test_a_sample_of_the_graphs_keeps_partners_together():
    part = sample_of(twins(), 0.5, 0)
    source, target = part.problem.source, part.problem.target
    pairs = np.vstack([part.reference, part.problem.known.confirmed])
    assert 40 < len(pairs) == len(source) == len(target) < 80
    assert all(source.names[s] == target.names[t] for s, t in pairs)
    partner = dict(pairs.tolist())
    assert {(partner[s], p, partner[o]) for s, p, o in source.relations.tolist()} == set(
        map(tuple, target.relations.tolist())
    )


def test_the_reference_changes_no_candidate_and_the_papers_protocol_ranks_anew():
    benchmark, settings = twins(seeds=20), RetrievalSettings(Method.GCN_ALIGN, epochs=0, candidate_count=3)
    whole = run_trial(benchmark, settings, Workspace())
    few = run_trial(replace(benchmark, reference=benchmark.reference[:3]), settings, Workspace())
    assert np.array_equal(whole.retrieval.candidates.score, few.retrieval.candidates.score)
    assert few.evaluation.whole_graph.hits_at(3) < few.evaluation.papers_protocol.hits_at(3) == 1

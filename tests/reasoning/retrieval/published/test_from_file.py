import pytest

from reasoning.errors import InputError
from reasoning.evaluation.metrics import evaluate_candidates
from reasoning.formats.candidates import read_candidates
from reasoning.retrieval import from_file
from reasoning.retrieval.selector import Workspace
from reasoning.settings import RetrievalSettings
from tests.twins import twins


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "listed.csv").write_text(text, encoding="utf-8")
        return read_candidates(tmp_path / "listed.csv")

    return read


def retrieve(proposals, seeds=0):
    problem = twins(seeds=seeds).problem
    retrieval = from_file.retrieve(problem, proposals, RetrievalSettings(), Workspace())
    return retrieval, [problem.target.ids[target] for target in retrieval.candidates.target]


@pytest.mark.parametrize(
    "text",
    [
        "source_id,target_id,rank\na,0033,1\na,y,0\na,y,7\n",
        "Source,Target,Score\na,0033,-4\na,y,12\n",
        "Run 7\n\nSrcEntity;TgtEntity;Score\n;;[-]\na;0033;0,5\nSrcEntity;TgtEntity;Score\na;y;1,125\nTotal;;1,625\n",
        "source_id,target_id,probability\na,0033,9%\na,y,75%\n",
        "source;candidate;distance\na;0033;0.5\na;y;0.1\n",
        "rank\ttarget_id\tsource_id\tprobability\n2\t0033\ta\t0.6\n1\ty\ta\t0.3\n",
    ],
)
def test_the_rank_is_the_files_own_or_follows_its_scores(read, text):
    assert [row[:3] for row in read(text).rows] == [("a", "y", 1), ("a", "0033", 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "line 1: name the columns"),
        ("", "the file is empty"),
        ("source_id,target_id,score\ns1,t1,0,75\n", "line 2: the row has 4 cells"),
        ('source_id,target_id,score\ns1,t1,"1,250"\n', "line 2: .* thousands or decimals"),
        ("source_id,target_id,rank\n", "no candidates"),
        ("source_id,target_id,score\ns1,t1,1\ns1,t2,nan\n", "line 3: the score 'nan' is not"),
        ("source_id,target_id,score\ns1,,1\n", "line 2: the target id is missing"),
        ("source_id,target_id,probability\ns1,t1,7\n", "line 2: 7 is not a probability"),
        ("source_id,target_id,rank\nt1,s1,1\n", "swapped"),
        ("source_id,target_id,rank\ns1,x,1\n", "the target graph has no 'x'"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        retrieve(read(text))


def test_probabilities_are_believed_and_unknown_ids_reported(read):
    retrieval, targets = retrieve(read("source_id,target_id,probability\ns1,t2,0.2\ns1,t1,0.7\ns2,gone,0.9\n"))
    assert targets == ["t1", "t2"]
    assert retrieval.candidates.probability == pytest.approx([0.7, 0.2])
    assert "left out 1 of 3" in retrieval.notes[0]


def test_what_reading_left_out_is_in_the_notes(read):
    retrieval, _ = retrieve(read("Run 7\nsource_id,target_id,rank\ns1,t1,1\n"))
    assert "listed.csv: Line 2 was taken as the header" in retrieval.notes[0]


def test_other_scores_claim_no_link_without_seeds(read):
    retrieval, targets = retrieve(read("source_id,target_id,score\ns1,t2,0.2\ns1,t1,0.99\n"))
    assert targets == ["t1", "t2"]
    assert not retrieval.candidates.linked.any()


def test_other_scores_are_calibrated_on_the_seeds(read):
    everything = twins(seeds=0)
    sources, targets, pairs = everything.problem.source.ids, everything.problem.target.ids, everything.reference
    lines = [f"{sources[s]},{targets[pairs[n - k, 1]]},{-k}" for n, (s, _) in enumerate(pairs) for k in (0, 7, 9)]
    retrieval, _ = retrieve(read("\n".join(["source_id,target_id,score", *lines])), seeds=60)
    assert evaluate_candidates(twins().key, retrieval.candidates).whole_graph.f1 == 1

"""`kgalign train`, `kgalign evaluate` and `kgalign study`."""

import json
from pathlib import Path

import pytest

from alignment_app.cli import main
from tests.alignment_app.test_align_command import DEMO, GRAPHS, REFERENCE, align, scratch  # noqa: F401
from tests.reasoning.llm.scripted import says, scripted
from tests.twins import twins, write_encoder

SEEDS = ["--seeds", str(DEMO / "seeds.tsv")]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def rows(capsys):
    def rows(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)["rows"]

    return rows


def write_tables(name, benchmark):
    problem = benchmark.problem
    for side, graph in (("source", problem.source), ("target", problem.target)):
        lines = (f"{id_},{label}" for id_, label in zip(graph.ids, graph.names, strict=True))
        Path(f"{name}-{side}.csv").write_text("\n".join(["id,name", *lines]))
    for kind, pairs in (("seeds", problem.known.confirmed), ("reference", benchmark.reference)):
        lines = (f"{problem.source.ids[s]},{problem.target.ids[t]}" for s, t in pairs)
        Path(f"{name}-{kind}.csv").write_text("\n".join(["source_id,target_id", *lines]))
    return [f"{name}-source.csv", f"{name}-target.csv"]


@pytest.mark.parametrize("method", ["scaleea", "dera-r"])
def test_a_saved_encoder_aligns_other_graphs_without_seeds_or_training(method, encoder, rows, capsys):
    first, other = write_tables("first", twins()), write_tables("other", twins(seeds=0, random_seed=1))
    train = ["train", *first, "--seeds", "first-seeds.csv", "--method", method, "--encoder", encoder, "--out", "saved"]
    assert main(train) == 0
    assert "Training, epoch 1" in capsys.readouterr().err
    assert {path.suffix for path in Path("saved").rglob("*") if path.is_file()} <= {".json", ".safetensors", ".txt"}
    whole, _ = rows("evaluate", "other-reference.csv", "--graphs", *other, "--method", method, "--encoder", "saved")
    assert whole["hits@1"] == 1
    assert whole["f1"] > 0.9
    assert main(train) == 1
    assert "exists already" in capsys.readouterr().err


def test_files_and_a_run_of_the_same_method_measure_alike(rows):
    assert align(*SEEDS, "--candidates", "candidates.tsv") == 0
    from_files = rows("evaluate", REFERENCE, "links.tsv", "--candidates", "candidates.tsv", *SEEDS, "--complete")
    from_a_run = rows("evaluate", REFERENCE, "--graphs", *GRAPHS, "--encoder", "none", *SEEDS, "--complete")
    assert [row["protocol"] for row in from_files] == ["whole graph", "papers"]
    for files, run in zip(from_files, from_a_run, strict=True):
        assert run.pop("seconds") > 0
        assert 0.7 < files["f1"] < 1
        assert files | {"run": "default"} == pytest.approx(run, abs=0.011)


def test_results_stand_side_by_side(capsys):
    Path("one.tsv").write_text("".join(REFERENCE.read_text(encoding="utf-8").splitlines(True)[:26]), encoding="utf-8")
    assert main(["evaluate", str(REFERENCE), "one.tsv", str(REFERENCE)]) == 0
    header, quarter, _, perfect, _ = (line.split() for line in capsys.readouterr().out.splitlines())
    assert (header[-3], quarter[-3], perfect[-3]) == ("f1", "0.400", "1.000")


def test_the_scaleea_studies(encoder, rows):
    common = [*GRAPHS, REFERENCE, "--seed-share", 0.3, "--encoder", encoder, "--epochs", 1]
    hits = {row["setting"]: row["hits@10"] for row in rows("study", "channels", *common)}
    assert len(hits) == 7
    assert len({hits["name alone"], hits["relation alone"], hits["attribute alone"]}) > 1
    sizes = [row["entities"] for row in rows("study", "growth", *common)]
    assert sizes == sorted(set(sizes))
    assert len(sizes) == 4


def test_a_voting_study_with_a_real_small_model(rows):
    flags = ["--encoder", "none", "--llm", "google/flan-t5-small", "--cases", 2]
    found = rows("study", "order", *GRAPHS, REFERENCE, *SEEDS, *flags)
    assert [(row["setting"], row["rounds asked"]) for row in found] == [
        ("similarity", 2),
        ("random", 2),
        ("reversed", 2),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", REFERENCE], "give either"),
        (["evaluate", REFERENCE, "missing.tsv"], "missing.tsv"),
        (["evaluate", REFERENCE, REFERENCE, "--seeds", REFERENCE], "no link beyond the seeds"),
        (["evaluate", REFERENCE, REFERENCE, "--method", "scaleea"], "needs --graphs"),
        (["evaluate", REFERENCE, "--graphs", *GRAPHS, "--seed-share", "3"], "between 0 and 1"),
        (["train", *GRAPHS, *SEEDS, "--out", "saved", "--method", "gcn-align"], "no encoder to save"),
        (["train", *GRAPHS, *SEEDS, "--out", "no/such/folder"], "no/such"),
        (["study", "channels", *GRAPHS, REFERENCE], "learns from seeds"),
        (["study", "order", *GRAPHS, REFERENCE, "--llm", "none"], "needs a model"),
    ],
)
def test_a_mistake_gets_one_message(arguments, message, capsys):
    assert main(list(map(str, arguments))) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_a_study_gives_one_servers_key_to_no_other(monkeypatch, capsys):
    monkeypatch.setenv("KGALIGN_LLM_KEY", "sk-very-secret")
    with scripted(lambda body: says("B")) as one, scripted(lambda body: says("B")) as other:
        flags = ["--encoder", "none", "--cases", 1, "--llm", one.url, "--llm", other.url]
        assert main(list(map(str, ["study", "models", *GRAPHS, REFERENCE, *SEEDS, *flags]))) == 1
    assert "several servers" in capsys.readouterr().err
    assert not one.keys | other.keys

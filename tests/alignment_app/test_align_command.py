import csv
import json
import subprocess
import sys
import zipfile
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import pytest

from alignment_app.cli import main

DEMO = Path(str(files("alignment_app") / "demo"))
GRAPHS = [str(DEMO / "source.ttl"), str(DEMO / "target.ttl")]
REFERENCE = Path(__file__).parents[1] / "data" / "demo_reference.tsv"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.setenv("KGALIGN_CACHE", str(tmp_path / "cache"))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def align(*flags, graphs=GRAPHS):
    return main(["align", *graphs, "--encoder", "none", "--llm", "none", "--out", "links.tsv", *flags])


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, dialect="excel-tab"))


def pairs(path):
    return {(row["source_id"], row["target_id"]) for row in rows_of(path)}


def test_links_leave_out_the_seeds_and_are_each_sources_first_candidate():
    assert align("--seeds", str(DEMO / "seeds.tsv"), "--candidates", "candidates.tsv") == 0
    links, reference = pairs("links.tsv"), pairs(REFERENCE)
    # Without an encoder, the translated names are left to curators; what is linked must be right.
    assert len(links & reference) > max(0.95 * len(links), 0.5 * len(reference))
    assert not links & pairs(DEMO / "seeds.tsv")
    assert links <= {(row["source_id"], row["target_id"]) for row in rows_of("candidates.tsv") if row["rank"] == "1"}
    assert list(rows_of("links.tsv")[0])[:3] == ["source_id", "target_id", "probability"]


def test_a_real_model_votes_in_distinct_orders():
    assert align("--llm", "google/flan-t5-small", "--llm-budget", "20", "--votes", "votes.jsonl") == 0
    rounds = [json.loads(line) for line in Path("votes.jsonl").read_text().splitlines()]
    real = [(held["source_id"], held["stage"], *held["order"]) for held in rounds if held["stage"] != "exam"]
    assert 0 < len(real) == len(set(real)) <= 20
    assert all(held["prompt"] and held["answer"] for held in rounds)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--seeds", "absent.tsv"], "absent.tsv"),
        (["--type", "Spaceship"], "Neither graph has the type 'Spaceship'"),
        (["--candidates", "links.tsv"], "would overwrite"),
        (["--votes", GRAPHS[0]], "would overwrite"),
        (["--votes", "absent/votes.jsonl"], "absent"),
        (["--out", "links.docx"], "suffix"),
        (["--method", "gcn-align"], "seeds"),
        (["--method", "file"], "go together"),
        (["--voting-rounds", "3", "--voting-threshold", "4"], "4 votes in 3 rounds"),
    ],
)
def test_a_failure_is_one_message_and_writes_nothing(flags, cause, capsys):
    assert align(*flags) == 1
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert list(Path().iterdir()) == []


def test_a_broken_graph_is_named_with_its_line(tmp_path, capsys):
    (tmp_path / "cut.ttl").write_text('<http://a/b> <http://a/c> "d" .\n<http://a/b> <http://a/c> "e')
    assert align(graphs=[str(tmp_path / "cut.ttl"), GRAPHS[1]]) == 1
    assert "cut.ttl, line 2" in capsys.readouterr().err


def test_an_archive_named_twice_gives_both_graphs_and_its_seeds(tmp_path):
    names = ["Alder", "Birch", "Cedar", "Hazel", "Rowan"]
    with zipfile.ZipFile(tmp_path / "pair.zip", "w") as archive:
        for side, host in ((1, "a"), (2, "b")):
            rows = (
                f"http://{host}.example/{s}\thttp://{host}.example/near\thttp://{host}.example/{o}\n"
                for s, o in pairwise(names)
            )
            archive.writestr(f"rel_triples_{side}", "".join(rows))
        links = [f"http://a.example/{name}\thttp://b.example/{name}\n" for name in names]
        archive.writestr("ent_links", "".join(links))
        archive.writestr("721_5fold/1/train_links", links[0])
        archive.writestr("721_5fold/1/test_links", "".join(links[1:]))
    assert align(graphs=[str(tmp_path / "pair.zip")] * 2) == 0
    assert sorted(row["source_name"] for row in rows_of("links.tsv")) == names[1:]


def test_help_loads_no_heavy_library():
    script = "import sys; from alignment_app.cli import build_parser; build_parser(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "alignment_app.cli.align" in loaded
    assert not {"numpy", "django", "torch"} & set(loaded)

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from reasoning.pipeline import align, class_ids, read_graph, read_links
from reasoning.settings import RetrievalSettings

ROOT = Path(__file__).parents[2]
DEMO = ROOT / "alignment_app" / "demo"


@pytest.fixture(scope="module")
def graphs():
    return read_graph(DEMO / "source.ttl").graph, read_graph(DEMO / "target.ttl").graph


def test_the_documented_example_runs_without_django(tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)[1]
    shutil.copytree(DEMO, tmp_path, dirs_exist_ok=True)
    script = f"{example}\nimport sys\nassert 'django' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert len(read_links(tmp_path / "links.ttl")) > 50


def test_the_documented_example_runs_on_tables(tmp_path, monkeypatch):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)[1]
    monkeypatch.chdir(tmp_path)
    Path("source.csv").write_text("id,name\na,Alder\nb,Birch\nc,Cedar\n")
    Path("target.csv").write_text("id,name\n1,Alder\n2,Birch\n3,Cedar\n")
    Path("seeds.tsv").write_text("a\t1\n")
    exec(example.replace("source.ttl", "source.csv").replace("target.ttl", "target.csv"), {})
    assert "https://example.org/source/b" in {link.source_id for link in read_links("links.ttl")}


def test_seeds_may_be_plain_pairs_and_unknown_ones_are_reported(graphs):
    seed = read_links(DEMO / "seeds.tsv")[0]
    seeds = [(seed.source_id, seed.target_id), ("nowhere", "nothing")]
    with pytest.warns(UserWarning, match="nowhere"):
        aligned = align(*graphs, seeds=seeds, settings=RetrievalSettings(encoder="none"))
    assert len(aligned.problem.known.confirmed) == 1
    assert seed.source_id not in {link.source_id for link in aligned.links()}


def test_a_type_is_found_by_its_iri_or_its_name(graphs):
    term = graphs[0].classes[0]
    assert class_ids([f"<{term.id}>"], *graphs) == (term.id,)
    assert term.id in class_ids([term.name.upper()], *graphs)

import subprocess
import sys

import numpy as np
import psutil
import pytest

from reasoning.errors import Cancelled, KgalignError
from reasoning.retrieval.learning import search as searching
from reasoning.retrieval.learning.ranking import unit

VECTORS = unit(np.random.default_rng(0).normal(size=(2500, 16)).astype(np.float32))
AS_ON_MACOS = """
import sys
from reasoning.retrieval import dera_r, gcn_align, scaleea
from reasoning.retrieval.learning import search
from reasoning.retrieval.selector import Workspace
from reasoning.settings import RetrievalSettings
from tests.twins import twins
search.APART = True
assert len(gcn_align.retrieve(twins().problem, RetrievalSettings(epochs=1), Workspace()).candidates)
assert "torch" in sys.modules and "faiss" not in sys.modules
"""


def search(measure, report=lambda done, total: None):
    return searching.search(measure, VECTORS, VECTORS[::-1], 5, report)


@pytest.mark.parametrize("measure", ["inner product", "L1", "LSH"])
def test_a_process_of_its_own_finds_the_same(measure, monkeypatch):
    usual = search(measure)
    monkeypatch.setattr(searching, "APART", True)
    assert all(map(np.array_equal, search(measure), usual, strict=True))
    assert usual[1][::5].tolist() == list(range(len(VECTORS)))[::-1]


def test_faiss_then_stays_out_of_the_process_that_has_torch(request):
    subprocess.run([sys.executable, "-c", AS_ON_MACOS], check=True, cwd=request.config.rootpath)


def test_a_cancelled_search_leaves_no_process(monkeypatch):
    def cancel(done, total):
        if done:
            raise Cancelled

    monkeypatch.setattr(searching, "APART", True)
    before = set(psutil.Process().children())
    with pytest.raises(Cancelled):
        search("L1", cancel)
    assert set(psutil.Process().children()) <= before


def test_a_search_that_dies_says_so(monkeypatch, tmp_path):
    (tmp_path / "dies.py").write_text("raise SystemExit(9)")
    monkeypatch.setattr(searching, "APART", True)
    monkeypatch.setattr(searching, "SCRIPT", tmp_path / "dies.py")
    with pytest.raises(KgalignError, match="status 9"):
        search("L1")

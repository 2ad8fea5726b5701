import gzip
import sys

import pytest

from benchmarks.peers.inputs import LABEL, prepare
from benchmarks.sets import DataSet
from benchmarks.speed import Result, Rival, compare, falls_short
from benchmarks.timing import Timing, timed
from reasoning.evaluation.metrics import Figures

FLOORED = Rival((), (), floor=2)
UNFINISHED = Result(Timing(300, 1, "did not finish in 300 s"))


def result(seconds, accuracy=0.9):
    return Result(Timing(seconds, seconds), Figures(1, 1, accuracy, accuracy, accuracy, hits=(accuracy,)))


def test_ratios_say_how_much_faster_and_how_many_errors():
    row = compare(result(10, 0.95), result(30, 0.8))
    assert (row["speedup"], row["errors"]) == pytest.approx((3, 0.25))


def test_a_rival_that_did_not_finish_gives_a_note_and_no_ratio():
    row = compare(result(10), UNFINISHED)
    assert row["note"] == "did not finish in 300 s"
    assert "speedup" not in row


@pytest.mark.parametrize(
    ("pairs", "short"),
    [
        ([(result(10), result(15)), (result(10), result(25))], False),
        ([(result(10), result(15)), (result(10), result(24))], True),
        ([(result(1, 0.89), result(100))], True),
        ([(result(1), result(100)), (UNFINISHED, result(100))], True),
    ],
)
def test_a_floor_needs_the_total_speed_and_every_set(pairs, short):
    assert falls_short(FLOORED, pairs) == short


def test_a_process_is_stopped_at_the_limit_and_a_failure_gives_its_last_line(tmp_path):
    log = tmp_path / "log"
    assert timed([sys.executable, "-c", "import time; time.sleep(600)"], log, 0.1).failure == "did not finish in 0.1 s"
    assert timed([sys.executable, "-c", "raise KeyError(7)"], log).failure == "failed: KeyError: 7"


def test_peers_get_the_names_in_iris_and_the_seeds_but_not_the_reference(tmp_path):
    for side in "source", "target":
        iri = f"http://{side}.example/resource/"
        (tmp_path / f"{side}.nt").write_text(f"<{iri}Ada_Lovelace> <{iri}father> <{iri}Lord_Byron> .\n")
    (tmp_path / "seeds.tsv.gz").write_bytes(gzip.compress(b"source_id\ttarget_id\na\tb\n"))
    (given := tmp_path / "given").mkdir()
    prepare(DataSet(tmp_path, seeded=True, complete=False), given)
    assert f'Ada_Lovelace>\t{LABEL}\t"Ada Lovelace"\n' in (given / "target.attributes").read_text()
    assert (given / "seeds").read_text() == "<a>\t<b>\n"

"""What other programs make of the files that we write."""

import csv
import tracemalloc
from datetime import UTC, datetime
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
import rdflib

from reasoning.candidates import Candidates
from reasoning.errors import KgalignError
from reasoning.formats.builder import GraphBuilder
from reasoning.formats.links.changes import compared
from reasoning.formats.links.options import LinkOptions
from reasoning.formats.links.table_writers import write_candidates
from reasoning.formats.links.writing import FORMATS, check_output, write_links
from reasoning.links import Link, Status
from tests.reasoning.formats.links.outside import run_outside

WHEN = datetime(2026, 3, 1, 9, 30, tzinfo=UTC)
ITEM = "http://www.wikidata.org/entity/Q"
LINKS = [
    Link("http://zh.example.org/resource/龜", ITEM + "1", Status.CONFIRMED, 0.9, "=1+1", "a\tb\nc", "zoë k", WHEN),
    Link("http://example.org/r/%22A%22_&_100%25", ITEM + "2", Status.CONFIRMED, None, "@x", '"', "ann", WHEN, True),
    Link("http://example.org/r/a b|c", ITEM + "3", Status.AUDITED, 0.99, "+1", "-1", "ann\n<a> <b> <c> .", WHEN),
    Link("urn:isbn:0033", ITEM + "4", Status.SEED, None, "#1", "NA"),
    Link("http://purl.obolibrary.org/obo/HP_01", ITEM + "5", Status.UNCONFIRMED, 0.6),
]
URIS = [
    "http://zh.example.org/resource/%E9%BE%9C",
    "http://example.org/r/%22A%22_&_100%25",
    "http://example.org/r/a%20b%7Cc",
    "urn:isbn:0033",
    "http://purl.obolibrary.org/obo/HP_01",
]
IRIS = [LINKS[0].source_id, *URIS[1:]]
SSSOM_PY = """
import json, sys
from sssom.cli import main
from sssom.parsers import parse_sssom_table
sets = []
for path in sys.argv[1:]:
    main(["validate", path], standalone_mode=False)
    read = parse_sssom_table(path)
    rows = read.df.fillna("").to_dict("records")
    sets.append([row | {end: read.converter.expand(row[end + "_id"]) for end in ("subject", "object")} for row in rows])
print(json.dumps(sets, default=str))
"""


def graph(*ids):
    builder = GraphBuilder(absolute_ids=False)
    for id_ in ids:
        builder.entity(id_, id_)
    return builder.build()


def rows_of(path, **dialect):
    with path.open(newline="", encoding="utf-8-sig") as text:
        return list(csv.DictReader(text, **dialect))


def test_tsv_starts_with_its_header_and_holds_ids_verbatim(tmp_path):
    write_links([*LINKS, Link("=a", "0033"), LINKS[0]], path := tmp_path / "x.TSV")
    assert path.read_bytes().startswith(b"source_id\ttarget_id\tprobability\tstatus\t")
    rows = rows_of(path, dialect="excel-tab")
    assert [row["source_id"] for row in rows] == [link.source_id for link in LINKS] + ["=a"]
    assert [row["status"] for row in rows] == ["confirmed", "confirmed", "audited", "seed", "unconfirmed", "seed"]
    assert [row["source_name"] for row in rows[:3]] == ["'=1+1", "'@x", "'+1"]
    assert (rows[0]["target_name"], rows[0]["time"]) == ("a\tb\nc", "2026-03-01T09:30:00+00:00")


def test_csv_disarms_only_the_ids_that_could_call_something(tmp_path):
    write_links([Link("=A1", "-5"), Link("@SUM(1)", "@handle")], path := tmp_path / "x.csv")
    assert [(row["source_id"], row["target_id"]) for row in rows_of(path)] == [("'=A1", "-5"), ("'@SUM(1)", "@handle")]


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".sssom.tsv"])
@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1+1"])
def test_no_name_or_author_starts_a_formula(tmp_path, suffix, text):
    write_links([Link("urn:a", "urn:b", Status.CONFIRMED, 0.5, text, text, text)], path := tmp_path / f"x{suffix}")
    *_, cells = csv.reader(path.read_text("utf-8-sig").splitlines(), "excel" if suffix == ".csv" else "excel-tab")
    assert sum(text.strip() in cell for cell in cells) >= 2
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]


def test_a_workbook_holds_text_and_no_formula(tmp_path):
    write_links([Link("0033", "9e42", Status.SEED, 0.5, "=1+1", "<r><t>x</t></r>")], path := tmp_path / "x.xlsx")
    cells = openpyxl.load_workbook(path).active[2][:6]
    assert [cell.value for cell in cells] == ["0033", "9e42", 0.5, "seed", "=1+1", "<r><t>x</t></r>"]
    assert [cell.data_type for cell in cells] == ["s", "s", "n", "s", "s", "s"]


@pytest.mark.parametrize("suffix", [".nt", ".ttl"])
@pytest.mark.parametrize("predicate", [rdflib.OWL.sameAs, rdflib.SKOS.exactMatch])
def test_rdf_holds_the_links_and_nothing_else(tmp_path, suffix, predicate):
    write_links(LINKS, path := tmp_path / f"x{suffix}", LinkOptions(exact_match=predicate != rdflib.OWL.sameAs))
    expected = {(rdflib.URIRef(iri), predicate, rdflib.URIRef(f"{ITEM}{n}")) for n, iri in enumerate(IRIS, 1)}
    assert set(rdflib.Graph().parse(path)) == expected
    assert "# seed\n<urn:isbn:0033>" in path.read_text()
    assert "# unconfirmed\n" in path.read_text()


def test_an_alignment_has_the_usual_layout(tmp_path):
    write_links(LINKS, path := tmp_path / "x.rdf")
    cells = ElementTree.parse(path).findall("./{*}Alignment/{*}map/{*}Cell")
    assert [cell.find("{*}entity1").get(f"{{{rdflib.RDF}}}resource") for cell in cells] == IRIS
    assert [cell.findtext("{*}measure") for cell in cells] == ["0.9", "1.0", "0.99", "1.0", "0.6"]
    assert {cell.findtext("{*}relation") for cell in cells} == {"="}


def test_sssom_py_validates_and_reads_every_row(tmp_path):
    denials = [Link("0033", "é", Status.REJECTED, author="ann"), Link("-", "", Status.NO_COUNTERPART, author="ann")]
    bases = LinkOptions(source_base="https://example.org/s/", target_base="https://example.org/t/")
    write_links(LINKS, tmp_path / "x.sssom.tsv")
    write_links(denials, tmp_path / "not.sssom.tsv", bases)
    links, denied = run_outside(SSSOM_PY, tmp_path / "x.sssom.tsv", tmp_path / "not.sssom.tsv")
    links.sort(key=lambda row: row["object"])
    assert [(row["subject"], row["object"]) for row in links] == [(uri, f"{ITEM}{n}") for n, uri in enumerate(URIS, 1)]
    assert [(row["mapping_justification"], row["reviewer_id"], row["author_id"]) for row in links[:3]] == [
        ("semapv:CompositeMatching", "curator:zo%C3%AB%20k", ""),
        ("semapv:ManualMappingCuration", "", "curator:ann"),
        ("semapv:CompositeMatching", "", ""),
    ]
    assert {(row["subject"], row["predicate_modifier"], row["object"]) for row in denied} == {
        ("https://example.org/s/0033", "Not", "https://example.org/t/%C3%A9"),
        ("https://example.org/s/-", "", "https://w3id.org/sssom/NoTermFound"),
    }


def test_quickstatements(tmp_path):
    links = [Link("0033", ITEM + "1"), Link("Q2", "b", Status.UNCONFIRMED), Link("c", "Q3", Status.RETRACTED)]
    write_links(links, path := tmp_path / "x.qs", LinkOptions(wikidata_property="P214"))
    assert path.read_text() == 'Q1\tP214\t"0033"\nQ2\tP214\t"b" /* unconfirmed */\n-Q3\tP214\t"c"\n'


@pytest.mark.parametrize(
    ("name", "last", "cause"),
    [
        ("x.nt", Link("0033", ITEM + "1"), "source base IRI"),
        ("x.ttl", Link(ITEM + "1", ITEM + "2", Status.REJECTED), "cannot mark"),
        ("x.sssom.tsv", Link(ITEM + "1", ITEM + "2", Status.REJECTED), "file of their own"),
        ("x.qs", Link("http://example.org/a", "http://example.org/b"), "Wikidata item"),
        ("x.qs", Link("http://example.org/a/*b", "Q1"), "cannot hold"),
        ("x.xlsx", Link("a" * 40_000, "b"), "Write TSV"),
    ],
)
def test_a_failure_leaves_the_earlier_file(tmp_path, name, last, cause):
    (path := tmp_path / name).write_text("earlier")
    with pytest.raises(KgalignError, match=f"{name}: .*{cause}"):
        write_links([*LINKS, last], path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("x.json", LinkOptions(), "must be one of"),
        ("absent/x.tsv", LinkOptions(), "folder does not exist"),
        ("x.nt", LinkOptions(source_base="not an IRI"), "absolute IRI"),
        ("x.sssom.tsv", LinkOptions(source_base="http://example.org/"), "target base IRI"),
        ("x.qs", LinkOptions(wikidata_property="214"), "looks like P214"),
    ],
)
def test_output_is_checked_before_a_run(tmp_path, name, options, cause):
    check_output(tmp_path / "x.tsv", LinkOptions(), graph("1"), graph("2"))
    with pytest.raises(KgalignError, match=cause):
        check_output(tmp_path / name, options, graph("1"), graph("2"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [format_.suffix for format_ in FORMATS])
def test_memory_does_not_grow_with_the_links(tmp_path, suffix):
    links = (Link(f"http://example.org/{n:04000}", f"{ITEM}{n + 1}") for n in range(500))
    tracemalloc.start()
    write_links(links, path := tmp_path / f"x{suffix}")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert path.exists()
    assert peak < 500 * 4000 / 2


def test_candidates_are_each_sources_best_ten(tmp_path):
    scores = np.linspace(0.5, 1e-9, 13, dtype=np.float32)
    pairs = np.array([[0] * 12 + [1], [*range(12), 0]], np.int32)
    candidates = Candidates(*pairs, scores, scores, np.empty((13, 0), np.float32), ())
    write_candidates(candidates, graph('a"', "b"), graph(*"abcdefghijkl"), path := tmp_path / "c.tsv")
    rows = rows_of(path, dialect="excel-tab")
    assert [row["rank"] for row in rows] == [*map(str, range(1, 11)), "1"]
    assert rows[0] == {"source_id": 'a"', "target_id": "a", "probability": "0.5", "rank": "1"}
    assert rows[-1]["probability"] == "1e-09"


def test_comparing_gives_each_links_earlier_status():
    before = [Link("a", "1"), Link("b", "2", Status.UNCONFIRMED), Link("c", "3", source_name="C")]
    after = [Link("a", "1"), Link("b", "2", Status.CONFIRMED), Link("c", "4")]
    retracted = Link("c", "3", Status.RETRACTED, source_name="C")
    earlier = [Status.SEED, Status.UNCONFIRMED, None, Status.SEED]
    assert list(compared(before, after)) == list(zip([*after, retracted], earlier, strict=True))

"""Files of links as people and other tools write them, and matching their ids to two graphs."""

import gzip

import pytest

from reasoning.errors import InputError
from reasoning.formats.builder import GraphBuilder
from reasoning.formats.links.reading import read_links
from reasoning.formats.links.resolving import resolve_links
from reasoning.links import Link, Status
from tests.needs import shared
from tests.reasoning.formats.links.test_writing import graph

SSSOM = """#curie_map:
#  NO: http://a.org/
#  b: "http://b.org/"
subject_id\tpredicate_id\tpredicate_modifier\tobject_id\tmapping_justification
NO:1\tskos:exactMatch\t\tb:1\tsemapv:LexicalMatching
NO:2\tskos:exactMatch\tNot\tb:2\tsemapv:ManualMappingCuration
NO:3\tskos:exactMatch\t\tsssom:NoTermFound\tsemapv:ManualMappingCuration
NO:4\tskos:broadMatch\t\tb:4\tsemapv:ManualMappingCuration
"""
ALIGNMENT = """<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment{}"
xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><Alignment><map><Cell><entity1 rdf:resource="http://a.org/1"/>
<entity2 rdf:resource="http://b.org/1"/><relation> = </relation></Cell></map><map><Cell><relation>&lt;</relation>
<entity1 rdf:resource="http://a.org/2"/><entity2 rdf:resource="http://b.org/2"/></Cell></map></Alignment></rdf:RDF>"""


@pytest.fixture
def read(tmp_path):
    def claims(name, content):
        (tmp_path / "stored").write_bytes(content if isinstance(content, bytes) else content.encode())
        claims.warnings = []
        links = read_links(tmp_path / "stored", name=name, warn=claims.warnings.append)
        return [(link.source_id, link.target_id, link.status) for link in links]

    return claims


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.tsv", "source_id\ttarget_id\n0033\tbé\n"),
        ("x.tsv.gz", gzip.compress("source_id\ttarget_id\n0033\tbé".encode())),
        ("ent_links", "0033\tbé\n"),
        ("x.csv", "\ufeffTarget ID;Source ID;Probability\r\n\r\nbé ; 0033;0,5\r\n;;\r\n"),
        ("x.csv", "Our links,\nsource_id,target_id\n0033,bé\nsource_id,target_id\n"),
        ("x.txt", "SOURCE_ID\tTARGET_ID\r0033\tbé\r".encode("utf-16")),
        ("x.md", "| source_id | target_id |\n|---|---|\n| 0033 | bé |\n"),
        ("x.csv", "source_id,target_id,score\nstring,string,float\n0033,bé,1\nTotal,,1\n"),
        ("x.csv", "ltable_id,rtable_id,label\n0033,bé,1\n"),
        ("x.csv", "source,target,label\n0033,bé,Paris\n"),
    ],
)
def test_tables_as_people_save_them(read, name, content):
    assert read(name, content) == [("0033", "bé", "seed")]


def test_a_header_of_ids_outweighs_cells_that_another_separator_would_cut(read):
    links = read("x.tsv", "source_id\ttarget_id\nisbn;id;1\ta\nisbn;id;2\tb\n")
    assert links == [("isbn;id;1", "a", "seed"), ("isbn;id;2", "b", "seed")]


def test_an_unmarked_row_among_marked_links_is_no_link(read):
    assert read("x.csv", "source_id,target_id,status\na,1,\nb,2,confirmed\n") == [("b", "2", "confirmed")]
    assert read.warnings == ["x.csv: left out 1 row without a status"]
    assert read("x.csv", "source_id,target_id,status\na,1,\nb,2,rejected\n")[0] == ("a", "1", "seed")


def test_a_column_that_may_hold_verdicts_is_not_passed_over(read):
    with pytest.raises(InputError, match="line 1: the column 'keep' may say which rows are links"):
        read("x.csv", "source_id,target_id,status,keep\na,1,confirmed,no\nb,2,confirmed,\n")
    assert len(read("x.csv", "source_id,target_id,fold,note\na,1,0,no\nb,2,1,a twin\n")) == 2
    assert ["'fold'" in warning for warning in read.warnings] == [True]


def test_a_verdict_column_is_obeyed(read):
    links = read("x.csv", "source_id,target_id,Match?\na,1,YES\nb,2,0\nc,3,\nd,,yes\n")
    assert links == [("a", "1", "seed"), ("b", "2", "rejected")]
    assert read.warnings == ["x.csv: left out 1 row without a verdict", "x.csv: left out 1 row without two ids"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.csv", "source_id,target_id,status\na,b,seed\nc,d,maybe\n", "line 3: cannot tell whether 'maybe'"),
        ("x.csv", "a,b,0\nc,d,1\n", "line 1: .*source_id and target_id"),
        ("x.csv", "source_id,target_id\na,b\nc,d,e\n", "line 3: the row has 3 cells"),
        ("x.tsv", "", "empty"),
        ("x.tsv", "source_id\ttarget_id\n", "no links"),
        ("x.nt", "<http://a.org/1> <http://a.org/near> <http://b.org/1> .", "no links.*near"),
        ("x.qs", 'Q1\tP1\t"a"\nCREATE\n', "line 2: expected an item"),
        ("x.sssom.tsv", "#curie_map:\n#  a: [\nsubject_id\n", "not YAML"),
        ("x.sssom.tsv", "#curie_map: x\nsubject_id\n", "curie_map must"),
        ("x.sssom.tsv", "#license: x\nsubject_id\tobject_id\na:1\tb:1\n", "line 2: .*predicate_id"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(read, name, content, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        read(name, content)


@pytest.mark.parametrize("name", ["x.sssom.tsv", "x.tsv"])
def test_negative_sssom_rows_never_become_links(read, name):
    assert read(name, SSSOM) == [
        ("http://a.org/1", "http://b.org/1", "seed"),
        ("http://a.org/2", "http://b.org/2", "rejected"),
        ("http://a.org/3", "", "no counterpart"),
    ]
    assert "skos:broadMatch" in read.warnings[0]


def test_sssom_as_a_spreadsheet_saves_it(read):
    saved = SSSOM.replace('#  b: "http://b.org/"', '"#  b: ""http://b.org/"""\t\t\nA title').replace("\n", "\r\n")
    assert read("x.sssom.tsv", saved) == read("x.sssom.tsv", "A title\n" + SSSOM) == read("x.sssom.tsv", SSSOM)


def test_an_sssom_status_survives_a_no_break_space(read):
    table = "subject_id\tpredicate_id\tobject_id\tcomment\na:1\tskos:exactMatch\tb:1\tstatus:\xa0unconfirmed\n"
    assert read("x.sssom.tsv", table) == [("a:1", "b:1", "unconfirmed")]


@pytest.mark.parametrize("end", ["", "#"])
def test_the_alignment_namespace_with_and_without_its_hash(read, end):
    assert read("x.rdf", ALIGNMENT.format(end)) == [("http://a.org/1", "http://b.org/1", "seed")]
    assert "'<'" in read.warnings[0]


def test_an_alignment_that_is_not_quite_rdf(read):
    loose = ALIGNMENT.format("").replace("<Cell>", "<Cell cid='1'>").replace("</map><map>", "").replace("&lt;", "=")
    loose = loose.replace('<entity2 rdf:resource="http://b.org/2"/>', '<entity2><Instance rdf:about="b:2"/></entity2>')
    assert read("x.xml", loose) == [("http://a.org/1", "http://b.org/1", "seed"), ("http://a.org/2", "b:2", "seed")]
    with pytest.raises(InputError, match=r"line 4: .*cut short"):
        read("x.rdf", loose[:-12])
    with pytest.raises(InputError, match=r"line 3: .*unbound prefix"):
        read("x.rdf", loose.replace("<relation> = </relation>", "<x:y/>"))


def test_an_alignment_in_turtle(read):
    prefix = "@prefix : <http://knowledgeweb.semanticweb.org/heterogeneity/alignment#> ."
    assert read("x.ttl", prefix + '[] a :Cell; :entity1 <a:1>; :entity2 <b:1>; :relation "=" .') == [
        ("a:1", "b:1", "seed")
    ]


def test_only_identity_between_named_things_is_a_link(read):
    turtle = "@prefix owl: <http://www.w3.org/2002/07/owl#> . <a:1> owl:sameAs <b:1>, [] ; owl:differentFrom <b:2> ."
    assert read("x.ttl", turtle) == [("a:1", "b:1", "seed"), ("a:1", "b:2", "rejected")]
    assert "blank node" in read.warnings[0]


@pytest.mark.parametrize(
    ("name", "positive"),
    [
        ("layouts/doremus_ht_alignment.rdf", 238),
        ("sssom/mp-hp-exact-0.0.1.sssom.tsv", 42),
        ("sssom/foodie-inc-2022-05-01.sssom.tsv", 3),
        ("sssom/no_term_found.sssom.tsv", 1),
        ("sssom/curie_map.sssom.tsv", 3),
    ],
)
def test_published_files(name, positive):
    links = [link for link in read_links(shared(f"formats/{name}"), warn=str) if link.status.positive]
    assert len(links) == positive
    assert all(link.source_id.startswith("http") and link.target_id.startswith("http") for link in links)


def test_unknown_ids_are_reported_and_denials_are_kept_apart():
    links = [Link("a", "1"), Link("a", "1"), Link("z", "2"), Link("b", "1", Status.REJECTED)]
    links += [Link("c", "", Status.NO_COUNTERPART), Link("b", "2", Status.RETRACTED)]
    resolved = resolve_links(links, graph("a", "b", "c"), graph("1", "2"), "s.tsv")
    known = resolved.known
    assert (known.confirmed.tolist(), known.rejected.tolist(), known.unmatched.tolist()) == ([[0, 0]], [[1, 0]], [2])
    assert resolved.warnings == ["s.tsv: left out 1 of 6 links: 1 unknown id in the source graph ('z')"]


def test_a_rejection_prevails_over_a_link():
    resolved = resolve_links([Link("a", "1"), Link("a", "1", Status.REJECTED)], graph("a"), graph("1"), "s.tsv")
    assert (len(resolved.known.confirmed), len(resolved.known.rejected)) == (0, 1)
    assert "contradicts" in resolved.warnings[0]


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [(["1a", "2b"], "swapped"), (["1a", "2b", "33", "2a"], "swapped"), (["x1", "ay"], r"none .*'x'.*'y'")],
)
def test_a_file_that_does_not_fit_is_refused(pairs, cause):
    with pytest.raises(InputError, match=cause):
        resolve_links([Link(*pair) for pair in pairs], graph("a", "b", "3"), graph("1", "2", "3"), "s.tsv")


def test_same_as_holds_in_both_directions():
    links = [Link("1", "a", either_way=True), Link("a", "1", either_way=True), Link("2", "b", either_way=True)]
    assert resolve_links(links, graph("a", "b"), graph("1", "2"), "s.nt").links == [Link("a", "1"), Link("b", "2")]


@pytest.mark.parametrize(
    ("spelled", "ids", "found"),
    [
        ("http://a.org/%C3%A9", ["http://a.org/é", "http://a.org/%C3%A9"], "http://a.org/%C3%A9"),
        ("http://a.org/%22%C3%A9", ["http://a.org/%22é"], "http://a.org/%22é"),
        ("http://a.org/%2541", ["http://a.org/%41", "http://a.org/A"], None),
        ("<http://a.org/1>", ["http://a.org/1"], "http://a.org/1"),
        ("http://other.org/1", ["http://a.org/1"], None),
        ("7", ["http://a.org/7"], "http://a.org/7"),
        ("7", ["http://a.org/x/7", "http://a.org/y/7"], None),
        ("33", ["0033"], None),
        ("cafe\u0301", ["caf\u00e9"], "caf\u00e9"),
        ("http://a.org/e%CC%81", ["http://a.org/e\u0301"], "http://a.org/e\u0301"),
        ("http://purl.obolibrary.org/obo/HP_0001", ["HP:0001"], "HP:0001"),
    ],
)
def test_ids_in_another_spelling(spelled, ids, found):
    resolved = resolve_links([Link("ok", "1"), Link(spelled, "2")], graph("ok", *ids), graph("1", "2"), "s.tsv")
    assert [link.source_id for link in resolved.links[1:]] == ([found] if found else [])
    assert any("end of an IRI" in warning for warning in resolved.warnings) == (found in ("http://a.org/7", "HP:0001"))


def test_iris_of_two_sites_do_not_both_claim_a_bare_id():
    links = [Link("http://a.org/1", "http://b.org/7"), Link("http://a.org/2", "http://c.org/7"), Link("2", "8")]
    resolved = resolve_links(links, graph("1", "2"), graph("7", "8"), "s.nt")
    assert resolved.links == [Link("2", "8")]


def test_a_blank_node_is_never_linked():
    builder = GraphBuilder(absolute_ids=True)
    builder.entity("_:b", "B", blank=True)
    with pytest.raises(InputError, match="unknown id"):
        resolve_links([Link("_:b", "1")], builder.build(), graph("1"), "s.tsv")

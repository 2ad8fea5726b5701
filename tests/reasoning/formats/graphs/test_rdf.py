import bz2
import gzip
import lzma

import pytest

from reasoning.errors import Cancelled
from reasoning.formats import options
from reasoning.formats.graphs import read_graph, read_pair
from tests.reasoning.formats.graphs.contents import attributes, names, relations, warned, whole, workbook, zipped

PREFIXES = """@prefix : <http://e/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
"""
TURTLE = PREFIXES + ':q1 rdfs:label "Zürich" ; :in :Switzerland ; :at [ :zip "8001" ] .\n'
XML = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e/">\n{}\n</rdf:RDF>'
PLACE = XML.format('<e:Place rdf:about="http://e/q1"><e:name>Zürich</e:name></e:Place>')


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("G.TTL.GZ", gzip.compress(TURTLE.encode())),
        ("g.ttl.bz2", bz2.compress(TURTLE.encode())),
        ("g.ttl.xz", lzma.compress(TURTLE.encode())),
        ("unpacked by the browser.ttl.gz", TURTLE),
        ("g.zip", zipped({"dump/g.ttl": TURTLE, "README.md": "x", "Thumbs.db": "x", "__MACOSX/dump/._g.ttl": "x"})),
        ("g.zip", zipped({"g.ttl.gz": gzip.compress(TURTLE.encode())})),
        ("g.owl", TURTLE),
        ("g.nt", TURTLE),
        ("download", TURTLE),
        ("g.ttl", "\ufeff" + TURTLE.replace("\n", "\r\n")),
        ("g.ttl", TURTLE.encode("utf-16")),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_packing_and_suffix_make_no_difference(read, name, content):
    assert whole(read(name, content).graph) == whole(read("g.ttl", TURTLE).graph)


@pytest.mark.parametrize(
    "content",
    [
        ('\n<?xml version="1.0" encoding="ISO-8859-1"?>' + PLACE).encode("latin-1"),
        ('<?xml version="1.0" encoding="UTF-16"?>' + PLACE).encode("utf-16"),
        ("<!DOCTYPE r [<!ENTITY h 'http:'><!ENTITY e '&h;//e/'>]>" + PLACE.replace("http://e/q1", "&e;q1")).encode(),
    ],
    ids=["latin-1", "utf-16", "entities"],
)
def test_xml_as_older_ontologies_have_it(read, content):
    assert names(read("g.owl", content)) == {"http://e/q1": "Zürich"}


@pytest.mark.parametrize(
    ("statements", "options", "name"),
    [
        (':x rdfs:label "B" ; skos:prefLabel "P" ; skos:altLabel "A"', {}, "P"),
        (':x rdfs:label "Genf"@de, "Geneva"@en, "Genève"@fr', {}, "Geneva"),
        (':x rdfs:label "Genf"@de, "Geneva"@en, "Genève"@fr-CH', {"language": "FR"}, "Genève"),
        (':x rdfs:label "B" ; :code "C"', {"label_properties": ("ex:code",)}, "C"),
        (':x rdfs:label " " ; foaf:name "F"', {}, "F"),
        ('@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . :x xl:prefLabel [ xl:literalForm "X" ]', {}, "X"),
        (':x :hasName "N"', {}, "N"),
        (':x :given_name "Ada" ; :surname "Byron" ; :title "Lady"', {}, "Ada Byron"),
        (':x rdfs:label "L"^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#langString>', {}, "L"),
    ],
)
def test_the_preferred_name(read, statements, options, name):
    assert names(read("g.ttl", f"{PREFIXES}{statements} .", **options)) == {"http://e/x": name}


def test_a_wiki_s_titles_outrank_its_infoboxes(read):
    pages = "".join(
        f'<http://e/Paris_({a}{b})> foaf:name "Paris" ; :title "Mayor" .' for a in "abcdef" for b in "ghijkl"
    )
    graph = read("g.ttl", PREFIXES + pages).graph
    assert graph.names[0] == "Paris (ag)"
    assert [term.name for term, naming in zip(graph.predicates, graph.naming, strict=True) if naming] == ["name"]


UUID = "89968c38-e58b-3eac-a085-8f075b5646d"
TITLES = ["Paris", "Rome", "Oslo", "Bern", "Lima", "Kyiv", "Riga", "Baku", "Doha", "Suva"]


@pytest.mark.parametrize(
    ("tails", "expected"),
    [
        (["AC/DC_Lane", "S%C3%A3o_Paulo", "100%_Pure"], ["AC/DC Lane", "São Paulo", "100% Pure"]),
        (["U2", "1984", "9/11_(film)", *TITLES], ["U2", "1984", "9/11 (film)", *TITLES]),
        (["person/Ada", "Rome", "Oslo", "Bern/", "Lima#this"], ["Ada", "Rome", "Oslo", "Bern", "Lima"]),
        (["Q42", "Rome"], [None, "Rome"]),
        (["m.04bs7__", "m.0sgtz", "m.01x2", "m.0d9jr", "m.0_abc"], [None] * 5),
        (["person1-Person730", "person1-Address730"], [None] * 2),
        (["item_1", "item_2", "17"], [None] * 3),
        ([f"{UUID}1", f"{UUID}1/casting/1", f"{UUID}1/dedication", f"{UUID}2/dedication"], [None] * 4),
    ],
)
def test_only_readable_tails_are_names(read, tails, expected):
    found = names(read("g.nt", "".join(f'<http://e/{tail}> <http://e/p> "v" .\n' for tail in tails)))
    assert [found[f"http://e/{tail}"] for tail in tails] == expected


def test_iris_without_a_slash(read):
    found = names(read("g.nt", "<urn:place:Rome> <urn:p> <urn:isbn:0141439580> ."))
    assert found == {"urn:place:Rome": "Rome", "urn:isbn:0141439580": None}


def test_blank_node_labels_and_relative_iris_say_nothing_about_sameness(read):
    content = "@prefix : <#> . _:alder <http://e/p> :Birch, <http://e/Elm>, <> ."
    reading, other = read("g.ttl", content), read("h.ttl", content).graph
    graph = reading.graph
    assert [graph.ids[entity] for entity, _ in graph.same_iris(other)] == ["http://e/Elm"]
    assert [name for name, blank in zip(graph.names, graph.blank, strict=True) if blank] == [None]
    assert names(reading).keys() == {"#Birch", "http://e/Elm", "<>"}
    assert warned(reading, "Relative IRIs")
    assert "http://b/doc#Birch" in read("g.ttl", content, base_iri="http://b/doc").graph.ids


def test_an_image_in_an_iri_is_a_value(read):
    image = "data:" + "x" * 3000
    graph = read("g.ttl", f"{PREFIXES} :a :shows <{image}> . :b :near :a ; :size 1 .").graph
    assert attributes(graph) == {("http://e/a", "http://e/shows", image), ("http://e/b", "http://e/size", "1")}
    assert relations(graph) == {("http://e/b", "http://e/near", "http://e/a")}


def test_schema_org_is_read_without_being_fetched(read):
    content = '{"@context": "https://schema.org", "id": "http://e/1", "name": "Alder"}'
    assert names(read("g.json", content)) == {"http://e/1": "Alder"}


def test_json_numbers_are_not_rewritten(read):
    graph = read("g.json", '{"@id": "http://e/1", "http://e/size": [87.88, 0.001, -1200.5, 7, "9E1"]}').graph
    assert {value.text for value in graph.values} == {"87.88", "0.001", "-1200.5", "7", "9E1"}


LAUGHS = [f'<!ENTITY a{level + 1} "{f"&a{level};" * 10}">' for level in range(9)]
LAUGHING = XML.format("<e:A><e:p>&a9;</e:p></e:A>")
REFUSALS = {
    "cut short": ("g.ttl", TURTLE[:-9], "g.ttl, line 3: the file ends in the middle"),
    "XML cut short": ("g.rdf", PLACE[:-10], "cut short"),
    "not RDF/XML": ("g.rdf", XML.format("\n<e:A>text</e:A>\n\n"), "g.rdf, line 3: "),
    "plain XML": ("g.xml", '<?xml version="1.0"?><trees><tree id="1"/></trees>', "plain XML, not RDF/XML"),
    "plain JSON": ("g.json", '[{"id": 1, "name": "Alder"}]', "plain JSON, not JSON-LD"),
    "JSON lines": ("g.jsonl", '{"@id": "e:1"}\n{"@id": "e:2"}', "line 2: it holds several JSON values"),
    "a comment in JSON": ("g.json", '{"@id": "e:1"\n// mine\n}', "line 2: it is not valid JSON"),
    "OWL/XML": ("g.owl", '<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "OWL/XML"),
    "not UTF-8": ("g.ttl", TURTLE.encode("latin-1"), "line 3: it is not UTF-8 text; name its encoding"),
    "XML not in UTF-8": ("g.rdf", PLACE.encode("latin-1"), "line 2: it is not utf-8 text"),
    "gzip cut short": ("g.ttl.gz", gzip.compress(TURTLE.encode())[:-9], "damaged or cut short"),
    "several members": ("g.zip", zipped({"a.ttl": TURTLE, "b.ttl": TURTLE}), "choose one of: a.ttl, b.ttl"),
    "remote context": ("g.jsonld", '{\n"@context": "context.jsonld"}', "line 2: the context context.jsonld lies"),
    "outside entity": ("g.rdf", '<!DOCTYPE r [<!ENTITY a9 SYSTEM "g.txt">]>' + LAUGHING, "no other file is read"),
    "entities": ("g.rdf", f'<!DOCTYPE r [<!ENTITY a0 "ha">{"".join(LAUGHS)}]>{LAUGHING}', "limit of 10,000 characters"),
    "entities backwards": (
        "g.rdf",
        f'<!DOCTYPE r [{"".join(LAUGHS[::-1])}<!ENTITY a0 "{"ha" * 99}">]>{LAUGHING}',
        "limit",
    ),
    "deep XML": ("g.rdf", XML.format("<e:A><e:p>" * 9999), "limit of 500 levels"),
    "deep JSON": ("g.jsonld", '{"e:p":' * 9999, "limit of 500 levels"),
    "deep triples": ("g.ttl", PREFIXES + ":a :p <<( " * 9999, "limit of 500 levels"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusals_name_the_place_and_cause(refusal, case):
    name, content, message = REFUSALS[case]
    assert message in refusal(name, content)


@pytest.mark.parametrize(
    ("limit", "name", "message"),
    [
        ("MAX_FILE_BYTES", "g.nt.gz", "for a file"),
        ("MAX_UNPACKED_BYTES", "g.nt.gz", "unpacked, it is past the limit"),
        ("MAX_UNPACKED_BYTES", "g.zip", "unpacked, it is past the limit"),
        ("RATIO_APPLIES_FROM_BYTES", "g.nt.gz", "400 times its size"),
        ("MAX_TABLE_BYTES", "t.csv.gz", "for this format"),
        ("MAX_TABLE_BYTES", "t.xlsx", "for a table"),
        ("MAX_UNPACKED_BYTES", "t.xlsx", "unpacked, it is past the limit"),
    ],
)
def test_size_limits(refusal, monkeypatch, limit, name, message):
    monkeypatch.setattr(options, limit, 100)
    content = b" " * 2_000_000
    packed = {"g.zip": zipped({"g.nt": content}), "t.xlsx": workbook(S=[["id", "name"], [1, "Alder"]])}
    assert message in refusal(name, packed.get(name) or gzip.compress(content))


def test_an_archive_s_files_are_counted(read, refusal, monkeypatch):
    monkeypatch.setattr(options, "MAX_ARCHIVE_MEMBERS", 2)
    assert names(read("g.zip", zipped({"g.ttl": TURTLE, "README": ""})))
    assert "limit of 2 files" in refusal("g.zip", zipped({"g.ttl": TURTLE, "README": "", "LICENSE": ""}))


def test_reading_can_be_cancelled_from_inside_the_parser(tmp_path):
    (tmp_path / "g.nt").write_text(f'<e:a> <e:p> "{"x" * 999}" .\n' * 3000)

    def progress(step, done=0, total=0):
        if total and done == total:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_graph(tmp_path / "g.nt", progress=progress)


CODED = {
    "p/ent_ids_1": "0\thttp://a/Rom\n1\thttp://a/Italien\n",
    "p/ent_ids_2": "2\thttp://b/Rome\n3\thttp://b/Italy\n",
    "p/rel_ids_1": "0\thttp://a/in\n",
    "p/triples_1": "0\t0\t1\n",
    "p/triples_2": "2\t1\t3\n",
    "p/attr_triples_2": '2\thttp://b/motto\t"S\\"P"@la\n',
    "p/sup_pairs": "0\t2\n",
    "p/ref_pairs": "1\t3\n",
}
SPELLED = {
    "rel_triples_1": "http://a/Rom\thttp://a/in\thttp://a/Italien\r\n",
    "rel_triples_2": "http://b/Rome\thttp://b/in\thttp://b/Italy\n",
    "attr_triples_2": 'http://b/Rome\thttp://b/motto\tS"P\n',
    "ent_links": "http://a/Rom\thttp://b/Rome\nhttp://a/Italien\thttp://b/Italy\n",
    "721_5fold/1/train_links": "http://a/Rom\thttp://b/Rome\n",
    "721_5fold/1/test_links": "http://a/Italien\thttp://b/Italy\n",
    "721_5fold/2/train_links": "http://a/Italien\thttp://b/Italy\n",
}


@pytest.mark.parametrize("members", [CODED, SPELLED])
def test_an_archive_of_two_graphs(tmp_path, members):
    (tmp_path / "pair.zip").write_bytes(zipped(members))
    pair = read_pair(tmp_path / "pair.zip")
    assert relations(pair.source.graph) == {("http://a/Rom", "http://a/in", "http://a/Italien")}
    assert attributes(pair.target.graph) == {("http://b/Rome", "http://b/motto", 'S"P')}
    assert [(link.source_id, link.target_id) for link in pair.seeds] == [("http://a/Rom", "http://b/Rome")]
    assert [(link.source_id, link.target_id) for link in pair.reference] == [("http://a/Italien", "http://b/Italy")]


def test_an_unknown_code_in_an_archive(refusal):
    content = zipped(CODED | {"p/triples_1": "0\t0\t1\n0\t0\t7\n"})
    assert "pair.zip (p/triples_1), line 2: '7' is not in" in refusal("pair.zip", content, member="p/triples_1")

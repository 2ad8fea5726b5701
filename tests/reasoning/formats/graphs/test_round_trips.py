import csv
import io
from unicodedata import normalize

import pyoxigraph as ox
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from reasoning.changes import Changes, compare
from reasoning.errors import InputError
from reasoning.formats.builder import GraphBuilder
from reasoning.formats.snapshot import load_snapshot, save_snapshot
from tests.reasoning.formats.graphs.contents import attributes, relations, whole

QUICK = settings(
    derandomize=True, deadline=None, max_examples=25, database=None, suppress_health_check=list(HealthCheck)
)

texts = st.text(st.sampled_from("ab Z09,;|\t\n\"'\\<>&=#é北😀"), min_size=1, max_size=8).map(
    lambda text: normalize("NFC", text)
)
iris = st.sampled_from(["Ada", "Q1", "São_Paulo", "a/b", "x%20y"]).map(lambda tail: ox.NamedNode(f"http://e/{tail}"))
predicates = st.sampled_from(["p", "q", "name"]).map(lambda tail: ox.NamedNode(f"http://e/{tail}"))
literals = st.builds(ox.Literal, texts.filter(str.strip), language=st.sampled_from([None, "en", "zh-hans"]))
triples = st.lists(st.builds(ox.Triple, iris, predicates, iris | literals), min_size=1, max_size=10)


@pytest.mark.parametrize("suffix", ["nt", "nq", "ttl", "trig", "rdf", "jsonld"])
@QUICK
@given(written=triples)
def test_rdf_is_read_as_it_was_written(read, suffix, written):
    graph = read(f"g.{suffix}", ox.serialize(written, format=ox.RdfFormat.from_extension(suffix))).graph
    plain = {
        kind: {(s.value, p.value, o.value) for s, p, o in written if type(o) is kind}
        for kind in (ox.Literal, ox.NamedNode)
    }
    assert (attributes(graph), relations(graph)) == (plain[ox.Literal], plain[ox.NamedNode])


@settings(QUICK, max_examples=100)
@given(
    rows=st.lists(st.tuples(*[texts.map(str.strip).filter(bool)] * 2), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_table_is_read_as_it_was_written(read, rows, separator, quoting):
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator, quoting=quoting)
    writer.writerows([("id", "name", "note"), *((f"0{number}", *row) for number, row in enumerate(rows))])
    expected = {
        (f"0{n}", header, cell)
        for n, row in enumerate(rows)
        for header, cell in zip(("name", "note"), row, strict=True)
    }
    assert attributes(read("t.csv", stream.getvalue()).graph) == expected


@QUICK
@given(written=triples, random=st.randoms(use_true_random=False))
def test_order_and_blank_node_labels_leave_no_trace(read, written, random):
    def shuffled(label):
        lines = [f"{s} {p} _:{label}{n} .\n_:{label}{n} {p} {o} .\n" for n, (s, p, o) in enumerate(written)]
        return read("g.nt", "".join(random.sample(lines, len(lines)))).graph

    assert whole(shuffled("a")) == whole(shuffled("other"))


@settings(QUICK, max_examples=200)
@given(
    suffix=st.sampled_from(["csv", "tsv", "txt", "ttl", "rdf", "jsonld", "xlsx", "zip"]),
    parts=st.lists(
        st.sampled_from([*'\n\n\r,,;\t\t"<>{}[]#:. 1aé\0', "id", "name", "<a:b> ", "s,p,o\n", "Total", "_:b "])
    ),
)
@example(suffix="csv", parts=['a,"b" c\n', '"'])
def test_any_text_is_read_or_refused(read, suffix, parts):
    try:
        graph = read(f"f.{suffix}", "".join(parts)).graph
    except InputError as error:
        assert str(error).startswith(f"f.{suffix}")
    else:
        assert graph.ids == sorted(set(graph.ids))
        assert "" not in graph.ids


@QUICK
@given(written=triples)
def test_a_snapshot_is_exact(read, written):
    graph, stream = read("g.nt", ox.serialize(written, format=ox.RdfFormat.N_TRIPLES)).graph, io.BytesIO()
    save_snapshot(graph, stream)
    stream.seek(0)
    assert whole(load_snapshot(stream)) == whole(graph)


facts = st.sets(st.tuples(st.sampled_from(["attribute", "relation"]), *[st.sampled_from("abcd")] * 3), max_size=6)


@settings(QUICK, max_examples=100)
@given(shared=facts, lost=facts, gained=facts)
def test_changes_are_the_entities_whose_own_triples_differ(shared, lost, gained):
    def built(stated):
        builder = GraphBuilder()
        for kind, *triple in stated:
            getattr(builder, kind)(*triple)
        return builder.build()

    old, new = built(shared | lost), built(shared | gained)
    changes, kept = compare(old, new), {*old.ids} & {*new.ids}
    assert {*changes.changed} == {subject for _, subject, _, _ in (shared | lost) ^ (shared | gained)} & kept
    assert ({*changes.added}, {*changes.removed}) == ({*new.ids} - kept, {*old.ids} - kept)
    assert changes.unchanged == len(kept) - len(changes.changed)


def test_another_name_is_a_change_even_with_the_same_triples(read):
    both = '<e:b> <e:short> "Oslo" ; <e:long> "Oslo kommune" . <e:c> <e:short> "Moss" ; <e:long> "Moss" .'
    old = read("g.ttl", f'<e:a> <e:short> "Bergen" . {both}', label_properties=("e:short", "e:long")).graph
    new = read("g.ttl", both, label_properties=("e:long", "e:short")).graph
    assert compare(old, new) == Changes(added=[], removed=["e:a"], changed=["e:b"], unchanged=1)


def test_a_change_behind_a_blank_node_is_its_owner_s_alone(read):
    content = '<e:a> <e:at> [ <e:in> [ <e:zip> "{}" ] ] . <e:b> <e:at> [ <e:in> [ <e:zip> "1" ] ] ; <e:near> <e:a> .'
    assert compare(read("g.ttl", content.format(1)).graph, read("g.ttl", content.format(2)).graph).changed == ["e:a"]

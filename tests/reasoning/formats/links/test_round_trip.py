"""Writing and then reading gives the same links, whatever the ids and names hold."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from reasoning.formats.links.iris import as_uri
from reasoning.formats.links.options import LinkOptions
from reasoning.formats.links.reading import read_links
from reasoning.formats.links.resolving import resolve_among
from reasoning.formats.links.writing import format_of, write_links
from reasoning.links import Link, Status

seeded = settings(derandomize=True, max_examples=40, deadline=None, database=None)
PIECES = [
    *"aZ0 =+-@'\",;|#/?&<>\\[]{}()^`!.:é龜ß😀",
    "\t",
    "\n",
    "%25",
    "%22",
    "%",
    "0033",
    "9e42",
    "_x0041_",
    "<r>",
    "</r>",
]
# Graphs hold no id with space around it, and nor do links.
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).map(str.strip).filter(bool)
iris = texts.map("http://example.org/id/{}".format)
times = st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1)).map(lambda t: t.replace(microsecond=0, tzinfo=UTC))
BASES = LinkOptions(source_base="https://example.org/s/", target_base="https://example.org/t#")


def links(sources, targets, statuses):
    link = st.builds(
        Link,
        sources,
        targets,
        st.sampled_from(sorted(statuses - {Status.NO_COUNTERPART})),
        st.none() | st.integers(0, 1000).map(lambda n: n / 1000),
        st.none() | texts,
        st.none() | texts,
        texts,
        times,
        st.booleans(),
    )
    distinct = (lambda one: as_uri(one.source_id), lambda one: as_uri(one.target_id))
    return st.lists(link, min_size=1, max_size=5, unique_by=distinct)


def pairs_after_round_trip(written, path, options):
    write_links(written, path, options)
    sources = [(link.source_id, number) for number, link in enumerate(written)]
    targets = [(link.target_id, number) for number, link in enumerate(written)]
    resolved = resolve_among(read_links(path, warn=pytest.fail), lambda: sources, lambda: targets, path.name)
    return resolved.known.confirmed.tolist()


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx"])
@seeded
@given(written=links(texts | iris, texts | iris, set(Status)))
def test_a_table_keeps_every_field(tmp_path_factory, suffix, written):
    path = tmp_path_factory.getbasetemp() / f"round{suffix}"
    write_links(written, path)
    assert read_links(path, warn=pytest.fail) == written


@pytest.mark.parametrize("suffix", [".nt", ".ttl", ".rdf", ".sssom.tsv"])
@pytest.mark.parametrize(("ids", "options"), [(iris, LinkOptions()), (texts, BASES)], ids=["IRIs", "bare ids"])
@seeded
@given(data=st.data())
def test_iri_formats_lead_back_to_the_same_entities(tmp_path_factory, suffix, ids, options, data):
    written = data.draw(links(ids, ids, format_of(".nt").statuses))
    path = tmp_path_factory.getbasetemp() / f"round{suffix}"
    assert pairs_after_round_trip(written, path, options) == [[number, number] for number in range(len(written))]
    if suffix != ".sssom.tsv":
        assert list(parse(path=path, format=RdfFormat.from_extension(suffix[1:]), lenient=False))


@pytest.mark.parametrize("suffix", [".rdf", ".sssom.tsv"])
@seeded
@given(written=links(iris, iris, format_of(".nt").statuses))
def test_status_survives_where_the_format_has_room(tmp_path_factory, suffix, written):
    path = tmp_path_factory.getbasetemp() / f"round{suffix}"
    write_links(written, path)
    assert [link.status for link in read_links(path)] == [link.status for link in written]


@seeded
@given(data=st.data(), flipped=st.booleans())
def test_quickstatements_lead_back_with_wikidata_on_either_side(tmp_path_factory, data, flipped):
    values = texts.filter(lambda text: not any(mark in text for mark in ("\t", "\n", "||")))
    written = data.draw(links(values, st.integers(1, 10**8).map("Q{}".format), format_of(".nt").statuses))
    if flipped:
        written = [replace(link, source_id=link.target_id, target_id=link.source_id) for link in written]
    found = pairs_after_round_trip(
        written, tmp_path_factory.getbasetemp() / "round.qs", LinkOptions(wikidata_property="P214")
    )
    assert found == [[number, number] for number in range(len(written))]

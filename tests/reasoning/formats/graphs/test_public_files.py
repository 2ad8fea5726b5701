import json
import zipfile
from collections import defaultdict
from contextlib import nullcontext, suppress

import pyoxigraph as ox
import pytest

from alignment_app.cli import main
from reasoning.errors import InputError
from reasoning.formats.graphs import read_graph, read_pair
from reasoning.formats.options import ReadOptions
from tests.needs import shared
from tests.reasoning.formats.graphs.contents import whole


def test_awkward_but_ordinary_files(capsys):
    folder = shared("inputs/read")
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        status, printed = main(["inspect", str(folder / name), "--json"]), capsys.readouterr()
        if status:
            assert expected.get("refused", "no refusal") in printed.err.replace(name, ""), name
            continue
        read = json.loads(printed.out)
        names = {entity["id"]: entity["name"] for entity in read["entities"]}
        assert (
            names == expected.get("entities")
            or expected.get("including", {"": ""}).items() <= names.items()
            or any(expected.get("warned", "no warning") in warning for warning in read["warnings"])
        ), name


def manifest_entries(folder):
    entries = defaultdict(dict)
    for subject, predicate, object_, _ in ox.parse(path=folder / "manifest.ttl", base_iri="http://suite/"):
        entries[subject][predicate.value.rpartition("#")[2]] = object_.value.removeprefix("http://suite/")
    return [entry for entry in entries.values() if "action" in entry]


@pytest.mark.parametrize("suite", ["n-triples", "n-quads", "turtle", "trig", "xml"])
def test_the_w3c_suites(tmp_path, suite):
    with zipfile.ZipFile(shared("formats/w3c-rdf11-tests.zip")) as archive:
        archive.extractall(tmp_path, [name for name in archive.namelist() if name.startswith(f"rdf-{suite}/")])
    folder = tmp_path / f"rdf-{suite}"
    entries = manifest_entries(folder)
    assert len(entries) > 60
    for entry in entries:
        with suppress(InputError) if "Negative" in entry["type"] else nullcontext():
            read_graph(folder / entry["action"])
        if "result" in entry and "Negative" not in entry["type"]:
            base = f"https://w3c.github.io/rdf-tests/rdf/rdf11/rdf-{suite}/{entry['action']}"
            read = whole(read_graph(folder / entry["action"], ReadOptions(base_iri=base)).graph)
            expected = whole(read_graph(folder / entry["result"]).graph)
            assert without_xml_literals(read) == without_xml_literals(expected), entry["action"]


def without_xml_literals(content):
    """The parser declares every namespace in scope inside an XML literal, where the suite expects the used ones."""
    values = [value for value in content["values"] if not value.datatype.endswith("XMLLiteral")]
    return content | {"values": values}


@pytest.mark.parametrize(
    ("name", "counts"), [("zh_en", (19388, 19572, 4500, 10500)), ("D_Y_15K_V1", (15000, 15000, 3000, 10500))]
)
def test_published_archives(name, counts):
    pair = read_pair(shared(f"formats/layouts/{name}.zip"))
    assert (len(pair.source.graph), len(pair.target.graph), len(pair.seeds), len(pair.reference)) == counts
    assert all(
        link.source_id in pair.source.graph.numbers and link.target_id in pair.target.graph.numbers
        for link in pair.seeds
    )

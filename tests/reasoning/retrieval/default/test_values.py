import numpy as np
import pytest

from reasoning.retrieval.default.literals import is_missing, read_literal
from tests.reasoning.retrieval.default.graphs import builder_of, links, made_up_words, pairs_of, run, table


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "2019-03-14",
            "14/03/2019",
            "3/14/2019",
            "14.03.2019",
            "14 Mar 2019",
            "March 14, 2019",
            "2019-03-14T00:00:00Z",
        ],
        ["1234.5", "1,234.5", "1.234,5", "1 234,5", "1234,50", "1.2345E+03", "１２３４.５"],
        ["99", "99.0", "$99", "99.00 usd", "99 €"],
        ["1234567", "1,234,567", "1.234.567"],
        ["87.88", "8.788E1"],
        ["www.example.org/a", "https://example.org/a/", "HTTP://WWW.EXAMPLE.ORG/a", "example.org/a"],
        ["O'Neill", "o’neill"],
    ],
)
def test_a_value_reads_the_same_however_it_is_written(spellings):
    assert len({read_literal(text).text for text in spellings}) == 1


@pytest.mark.parametrize(
    "texts", [("0033", "33"), ("1.234", "1234"), ("-5", "5"), ("12E3", "12000"), ("2019-03-14", "2019-03-15")]
)
def test_different_values_stay_different(texts):
    assert read_literal(texts[0]).text != read_literal(texts[1]).text


def test_a_mark_for_a_missing_value_is_no_value():
    assert all(map(is_missing, ["", " ", "n/a", "NaN", "None", "-"]))
    assert not any(map(is_missing, ["0", "Nancy"]))


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        (("0113 496 0112", "0113 496 0875"), ("+441134960112", "+44 (0)113 4960875")),
        (("X-2210", "X-7785"), ("X-2210", "X-7785")),
        (("1950-04-23", "1950-11-17"), ("23 April 1950", "17/11/1950")),
    ],
)
def test_a_value_separates_namesakes(mine, theirs):
    source = table({"a": ("Lee Park", {"one": mine[0]}), "b": ("Lee Park", {"one": mine[1]})})
    target = table({"x": ("Lee Park", {"other": theirs[1]}), "y": ("Lee Park", {"other": theirs[0]})})
    assert links(source, target) == {("a", "y"), ("b", "x")}


def test_namesakes_that_nothing_separates_are_left_unlinked():
    assert links(table({"s": "Lee Park"}), table({"x": "Lee Park", "y": "Lee Park"})) == set()


def people(prefix, columns, count=200):
    names, random = made_up_words(count, 2), np.random.default_rng(3)
    values = zip(random.integers(10**8, 10**9, count), random.integers(1900, 2000, count), strict=True)
    return {f"{prefix}{n}": (names[n], dict(zip(columns, map(str, row), strict=True))) for n, row in enumerate(values)}


def test_a_missing_value_is_no_evidence_and_a_contradicting_one_is():
    mine, theirs = people("s", ["passport", "born"]), people("t", ["p1", "p2"])
    theirs["t0"] = theirs["t0"][0]
    theirs["t1"] = theirs["t1"][0], {"p1": "555000111", "p2": "1850"}
    source, target = table(mine), table(theirs)
    found = run(source, target).candidates
    score = dict(zip(pairs_of(source, target, found), found.score, strict=True))
    assert score["s2", "t2"] > score["s0", "t0"] > score["s1", "t1"] + 3
    assert ("s0", "t0") in pairs_of(source, target, found.take(found.linked))


def test_the_attribute_map_is_learned():
    source, target = table(people("s", ["passport", "born"])), table(people("t", ["p1", "p2"]))
    found = {
        (source.predicates[m.source].id, target.predicates[m.target].id) for m in run(source, target).predicate_map
    }
    assert {pair for pair in found if pair[1] in ("p1", "p2")} == {("passport", "p1"), ("born", "p2")}


@pytest.mark.parametrize("blank", [True, False])
def test_values_behind_a_nameless_node_belong_to_its_owner(blank):
    words, graphs = made_up_words(60, 4), []
    for prefix in "st":
        builder = builder_of({}, plain=False)
        for n in range(30):
            builder.entity(f"{prefix}{n}")
            builder.entity(f"node {prefix}{n}", blank=blank)
            builder.relation(f"{prefix}{n}", f"{prefix} address", f"node {prefix}{n}")
            builder.attribute(f"node {prefix}{n}", f"{prefix} street", f"{words[n]} {words[30 + n]}")
        graphs.append(builder.build())
    owners, nodes = ({(f"{kind}s{n}", f"{kind}t{n}") for n in range(30)} for kind in ("", "node "))
    assert links(*graphs) == (owners if blank else owners | nodes)

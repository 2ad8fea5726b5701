import pytest

from reasoning.formats.builder import GraphBuilder
from reasoning.retrieval.lookup import Constraint, Lookup, Query


@pytest.fixture(scope="module")
def lookup():
    builder = GraphBuilder(absolute_ids=False)
    names = {"zrh": "Zürich", "film": "Zurich", "sea": "Maritime Museum", "c": "C", "cpp": "C++", "book": "1984"}
    for id_, name in (names | {"1984": "Other", "bj": "北京", "ohio": "Ohio"}).items():
        builder.entity(id_, name, aliases=["Peking"] * (id_ == "bj"))
    for number in range(300):
        builder.entity(f"s{number}", "Springfield")
        builder.attribute(f"s{number}", "zip", f"0{number}")
    builder.relation("s299", "state", "ohio")
    builder.attribute("sea", "opened", "1950")
    builder.type("zrh", "City")
    builder.type("film", "Film")
    return Lookup(builder.build())


def having(predicate, value):
    return (Constraint(predicate, (value,)),)


@pytest.mark.parametrize(
    ("query", "first", "sure"),
    [
        (Query("museum, MARITIME"), "sea", True),
        (Query("Maritme Museum"), "sea", False),
        (Query("Maritime"), "sea", False),
        (Query("Maritme Museum", constraints=having("opened", "1950.0")), "sea", True),
        (Query("Maritime Museum", constraints=having("opened", "1951")), "sea", False),
        (Query("peking"), "bj", True),
        (Query("北京"), "bj", True),
        (Query("c++"), "cpp", True),
        (Query("zurich", limit=1), "film", False),
        (Query("zurich", types=("City",)), "zrh", True),
        (Query("zurich", types=("City",), strictness="should"), "zrh", True),
        (Query("Ohio", types=("City",), strictness="should"), "ohio", False),
        (Query("Springfield", constraints=having("state", "Ohio")), "s299", True),
        (Query("Springfield", constraints=having("zip", "0277")), "s277", True),
        (Query(constraints=having("zip", "0277")), "s277", True),
        (Query("s12"), "s12", True),
        (Query("1984"), "1984", False),
    ],
)
def test_the_first_hit_is_sure_only_without_doubt(lookup, query, first, sure):
    hits = lookup.search(query)
    assert (lookup.graph.ids[hits[0].entity], hits[0].sure) == (first, sure)
    assert not any(hit.sure for hit in hits[1:])


@pytest.mark.parametrize(
    "query",
    [Query(""), Query("qqqq"), Query("zurich", ("City", "Film"), "all"), Query(constraints=having("zip", "277"))],
)
def test_nothing_is_found(lookup, query):
    assert lookup.search(query) == []

import html
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from alignment_app.models.alignments import Alignment
from alignment_app.models.cases import Case
from alignment_app.queries.cases import QUEUES, SORTS, queue_sizes
from alignment_app.queries.graphs import load_graph
from benchmarks.prepared import alignment_of, stored, user_called
from benchmarks.review_pace import prepare
from reasoning.pipeline import read_graph
from tests.alignment_app.reviewing import SOURCES, case, graph_of, number, propose, say, split_vote, towns


@pytest.fixture
def alignment(db, client):
    client.force_login(user_called("ada"))
    return towns()


def attribute(page, name):
    found = re.search(f'data-{name}="(.*?)"', page)
    return found and html.unescape(found[1])


def fragment(client, alignment, query=""):
    return client.get(f"{reverse('review_case', args=[alignment.pk])}?{query}").text


def post(client, alignment, page, kind, **fields):
    data = {"screen": attribute(page, "screen"), "kind": kind, **fields}
    return client.post(reverse("review_decide", args=[alignment.pk]), data)


@pytest.mark.parametrize("sort", ["", "-name", "-probability"])
@pytest.mark.parametrize("queue", ["unresolved", "all"])
def test_deciding_never_makes_the_queue_skip_a_case(alignment, client, queue, sort):
    waiting = set() if queue == "unresolved" else {number(alignment, "sure")}
    waiting |= {number(alignment, source) for source in SOURCES.keys() - {"sure"}}
    page = fragment(client, alignment, f"queue={queue}&sort={sort}")
    for _ in range(20):
        if not attribute(page, "case"):
            break
        waiting.discard(int(attribute(page, "case")))
        post(client, alignment, page, "no counterpart")
        page = fragment(client, alignment, attribute(page, "next"))
    assert not attribute(page, "case")
    assert waiting == set()


def test_decided_cases_are_walked_from_the_latest_and_skipped_ones_go_round(alignment, client):
    for kind, sources in ("no counterpart", ["odd", "lone"]), ("skipped", ["mill", "bank"]):
        for source in sources:
            say(alignment, "ada", kind, source)
    for queue, expected in ("decided", ["lone", "odd"]), ("skipped", ["mill", "bank", "mill"]):
        page = fragment(client, alignment, f"queue={queue}")
        for source in expected:
            assert attribute(page, "case") == str(number(alignment, source))
            post(client, alignment, page, "skipped")
            page = fragment(client, alignment, attribute(page, "next"))


def test_a_lease_keeps_a_case_from_others_until_it_lapses(alignment, client):
    first = attribute(fragment(client, alignment), "case")
    client.force_login(user_called("bob"))
    assert attribute(fragment(client, alignment), "case") != first
    Case.objects.update(held_until=timezone.now() - timedelta(seconds=1))
    assert attribute(fragment(client, alignment), "case") == first


def test_a_viewer_takes_no_lease_and_decides_nothing(alignment, client):
    client.force_login(user_called("vi"))
    page = fragment(client, alignment)
    assert not Case.objects.exclude(holder=None).exists()
    assert post(client, alignment, page, "skipped").status_code == 403


def test_a_screen_counts_only_unaltered_and_in_its_own_alignment(alignment, client):
    page, other = fragment(client, alignment), towns()
    assert post(client, other, page, "skipped").status_code == 409
    assert post(client, alignment, page.replace('data-screen="', 'data-screen="x'), "skipped").status_code == 400
    foreign = say(other, "ada", "skipped", "bank")
    assert client.post(reverse("review_undo", args=[alignment.pk, foreign.pk])).status_code == 404


@pytest.mark.parametrize("side", ["source", "target"])
def test_a_tab_from_before_a_new_graph_version_saves_nothing(alignment, client, side):
    page, earlier = fragment(client, alignment), say(alignment, "ada", "skipped", "sure")
    newer = stored(load_graph(getattr(alignment, side)), "Newer")
    Alignment.objects.filter(pk=alignment.pk).update(current_run=None, **{side: newer})
    assert post(client, alignment, page, "no counterpart").status_code == 409
    assert client.post(reverse("review_undo", args=[alignment.pk, earlier.pk])).status_code == 409
    assert alignment.decisions.count() == 1


@pytest.mark.parametrize(
    ("query", "sources"),
    [
        ("q=NÉWPORT", {"north", "south"}),
        ("q=镇市", {"bank"}),
        ("q=old mill", {"mill"}),
        ("type=0", {"bank"}),
        ("queue=split", {"bank"}),
        ("queue=all&least=90", {"sure"}),
        ("most=10", {"lone"}),
        ("queue=all&curator={bob}", {"odd"}),
    ],
)
def test_the_list_is_filtered(alignment, client, query, sources):
    split_vote(alignment)
    bob = say(alignment, "bob", "skipped", "odd").author_id
    rows = client.get(f"{reverse('case_list', args=[alignment.pk])}?{query.format(bob=bob)}").context["rows"]
    assert {source.identifier for _, source, _ in rows} == sources


def test_every_queue_is_as_long_as_its_tab_says_in_every_order(alignment, client):
    split_vote(alignment)
    say(alignment, "ada", "confirmed", "lone", "Zurich")
    say(alignment, "ada", "skipped", "odd")
    sizes = queue_sizes(alignment.current_run)
    for queue, sort in [*((queue, "") for queue in QUEUES), *(("decided", sort) for sort in SORTS)]:
        page = client.get(reverse("case_list", args=[alignment.pk]), {"queue": queue, "sort": sort})
        assert len(page.context["rows"]) == sizes[queue]
        assert bool(attribute(fragment(client, alignment, f"queue={queue}&sort={sort}"), "case")) == bool(sizes[queue])


@pytest.mark.parametrize(
    "query",
    [
        "case=x",
        "case=99999999999",
        "case=500",
        "choose=500",
        "order=1..2",
        "after=1&at=nan",
        "queue=decided&after=1&at=1e99",
        "least=inf",
        "q=%00",
    ],
)
def test_a_malformed_address_is_no_server_error(alignment, client, query):
    for name in "review", "case_list", "review_picture", "review_search":
        assert client.get(f"{reverse(name, args=[alignment.pk])}?{query}").status_code in (200, 400, 404)


def test_the_pages_explain_themselves_before_any_run(db, client):
    alignment = alignment_of(graph_of({"a": "A"}), graph_of({"b": "B"}), "New")
    client.force_login(user_called("admin"))
    for name in "review", "case_list":
        assert "no cases yet" in client.get(reverse(name, args=[alignment.pk])).text
    propose(alignment, {})
    assert "No candidate is left" in fragment(client, alignment)


def test_a_hub_is_cut_short_and_a_nameless_neighbour_is_called_by_its_values(db, client):
    spokes = [(f"n{n}", "in", "hub") for n in range(500)]
    source = graph_of({"hub": "Hub"}, [("event", "year", "1730")], [*spokes, ("hub", "created", "event")])
    alignment = alignment_of(source, graph_of({"Hub": "Hub"}), "Hubs")
    propose(alignment, {"hub": {"Hub": 1.0}})
    client.force_login(user_called("admin"))
    page = fragment(client, alignment, f"case={case(alignment, 'hub').source}")
    assert ">1730<" in page
    assert "all triples" in page
    assert len(page) < 20_000


def test_the_number_of_queries_does_not_grow_with_the_graphs(db, client):
    client.force_login(user_called("admin"))
    most = []
    for size in 150, 1500:
        alignment, counts = Alignment.objects.get(pk=prepare(size)), []
        page = fragment(client, alignment)
        for _ in range(4):
            target = re.search(r'data-target="(\d+)" class="chosen"', page)[1]
            with CaptureQueriesContext(connection) as queries:
                assert post(client, alignment, page, "confirmed", target=target).status_code == 200
                page = fragment(client, alignment, attribute(page, "next"))
            counts.append(len(queries))
        most.append(max(counts))
    assert max(most) <= 70


NESTED = """@prefix : <http://example.org/> .
:firm :name "Alder" ; :address [ :town "Leeds" ; :country "GB" ; :place [ :height "63" ] ] ; :size [ :staff "308" ] ."""
FLAT = "id,name,town,staff,height\nfirm,Alder,Leeds,327,63\n"


@pytest.mark.parametrize("nested_side", [0, 1])
def test_values_behind_blank_nodes_share_a_row_with_their_counterparts(db, client, tmp_path, nested_side):
    (tmp_path / "nested.ttl").write_text(NESTED)
    (tmp_path / "flat.csv").write_text(FLAT)
    graphs = [read_graph(tmp_path / "flat.csv").graph]
    graphs.insert(nested_side, read_graph(tmp_path / "nested.ttl").graph)
    alignment = alignment_of(*graphs, "Firms")
    source, target = (next(id_ for id_ in graph.ids if id_.endswith("firm")) for graph in graphs)
    propose(alignment, {source: {target: 1.0}})
    client.force_login(user_called("admin"))
    table = client.get(reverse("review_case", args=[alignment.pk])).context["table"]
    rows = {row.label: [value.mark + value.text for cell in row.cells for value in cell.values] for row in table.rows}
    address, size = ("", "") if nested_side else ("address › ", "size › ")
    assert rows == {
        f"{address}town": ["Leeds", "=Leeds"],
        f"{address}height": ["63", "=63"],
        f"{size}staff": ["327", "×308"] if nested_side else ["308", "×327"],
        "address › country": ["GB"],
    }


@pytest.mark.parametrize("confirmed", [True, False])
def test_a_duplicate_keeps_its_taken_partner_in_sight(alignment, client, confirmed):
    weak = {"Harbour": -2.5, "Far": -4.0, "Off": -5.0, "Town": -6.0}
    propose(alignment, {"north": {"Port": 16.0}, "south": {"Port": 6.0, **weak}})
    if confirmed:
        say(alignment, "ada", "confirmed", "north", "Port")
    page = client.get(reverse("review_case", args=[alignment.pk]), {"case": number(alignment, "south")})
    screen = page.context["screen"]
    assert [option.entity.identifier for option in screen.columns] == ["Port", "Harbour", "Far"]
    assert screen.lost.rival.source.identifier == "north"
    assert screen.must_pick
    assert "may be a duplicate" in page.text
    assert "may be a duplicate" not in fragment(client, alignment, f"case={number(alignment, 'north')}")


def test_a_lesser_candidate_is_not_promoted_for_being_taken(alignment, client):
    propose(alignment, {"north": {"Port": 9.2}, "south": {"Port": 9.0, "Far": 2.0}, "mill": {"Far": 12.0}})
    page = client.get(reverse("review_case", args=[alignment.pk]), {"case": number(alignment, "south")})
    assert [option.entity.identifier for option in page.context["screen"].columns] == ["Port", "Far"]
    assert "may be a duplicate" not in page.text


def test_a_queue_that_is_reordered_by_a_search_says_why(alignment, client):
    def confirm(source, target):
        page = fragment(client, alignment, f"case={number(alignment, source)}")
        return post(client, alignment, page, "confirmed", target=number(alignment, target)).json()["news"]

    assert "Search has found" in confirm("lone", "Zurich")
    assert confirm("bank", "City") == ""


@pytest.mark.parametrize(("text", "count"), [("moulin", "1 case"), ("newport", "2 cases")])
def test_the_bar_counts_in_good_english(alignment, client, text, count):
    page = client.get(reverse("review", args=[alignment.pk]), {"queue": "all", "q": text}).text
    assert re.search(rf"\b{count}\b", strip_tags(page))

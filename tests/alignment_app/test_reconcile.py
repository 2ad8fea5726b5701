import json
import logging

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from jsonschema import Draft7Validator
from referencing import Registry
from referencing.jsonschema import DRAFT7

from alignment_app.queries import reconciliation
from alignment_app.services import accounts
from alignment_app.services.graphs import add_version, read_again
from alignment_app.services.reconciliation import open_graph
from reasoning.formats.options import ReadOptions
from tests.alignment_app.linking import demo_alignment
from tests.alignment_app.test_upload_graph import file, ready
from tests.alignment_app.working import drain
from tests.needs import shared

pytestmark = pytest.mark.django_db
TERMS = "https://example.org/gazetteer/ontology#"
OFFERS = {
    "": "manifest",
    "/suggest/entity?prefix=light": "suggest-entities-response",
    "/suggest/type?prefix=light": "suggest-types-response",
    "/suggest/property?prefix=LIGHT": "suggest-properties-response",
    f"/propose?type={TERMS.replace('#', '%23')}Ship": "data-extension-property-proposal",
}
visitor = Client(enforce_csrf_checks=True)


@pytest.fixture
def address():
    alignment, user = demo_alignment()
    return reverse("reconcile", args=[open_graph(alignment.target.graph, user, "test")])


def ask(address, **query):
    return visitor.post(address, {"queries": json.dumps({"q": query})}).json()["q"]["result"]


def validate(reply, name):
    schemas = {
        path.stem: json.loads(path.read_text()) for path in shared("formats/reconciliation-0.2/schemas").iterdir()
    }
    known = [(schema["$id"], DRAFT7.create_resource(schema)) for schema in schemas.values() if "$id" in schema]
    Draft7Validator(schemas[name], registry=Registry().with_resources(known)).validate(reply.json())
    assert (reply.status_code, reply["Access-Control-Allow-Origin"]) == (200, "*")


def test_replies_fit_the_schemas(address):
    for path, schema in OFFERS.items():
        validate(reply := visitor.get(address + path), schema)
        assert all(reply.json().values())
    validate(visitor.post(address, {"queries": '{"a": {"query": "Newtown"}}'}), "reconciliation-result-batch")
    wanted = {"ids": [ask(address, query="Lightport")[0]["id"], "?"], "properties": [{"id": TERMS + "island"}]}
    validate(visitor.post(address, {"extend": json.dumps(wanted)}), "data-extension-response")


def test_the_published_queries(address):
    examples = shared("formats/reconciliation-0.2/examples/reconciliation-query-batch")
    answered = {
        (path.parent.name, visitor.post(address, {"queries": path.read_text()}).status_code)
        for path in examples.glob("*/*.json")
    }
    assert answered == {("valid", 200), ("invalid", 400)}


def test_types_and_properties_tell_namesakes_apart(address):
    assert [hit["match"] for hit in ask(address, query="St Mary's", limit=2)] == [False, False]
    town = ask(address, query="st marys", properties=[{"pid": TERMS + "island", "v": "Amber Island"}])[0]
    assert (town["match"], "island: Amber Island" in town["description"]) == (True, True)
    film = ask(address, query="Seven Winters", type=TERMS + "Film", type_strict="should")[0]
    assert (film["match"], film["type"]) == (True, [{"id": TERMS + "Film", "name": "film"}])
    wanted = json.dumps({"ids": [town["id"]], "properties": [{"id": TERMS + "island"}]})
    values = visitor.get(address, {"extend": wanted}).json()["rows"][town["id"]][TERMS + "island"]
    assert [value["name"] for value in values] == ["Amber Island"]


@pytest.mark.parametrize(
    "queries",
    [
        "{",
        "[]",
        '{"q": 1}',
        '{"q": {"query": 1}}',
        '{"q": {"query": "a", "limit": NaN}}',
        '{"q": {"query": "a", "type": [{}]}}',
        '{"q": {"query": "a", "properties": [{"pid": "p", "v": [[]]}]}}',
        json.dumps({str(number): {"query": "a"} for number in range(101)}),
    ],
    ids=lambda text: text[:50],
)
def test_a_bad_batch_gets_a_message_that_browsers_may_read(address, queries):
    reply = visitor.post(address, {"queries": queries})
    assert (reply.status_code, reply.json()["status"], reply["Access-Control-Allow-Origin"]) == (400, "error", "*")


def test_odd_text_is_only_text(address):
    assert ask(address, query="\0\ud800", properties=[{"pid": "\0", "v": [1e400, None, True]}]) == []
    assert visitor.get(address + "/suggest/entity", {"prefix": "%_"}).json() == {"result": []}
    assert visitor.get(address + "/preview", {"id": "<script>"}).status_code == 404


def test_only_the_preview_may_be_framed(address):
    found = {"id": ask(address, query="Lightport")[0]["id"]}
    preview, page = visitor.get(address + "/preview", found), visitor.get(address + "/entity", found)
    assert "Great Mist Island" in preview.text
    assert "X-Frame-Options" not in preview
    assert "frame-ancestors" not in preview["Content-Security-Policy"]
    assert (page["X-Frame-Options"], visitor.get(address)["X-Frame-Options"]) == ("DENY", "DENY")


def test_a_site_admin_turns_it_on_and_off(client):
    alignment, admin = demo_alignment()
    graph = alignment.target.graph
    page = reverse("reconciliation", args=[graph.pk])
    client.force_login(User.objects.create(username="cy"))
    assert client.post(page, {"label": "mine"}).status_code == 403
    client.force_login(admin)
    address = client.post(page, {"label": "OpenRefine"}).context["address"]
    assert visitor.get(address).json()["name"] == "Misty Isles gazetteer (kgalign)"
    assert address not in client.get(page).text
    client.post(reverse("reconciliation_revoke", args=[graph.pk, graph.reconciliation_tokens.get().pk]))
    assert {visitor.get(address + path).status_code for path in (*OFFERS, "/preview?id=a")} == {404}


def test_a_failure_is_logged_without_the_token(address, monkeypatch, tmp_path):
    console = next(handler for handler in logging.getLogger().handlers if handler.name == "console")
    monkeypatch.setattr(reconciliation, "load_graph", lambda version: open(address))  # noqa: PTH123, SIM115
    with (tmp_path / "log").open("w") as log:
        monkeypatch.setattr(console, "stream", log)
        assert Client(raise_request_exception=False).get(address).status_code == 500
    logged = (tmp_path / "log").read_text()
    assert "Internal Server Error: /reconcile/[token]" in logged
    assert address not in logged


def test_an_old_version_that_is_read_again_does_not_displace_the_newest(admin):
    first = ready(admin, "id,name\n1,Alder\n2,Ash\n")
    newest = add_version(admin, first.graph, file("id,name\n1,Birch\n2,Beech\n"))
    read_again(admin, first, ReadOptions(encoding="utf-8"))
    drain()
    assert reconciliation.version_for(open_graph(first.graph, admin, "test")) == newest


def test_only_a_site_admin_publishes_a_version(admin, admin_client):
    graph = ready(admin, "id,name\n1,Alder\n2,Ash\n").graph
    address = reverse("reconcile", args=[open_graph(graph, admin, "test")])
    add_version(accounts.add_user("ada"), graph, file("id,name\n1,Birch\n2,Beech\n"))
    drain()
    assert [bool(ask(address, query=name)) for name in ("Alder", "Birch")] == [True, False]
    assert ask(reverse("reconcile", args=[open_graph(graph, admin, "newer")]), query="Birch")
    assert "reconciliation addresses" in admin_client.get(reverse("version_upload", args=[graph.pk])).text
    add_version(admin, graph, file("id,name\n1,Cedar\n2,Cork\n"))
    drain()
    assert ask(address, query="Cedar")


@pytest.mark.parametrize("lost", ["active", "site_admin"])
def test_an_address_ends_for_good_with_its_makers_right(admin, lost):
    ada, standing = accounts.add_user("ada", site_admin=True), {"active": True, "site_admin": True}
    address = reverse("reconcile", args=[open_graph(ready(admin, "id,name\n1,Alder\n2,Ash\n").graph, ada, "test")])
    accounts.set_standing(ada, **standing)
    assert visitor.get(address).status_code == 200
    for changed in (standing | {lost: False}, standing):
        accounts.set_standing(ada, **changed)
        assert visitor.get(address).status_code == 404

"""The API as a program with a token uses it. `test_access.py` holds every address to its role."""

import hashlib
import json

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import reverse

from alignment_app.models.access import Role
from alignment_app.services.members import set_role
from benchmarks.stand_in import stand_in_server
from tests.alignment_app.api.program import Program
from tests.alignment_app.conftest import demo_file
from tests.alignment_app.linking import PAIRS, REFERENCE
from tests.alignment_app.stored import populate
from tests.alignment_app.working import drain


@pytest.fixture
def api(admin, alignment):
    return Program(admin, f"alignments/{alignment.pk}")


def pair(number, **more):
    return {"kind": "confirmed", "source_id": PAIRS[number][0], "target_id": PAIRS[number][1]} | more


def test_a_token_works_until_it_is_revoked(admin_client, admin):
    secret = admin_client.post(reverse("token_list"), {"label": "script"}).context["secret"]
    program = Client(headers={"Authorization": f"Bearer {secret}"})
    assert program.get("/api/v1/me").json() == {"name": "admin", "site_admin": True}
    assert secret not in admin_client.get(reverse("token_list")).text
    assert program.get(reverse("token_list")).status_code == 302  # a token cannot make another
    admin_client.post(reverse("token_list"), {"revoke": admin.api_tokens.get(last_used__isnull=False).pk})
    refused = program.get("/api/v1/me")
    assert (refused.status_code, refused.json()) == (401, {"detail": "This token is unknown or revoked."})


def test_nobody_revokes_anothers_token_and_none_outlives_its_account(admin_client):
    ada = User.objects.create(username="ada")
    program = Program(ada)
    admin_client.post(reverse("token_list"), {"revoke": ada.api_tokens.get().pk})
    assert program.get("me")["name"] == "ada"
    User.objects.filter(pk=ada.pk).update(is_active=False)
    program.get("me", 401)


def test_uploading_previewing_and_reading_again(admin):
    api = Program(admin)
    (first,) = api.upload("graphs", 202, file=ContentFile(b"id,name,code\n0033,Ada,x\n", "a.csv"))["versions"]
    (bad,) = api.upload("graphs", 202, file=ContentFile(b"<a:a> <a:b> .", "b.nt"))["versions"]
    drain()
    assert "b.nt, line 1" in api.get(f"graphs/{bad['graph']}/versions/{bad['id']}")["error"]
    versions = f"graphs/{first['graph']}/versions"
    assert api.get(f"{versions}/{first['id']}/entities", search="ada")["results"][0]["id"] == "0033"
    again = api.send(f"{versions}/{first['id']}/read-again", 202, id_column="code")
    drain()
    assert api.get(f"{versions}/{again['id']}/entities")["results"][0]["id"] == "x"
    assert "0033" in [triple["value"] for triple in api.get(f"{versions}/{again['id']}/entities/0/triples")["results"]]


def test_a_case_comes_with_its_triples_and_rounds(db):
    with stand_in_server() as url:
        ids = populate(url)
    api = Program(User.objects.get(username="admin"), f"alignments/{ids['alignment_id']}")
    rounds = [json.loads(line) for line in api.get(f"/runs/{ids['run_id']}/votes").splitlines()]
    (listed,) = api.get("/cases", queue="all", text=rounds[0]["source_id"].rpartition("/")[2])["results"]
    case = api.get(f"/cases/{listed['source']['number']}")
    expected = [one for one in rounds if one["source_id"] == case["source"]["id"]]
    assert [(one["order"], one["prompt"]) for one in case["rounds"]] == [
        (one["order"], one["prompt"]) for one in expected
    ]
    assert set(case["rounds"][0]["order"]) <= {one["target"]["id"] for one in case["candidates"]}
    assert case["source"]["name"] in [triple["value"] for triple in case["source"]["triples"]]
    assert api.get(f"/runs/{ids['run_id']}/voting")["rounds"] == len(rounds)


@pytest.mark.parametrize("sort", ["name", "-probability"])
def test_paging_meets_every_case_once(api, run, sort):
    asked, seen = {"queue": "all", "sort": sort, "limit": 7}, []
    while True:
        page = api.get("/cases", **asked)
        seen += [case["source"]["number"] for case in page["results"]]
        if not page["next"]:
            break
        asked["cursor"] = page["next"]
    assert sorted(seen) == list(range(run.source.entity_count))
    assert "cursor" in api.get("/decisions", 400, cursor=asked["cursor"])["fields"]


def test_deciding_is_idempotent_and_never_overwrites(api):
    first = api.send("/decisions", 201, **pair(0, key="k"))
    assert api.send("/decisions", 200, **pair(0, key="k")) == first
    assert "claim" not in api.send("/decisions", 409, **pair(0, target_id=PAIRS[1][1]))
    taken = api.send("/decisions", 409, **pair(1, target_id=PAIRS[0][1]))
    moved = api.send("/decisions", 201, **pair(1, target_id=PAIRS[0][1], take_from=taken["claim"]))
    assert api.get("/decisions", standing=True, kind="confirmed")["results"] == [moved]
    assert api.send(f"/decisions/{moved['id']}/undo") == api.send(f"/decisions/{moved['id']}/undo")
    api.send("/decisions", 409, **pair(1, seen=0))


def test_a_batch_is_one_act(api):
    batch = api.send("/batches", 201, key="k", decisions=[pair(0), pair(1), pair(2, source_id="nobody")])
    assert (batch["recorded"], len(batch["warnings"])) == (2, 1)
    assert api.send("/batches", 200, key="k", decisions=[pair(0)]) == batch
    api.send(f"/batches/{batch['id']}/undo")
    assert api.get("/standing")["decisions"].get("confirmed", 0) == 0


def test_double_review_hides_the_first_opinion(api, alignment):
    api.send(method="PATCH", double_review=True)
    ada = set_role(alignment, User.objects.create(username="ada"), Role.CURATOR).user
    second = Program(ada, f"alignments/{alignment.pk}")
    opinion = api.send("/decisions", 201, **pair(0))
    api.send(f"/decisions/{opinion['id']}/undo")
    assert len(api.get("/decisions", source_id=PAIRS[0][0])["results"]) == 2
    assert second.get("/decisions", source_id=PAIRS[0][0])["results"] == []
    assert len(second.get("/decisions", kind="seed")["results"]) == 12
    second.send("/batches", 403, decisions=[pair(1)])


def test_audit_evaluation_and_export(api, run):
    audit = api.send("/audits", 201, lowest=0.9, size=1)
    judged = api.send(f"/audits/{audit['id']}/verdicts", place=audit["next"]["place"], verdict="right")
    assert (audit["bound"], judged["next"], judged["bound"] > 0) == (None, None, True)
    assert api.send(f"/audits/{audit['id']}/acceptance")["accepted"]
    receipt = api.send("/exports", 201)
    assert receipt["counts"] == {"seed": 12, "confirmed": 1, "audited": audit["population"] - 1}
    assert hashlib.sha256(api.get(f"/exports/{receipt['id']}/file")).hexdigest() == receipt["checksum"]
    api.send(f"/audits/{audit['id']}/acceptance", method="DELETE")
    assert api.send(f"/exports/{receipt['id']}/changes", 201)["counts"] == {"retracted": audit["population"] - 1}
    api.upload("/imports", 201, use="reference", file=ContentFile(REFERENCE.read_bytes(), "reference.tsv"))
    measured = api.send(f"/runs/{run.pk}/evaluation")
    assert measured["results"][0]["figures"]["f1"] > 0
    assert api.get(f"/runs/{run.pk}/evaluation") == measured


def test_moving_to_a_new_version(api, admin, alignment):
    api.send("/decisions", 201, **pair(0))
    revised = demo_file("source.ttl").read() + f'<{PAIRS[0][0]}> <a:b> "new" .'.encode()
    graphs = Program(admin, f"graphs/{alignment.source.graph_id}")
    other = {"side": "source", "version": graphs.upload("/versions", 202, file=ContentFile(revised, "b.ttl"))["id"]}
    drain()
    outlook = api.send("/compare", **other)
    changes = graphs.get(f"/comparisons/{outlook['comparison']['id']}/changes")["results"]
    assert (outlook["would_reopen"], changes) == (1, [{"id": PAIRS[0][0], "kind": "changed"}])
    assert api.send("/move", **other) == {"reopened": 1, "reinstated": 0}
    assert api.get()["source_version"] == other["version"]


def test_runs_take_the_pages_defaults_and_limits(api, alignment):
    assert "voting.rounds" in api.send("/runs", 400, voting={"rounds": 0})["fields"]
    assert "votes in 3 rounds" in api.send("/runs", 400, voting={"rounds": 3, "threshold": 4})["detail"]
    ada = set_role(alignment, User.objects.create(username="ada"), Role.ADMIN).user
    Program(ada, f"alignments/{alignment.pk}").send("/runs", 403, encoder="somebody/else")
    run = api.send("/runs", 202)
    assert (run["retrieval"]["encoder"], run["voting"] is not None, len(run["progress"])) == ("", True, 1)
    assert api.send(f"/runs/{run['id']}/cancel")["state"] == "cancelled"


def test_deleting_an_alignment_takes_its_name(api):
    api.send("?name=Other", 400, "DELETE")
    assert "its decisions (12)" in api.send("", 400, "DELETE")["detail"]
    api.send("?name=Islands", 204, "DELETE")
    api.get(status=404)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("{", 400),
        ("null", 400),
        ("[]", 400),
        ("[" * 100_000, 400),
        ('{"kind": "\\ud800"}', 400),
        (" " * 3_000_000, 413),
    ],
    ids=range(6),
)
def test_bad_bodies_get_the_one_error_shape(admin, body, status):
    reply = Program(admin).client.post("/api/v1/alignments", body, "application/json")
    assert reply.status_code == status
    assert {"detail"} <= reply.json().keys() <= {"detail", "fields"}


def test_so_do_bad_addresses(admin):
    api = Program(admin)
    assert api.get("nowhere", 404).keys() == api.get(f"graphs/{10**30}", 404).keys() == {"detail"}
    assert api.get("graphs", 400, limit="\0")["detail"]
    assert api.get("graphs", 400, page=2)["fields"] == {"page": "There is no such field."}

"""Running a site through the API."""

import pytest
from django.contrib.auth.models import User

from alignment_app.jobs import enqueue, lifecycle
from alignment_app.models.access import Role
from alignment_app.models.jobs import Worker
from alignment_app.services.members import set_role
from tests.alignment_app.api.program import Program
from tests.alignment_app.test_accounts import NEW, is_signed_in, set_password
from tests.alignment_app.test_members import join, roles
from tests.reasoning.llm.scripted import says, scripted

KEY = "sk-very-secret"


@pytest.fixture
def api(admin):
    return Program(admin)


def test_adding_and_deactivating_a_user(api):
    ada = api.send("users", 201, name="ada")
    session = set_password(api.send(f"users/{ada['id']}/password-link", 201)["address"], NEW)
    assert is_signed_in(session)
    api.send(f"users/{ada['id']}", method="PATCH", active=False)
    assert not is_signed_in(session)
    assert {user["name"]: user["active"] for user in api.get("users")["results"]} == {"admin": True, "ada": False}


def test_a_token_never_leads_to_a_site_admins_sign_in(api, admin):
    api.send(f"users/{admin.pk}/password-link", 403)
    api.send("users", 400, name="eve", site_admin=True)
    eve = api.send("users", 201, name="eve")
    api.send(f"users/{eve['id']}", 400, "PATCH", active=True, site_admin=True)


def test_inviting_and_withdrawing(alignment):
    own = set_role(alignment, User.objects.create(username="ada"), Role.ADMIN)
    api = Program(own.user, f"alignments/{alignment.pk}/")
    used, withdrawn = (api.send("invitations", 201, role="viewer", note=name)["address"] for name in ("bo", "cy"))
    join(used, "bo")
    (left,) = api.get("invitations")["results"]
    api.send(f"invitations/{left['id']}", 204, "DELETE")
    join(withdrawn, "cy")
    assert "your own role" in api.send("members", 400, user="ada", role="viewer")["detail"]
    api.send(f"members/{own.pk}", 400, "DELETE")
    assert roles(alignment) == {"ada": "admin", "bo": "viewer"}


def test_setting_up_a_voter(api):
    with scripted(lambda body: says("B")) as server, scripted(lambda body: says("B")) as other:
        added = api.send("voters", 201, name="Ours", url=server.url, key=KEY, timeout=5, is_default=True)
        at = f"voters/{added['id']}"
        assert api.send(at, method="PATCH", name="Renamed") == added | {"name": "Renamed", "has_key": True}
        assert api.send(f"{at}/test")["test_passed"]
        assert KEY not in str(api.get("voters"))
        assert "another server" in api.send(at, 400, "PATCH", url=other.url)["detail"]
        assert api.send(at, method="PATCH", url=other.url, remove_key=True)["has_key"] is False
        api.send(f"{at}/test")
    assert (server.keys, other.keys) == ({f"Bearer {KEY}"}, {"Bearer none"})
    assert "name" in api.send("voters", 400, name="Renamed", model="m")["fields"]
    api.send(at, 204, "DELETE")
    api.get(at, 404)


def test_watching_cancelling_and_retrying_jobs(api):
    job = enqueue("clear_version", title="Clearing", arguments={"version": 0})
    lifecycle.claim(job.pk, Worker.objects.create(host="here", pid=1, queue="import"))
    seen = api.get("workers")
    assert seen["queues"][0] == {"name": "import", "workers": 1, "running": 1, "queued": 0}
    assert seen["workers"][0]["running"] == api.get("jobs", state="running")["results"] != []
    assert api.send(f"jobs/{job.pk}/cancel")["state"] == "cancelled"
    assert api.get("jobs", state="running")["results"] == []
    assert api.send(f"jobs/{job.pk}/retry")["state"] == "queued"
    api.send(f"jobs/{enqueue('test-voter', title='Testing').pk}/retry", 400)

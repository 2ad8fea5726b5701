import pytest
from django.core import serializers
from django.urls import reverse

from alignment_app.models.votes import Voter
from alignment_app.queries.votes import default_voting
from tests.alignment_app.working import drain
from tests.reasoning.llm.scripted import refuses, says, scripted

KEY = "sk-very-secret"


def save(client, voter=None, **fields):
    url = reverse("voter_edit", args=[voter.pk]) if voter else reverse("voter_new")
    return client.post(url, {"name": "Ours", "concurrency": 8, "timeout": 60} | fields, follow=True)


def test_a_new_server_is_tested_and_becomes_the_default(admin_client):
    assert default_voting()["voter"] is None
    with scripted(lambda body: says("B")) as server:
        assert "answered an easy question rightly" in save(admin_client, url=server.url, is_default=True).text
        save(admin_client, name="Newer", url=server.url, is_default=True)
    assert (default_voting()["voter_name"], default_voting()["budget"]) == ("Newer", 6000)


def test_the_key_reaches_its_server_and_nothing_else(admin_client, caplog):
    caplog.set_level("DEBUG")
    with scripted(lambda body: refuses(400, f"I got {KEY}")) as server, scripted(lambda body: says("B")) as other:
        pages = [save(admin_client, url=server.url, key=KEY)]
        voter = Voter.objects.get()
        pages += [save(admin_client, voter, url=server.url), save(admin_client, voter, name="", key=KEY)]
        pages += [admin_client.get(reverse("voter_edit", args=[voter.pk])), save(admin_client, voter, url=other.url)]
        assert "belongs to another server" in pages[-1].text
        save(admin_client, voter, url=other.url, remove_key=True)
    assert (server.keys, other.keys) == ({f"Bearer {KEY}"}, {"Bearer none"})
    assert "HTTP 400" in pages[0].text
    for text in [
        *(page.text for page in pages),
        caplog.text,
        serializers.serialize("json", [voter]),
        str(default_voting()),
    ]:
        assert KEY not in text


def test_a_key_under_another_secret_must_be_entered_again(admin_client, settings, admin):
    with scripted(lambda body: says("B")) as server:
        save(admin_client, url=server.url, key=KEY)
    settings.SECRET_KEY_FALLBACKS, settings.SECRET_KEY = [settings.SECRET_KEY], "another secret"
    assert "Enter it again" in admin_client.post(reverse("voter_test", args=[Voter.objects.get().pk]), follow=True).text


@pytest.mark.parametrize(
    "fields", [{}, {"url": "127.0.0.1:8001"}, {"model": "http://127.0.0.1/v1"}, {"model": "m", "key": "é"}]
)
def test_bad_settings_are_refused(admin_client, fields):
    assert save(admin_client, **fields).status_code == 400
    assert not Voter.objects.exists()


def test_a_model_of_our_own_is_tested_by_a_worker(admin_client, tmp_path):
    assert "Waiting for a worker" in save(admin_client, model=str(tmp_path)).text
    save(admin_client, name="Small", model="google/flan-t5-small")
    drain()
    assert dict(Voter.objects.values_list("name", "test_passed")) == {"Ours": False, "Small": True}
    admin_client.post(reverse("voter_delete", args=[Voter.objects.get(name="Ours").pk]))
    assert Voter.objects.get().name == "Small"

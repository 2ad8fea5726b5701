import re
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from alignment_app.services import accounts
from alignment_app.services.tokens import create_token
from reasoning.errors import KgalignError

pytestmark = pytest.mark.django_db

OLD, NEW = "salt marsh at dawn", "nine herons standing"


@pytest.fixture
def ada():
    return User.objects.create_user("ada", password=OLD)


def sign_in(password, name="ada", **extra):
    client = Client()
    client.last = client.post(reverse("login"), {"username": name, "password": password}, **extra)
    return client


def is_signed_in(client):
    return client.get(reverse("account")).status_code == 200


def set_password(link, password):
    client = Client()
    form = client.get(link, follow=True)
    client.post(form.request["PATH_INFO"], {"new_password1": password, "new_password2": password})
    return client


def works(token):
    return Client().get("/api/v1/me", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def test_five_wrong_passwords_pause_that_name_at_that_address_for_a_while(ada):
    User.objects.create_user("bo", password=OLD)
    for _ in range(5):
        sign_in("a guess")
    assert sign_in(OLD).last.status_code == 429
    assert is_signed_in(sign_in(OLD, "bo"))
    assert is_signed_in(sign_in(OLD, REMOTE_ADDR="192.0.2.7"))
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert is_signed_in(sign_in(OLD))


def test_other_spellings_of_a_name_share_its_count_of_failures(ada):
    for spelling in ("ada", " ada", "ada ", "ａda", "aｄa"):
        sign_in("a guess", spelling)
    assert not is_signed_in(sign_in(OLD, "adａ"))


def test_a_password_link_works_once_ends_other_sessions_and_lifts_a_pause(ada):
    earlier = sign_in(OLD)
    for _ in range(5):
        sign_in("a guess")
    ada.refresh_from_db()
    link = accounts.password_path(ada)

    assert not is_signed_in(set_password(link, "12345678"))
    assert is_signed_in(set_password(link, NEW))
    assert not is_signed_in(set_password(link, "somebody else's choice"))
    assert not is_signed_in(earlier)
    assert is_signed_in(sign_in(NEW))


def test_changing_a_password_needs_the_old_one(ada):
    here, elsewhere = sign_in(OLD), sign_in(OLD)
    here.post(reverse("account"), {"old_password": "a guess", "new_password1": NEW, "new_password2": NEW})
    assert is_signed_in(elsewhere)
    here.post(reverse("account"), {"old_password": OLD, "new_password1": NEW, "new_password2": NEW})
    assert (is_signed_in(here), is_signed_in(elsewhere), is_signed_in(sign_in(NEW))) == (True, False, True)


def test_a_deactivated_user_loses_session_password_and_link(client, ada):
    session = sign_in(OLD)
    ada.refresh_from_db()
    link = accounts.password_path(ada)
    client.force_login(accounts.first_admin())
    client.post(reverse("user_change", args=[ada.pk]), {"active": "no"})
    set_password(link, NEW)
    assert not is_signed_in(session)
    assert not is_signed_in(sign_in(OLD))
    assert not User.objects.get(pk=ada.pk).check_password(NEW)


def test_reactivating_a_user_revives_nothing(client, ada):
    session, token = sign_in(OLD), create_token(ada, "script")
    ada.refresh_from_db()
    link = accounts.password_path(ada)
    client.force_login(accounts.first_admin())
    for active in ("no", "yes"):
        client.post(reverse("user_change", args=[ada.pk]), {"active": active})
    assert not any([works(token), *map(is_signed_in, [session, sign_in(OLD), set_password(link, NEW)])])
    ada.refresh_from_db()
    assert is_signed_in(set_password(accounts.password_path(ada), NEW))


def test_a_new_password_revokes_that_users_tokens(ada):
    first, anothers = create_token(ada, "script"), create_token(accounts.add_user("bo"), "script")
    set_password(accounts.password_path(ada), "12345678")
    assert works(first)
    session = set_password(accounts.password_path(ada), NEW)
    assert not works(first)
    second = create_token(ada, "script")
    session.post(reverse("account"), {"old_password": NEW, "new_password1": OLD, "new_password2": OLD})
    assert (works(second), works(anothers)) == (False, True)


def test_signing_in_clears_expired_sessions(ada):
    expired, live = (sign_in(OLD).session.session_key for _ in range(2))
    Session.objects.filter(pk=expired).update(expire_date=timezone.now())
    newest = sign_in(OLD).session.session_key
    assert set(Session.objects.values_list("pk", flat=True)) == {live, newest}


def test_a_site_admin_adds_a_user_and_gets_their_link(client):
    client.force_login(accounts.first_admin())
    page = client.post(reverse("user_list"), {"name": "李娜"})
    assert is_signed_in(set_password(re.search(r"/password/[^\"]+", page.text)[0], NEW))
    assert not User.objects.get(username="李娜").is_staff
    assert "already a user" in client.post(reverse("user_list"), {"name": "ADMIN"}).text
    assert "no spaces" in client.post(reverse("user_list"), {"name": "a <b>"}).text


def test_the_only_site_admin_stays_one():
    with pytest.raises(KgalignError, match="only site admin"):
        accounts.set_standing(accounts.first_admin(), active=True, site_admin=False)


def test_a_user_who_is_merely_named_admin_is_not_made_one():
    namesake = User.objects.create_user("admin")
    assert accounts.first_admin() != namesake


def test_signing_in_never_leads_to_another_site(ada, client):
    reply = client.post(reverse("login"), {"username": "ada", "password": OLD, "next": "https://elsewhere.example/"})
    assert reply.url == "/"


@pytest.mark.parametrize("name", ["a\0b", "x" * 5000])
def test_a_name_that_no_database_would_take_is_just_a_failed_sign_in(name):
    assert sign_in(OLD, name).last.status_code == 200


def test_a_signed_out_htmx_request_is_told_that_nothing_was_saved(client):
    reply = client.post(reverse("account"), headers={"HX-Request": "true"})
    assert (reply.status_code, "nothing was saved" in reply.text) == (403, True)

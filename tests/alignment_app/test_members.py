import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from alignment_app.models.access import Invitation, Role
from alignment_app.services import accounts, members

PASSWORD = "nine herons standing"


def roles(alignment):
    return dict(alignment.memberships.exclude(user__is_staff=True).values_list("user__username", "role"))


def join(link, name):
    return Client().post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def test_an_invitation_makes_one_account_with_its_role(admin_client, alignment):
    page = admin_client.post(reverse("invitation_new", args=[alignment.pk]), {"invitation-role": "curator"})
    link = re.search(r"/join/[^\"]+", page.text)[0]
    assert link.split("/")[2] not in str(list(Invitation.objects.values()))

    assert "already exists" in join(link, "Admin").text
    assert join(link, "ada").url == reverse("overview", args=[alignment.pk])
    assert join(link, "bo").status_code == 404
    assert roles(alignment) == {"ada": "curator"}
    assert list(User.objects.filter(is_staff=False).values_list("username", flat=True)) == ["ada"]


@pytest.mark.parametrize("lapse", ["expired", "withdrawn", "demoted", "deactivated"])
def test_an_invitation_lapses(admin_client, alignment, lapse):
    inviter = members.set_role(alignment, accounts.add_user("ada"), Role.ADMIN).user
    link = reverse("invitation", args=[members.invite(alignment, inviter, Role.ADMIN)])
    withdrawal = reverse("invitation_withdraw", args=[alignment.pk, Invitation.objects.get().pk])
    {
        "expired": lambda: Invitation.objects.update(expires=timezone.now()),
        "withdrawn": lambda: admin_client.post(withdrawal),
        "demoted": lambda: members.set_role(alignment, inviter, Role.CURATOR),
        "deactivated": lambda: accounts.set_standing(inviter, active=False, site_admin=False),
    }[lapse]()
    assert join(link, "bo").status_code == 404
    assert not User.objects.filter(username="bo").exists()


def test_a_signed_in_user_joins_by_a_click_and_is_never_demoted(client, admin, alignment):
    client.force_login(accounts.add_user("ada"), backend="django.contrib.auth.backends.ModelBackend")
    first, second = (members.invite(alignment, admin, role) for role in (Role.CURATOR, Role.VIEWER))
    client.get(reverse("invitation", args=[first]))
    assert roles(alignment) == {}
    for secret in first, second:
        client.post(reverse("invitation", args=[secret]))
    assert roles(alignment) == {"ada": "curator"}


def test_an_admin_manages_the_others_but_cannot_lock_themselves_out(client, alignment):
    own = members.set_role(alignment, accounts.add_user("ada"), Role.ADMIN)
    client.force_login(own.user, backend="django.contrib.auth.backends.ModelBackend")
    accounts.add_user("bo")
    listing = reverse("member_list", args=[alignment.pk])
    assert "no user named" in client.post(listing, {"name": "nobody", "role": "viewer"}).text
    client.post(listing, {"name": "bo", "role": "viewer"})
    client.post(listing, {"name": "ada", "role": "viewer"})
    for membership in alignment.memberships.filter(user__is_staff=False):
        client.post(reverse("member_change", args=[alignment.pk, membership.pk]), {"role": "curator"})
    assert roles(alignment) == {"ada": "admin", "bo": "curator"}

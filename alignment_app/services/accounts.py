"""Users of the site. No password is ever chosen for somebody: they get a one-time link."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from alignment_app.models.access import Invitation
from alignment_app.models.reconciliation import ReconciliationToken
from alignment_app.services.tokens import revoke_all_tokens
from reasoning.errors import KgalignError

FIRST_ADMIN = "admin"


def add_user(name: str, site_admin: bool = False) -> User:
    user = User(username=User.normalize_username(name), is_staff=site_admin)
    user.set_unusable_password()
    try:
        user.clean_fields()
    except ValidationError as error:
        raise KgalignError("A user name has up to 150 letters, digits and @ . + - _, and no spaces.") from error
    if User.objects.filter(username__iexact=user.username).exists():
        raise KgalignError(f"There is already a user named {user.username}.")
    user.save()
    return user


def user_named(name: str) -> User:
    user = User.objects.filter(username=User.normalize_username(name)).first()
    if user is None:
        raise KgalignError(f"There is no user named {name}.")
    return user


def first_admin() -> User:
    """The longest-standing site admin. One is made if there is none, and never out of somebody's existing account."""
    admin = User.objects.filter(is_staff=True, is_active=True).order_by("pk").first()
    name, number = FIRST_ADMIN, 1
    while not admin and User.objects.filter(username__iexact=name).exists():
        number += 1
        name = f"{FIRST_ADMIN}{number}"
    return admin or add_user(name, site_admin=True)


def password_path(user: User) -> str:
    """Where the user can set a password. It stops working once they have, or have signed in, or after three days."""
    return reverse(
        "password_set", args=[urlsafe_base64_encode(b"%d" % user.pk), default_token_generator.make_token(user)]
    )


@transaction.atomic
def set_standing(user: User, *, active: bool, site_admin: bool) -> None:
    """Users are switched off, never deleted, because their decisions name them.

    What a user loses is destroyed, or it would work again for whoever holds it once the user is restored.
    """
    admins = list(User.objects.select_for_update().filter(is_staff=True, is_active=True).order_by("pk"))
    if admins == [user] and not (active and site_admin):
        raise KgalignError(f"{user.username} is the only site admin. Appoint another one first.")
    if not (user.is_active and active):
        _shut_out(user)
    if not (user.is_staff and site_admin):
        ReconciliationToken.objects.filter(author=user).delete()
    user.is_active, user.is_staff = active, site_admin
    user.save(update_fields=["is_active", "is_staff"])


def _shut_out(user: User) -> None:
    user.set_unusable_password()  # sessions and password links are signed with the password's hash
    user.save(update_fields=["password"])
    revoke_all_tokens(user)
    Invitation.objects.filter(invited_by=user).delete()
    ReconciliationToken.objects.filter(author=user).delete()


def clear_expired() -> None:
    """Called at each sign-in, which is what adds sessions, so that no scheduler is needed."""
    SessionStore.clear_expired()
    Invitation.objects.filter(expires__lte=timezone.now()).delete()

"""The site's users. Nothing here leads to a site admin's sign-in, which would outlive the token."""

from typing import Any

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404
from rest_framework.exceptions import PermissionDenied

from alignment_app.addresses import absolute_url
from alignment_app.api.endpoints import SIGNED_IN, SITE_ADMIN, Call, endpoint
from alignment_app.api.paging import PAGING, page_of, page_shape
from alignment_app.api.shapes import LINK, flag, moment, shape, text, whole
from alignment_app.services import accounts

USER_AT = "users/<int:user_id>"

ACCOUNT = shape(
    "Account",
    id=whole(),
    name=text("username"),
    site_admin=flag("is_staff"),
    active=flag("is_active"),
    last_sign_in=moment("last_login", allow_null=True),
)


@endpoint("GET me", SIGNED_IN, shape("User", name=text("username"), site_admin=flag("is_staff")))
def get_me(call: Call) -> Any:
    """See whom your token acts as."""
    return call.user


@endpoint("GET users", SITE_ADMIN, page_shape(ACCOUNT), query=PAGING)
def list_users(call: Call) -> Any:
    """List the site's users."""
    return page_of(User.objects.order_by("pk"), call.query)


@endpoint("POST users", SITE_ADMIN, ACCOUNT, body=shape("NewUser", name=text(max_length=150)), status=201)
def add_user(call: Call) -> Any:
    """Add a user, who needs a password link to sign in."""
    return accounts.add_user(call.body["name"])


@endpoint(f"PATCH {USER_AT}", SITE_ADMIN, ACCOUNT, body=shape("Activation", active=flag()))
def change_user(call: Call, user_id: int) -> Any:
    """Deactivate or reactivate a user.

    Deactivating ends their password, tokens, invitations and reconciliation addresses. Their decisions stay.
    """
    user = get_object_or_404(User, pk=user_id)
    accounts.set_standing(user, active=call.body["active"], site_admin=user.is_staff)
    return user


@endpoint(f"POST {USER_AT}/password-link", SITE_ADMIN, LINK, status=201)
def make_password_link(call: Call, user_id: int) -> Any:
    """Make a link at which a user who is no site admin sets a password, once, within three days."""
    user = get_object_or_404(User, pk=user_id, is_active=True)
    if user.is_staff:
        raise PermissionDenied("A site admin's link is made on the Users page, or by `kgalign user reset`.")
    return {"address": absolute_url(call.request, accounts.password_path(user))}

"""An alignment's members, and invitations to join it."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import reverse

from alignment_app.addresses import absolute_url
from alignment_app.api.endpoints import ALIGNMENT, Call, endpoint
from alignment_app.api.paging import PAGING, page_of, page_shape
from alignment_app.api.shapes import LINK, choice, fields_of, moment, shape, text, whole
from alignment_app.forms.accounts import InvitationForm
from alignment_app.models.access import Role
from alignment_app.queries.access import open_invitations
from alignment_app.services import accounts, members

MEMBER = shape("Member", id=whole(), user=text("user.username"), role=choice(Role))
INVITATION = shape(
    "Invitation", id=whole(), role=choice(Role), note=text(), invited_by=text("invited_by.username"), expires=moment()
)
NEW_INVITATION = shape("NewInvitation", **fields_of(InvitationForm))


@endpoint(f"GET {ALIGNMENT}/members", Role.ADMIN, page_shape(MEMBER), query=PAGING)
def list_members(call: Call) -> Any:
    """List an alignment's members."""
    return page_of(call.alignment.memberships.select_related("user").order_by("pk"), call.query)


@endpoint(f"POST {ALIGNMENT}/members", Role.ADMIN, MEMBER, body=shape("NewRole", user=text(), role=choice(Role)))
def set_member(call: Call) -> Any:
    """Give a user a role, or change it."""
    return members.change_role(call.alignment, call.user, accounts.user_named(call.body["user"]), call.body["role"])


@endpoint(f"DELETE {ALIGNMENT}/members/<int:membership_id>", Role.ADMIN, status=204)
def remove_member(call: Call, membership_id: int) -> None:
    """Remove a member, whose decisions stay."""
    members.remove_member(get_object_or_404(call.alignment.memberships, pk=membership_id), call.user)


@endpoint(f"GET {ALIGNMENT}/invitations", Role.ADMIN, page_shape(INVITATION), query=PAGING)
def list_invitations(call: Call) -> Any:
    """List the invitations that can still be used."""
    return page_of(open_invitations().filter(alignment=call.alignment), call.query)


@endpoint(f"POST {ALIGNMENT}/invitations", Role.ADMIN, LINK, body=NEW_INVITATION, status=201)
def invite(call: Call) -> Any:
    """Make a link that lets one person join, within seven days."""
    secret = members.invite(call.alignment, call.user, **call.body)
    return {"address": absolute_url(call.request, reverse("invitation", args=[secret]))}


@endpoint(f"DELETE {ALIGNMENT}/invitations/<int:invitation_id>", Role.ADMIN, status=204)
def withdraw_invitation(call: Call, invitation_id: int) -> None:
    """Withdraw an invitation."""
    members.withdraw(get_object_or_404(call.alignment.invitations, pk=invitation_id))

"""Who belongs to an alignment, and invitations to join it."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from alignment_app.models.access import Invitation, Membership, Role
from alignment_app.models.alignments import Alignment
from alignment_app.models.tokens import digest_of
from alignment_app.queries.access import access_to, open_invitations
from reasoning.errors import KgalignError

INVITATION_LIFE = timedelta(days=7)


def set_role(alignment: Alignment, user: User, role: Role) -> Membership:
    return Membership.objects.update_or_create(alignment=alignment, user=user, defaults={"role": role})[0]


def change_role(alignment: Alignment, by: User, user: User, role: Role) -> Membership:
    _check_is_another(by, user)
    return set_role(alignment, user, role)


@transaction.atomic
def remove_member(membership: Membership, by: User) -> None:
    """Their decisions stay. The invitations that they made go, or they could let themselves back in."""
    _check_is_another(by, membership.user)
    membership.alignment.invitations.filter(invited_by=membership.user).delete()
    membership.delete()


def _check_is_another(by: User, user: User) -> None:
    """So that an alignment's last admin cannot lock themselves out."""
    if user == by and not user.is_staff:
        raise KgalignError("You cannot change your own role. Ask another admin.")


def invite(alignment: Alignment, by: User, role: Role, note: str = "") -> str:
    """The secret of a new invitation. Only its digest is kept, so this is the one time that it can be shown."""
    secret = secrets.token_urlsafe(32)
    expires = timezone.now() + INVITATION_LIFE
    alignment.invitations.create(digest=digest_of(secret), role=role, note=note, invited_by=by, expires=expires)
    return secret


def open_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest_of(secret)).first()


def withdraw(invitation: Invitation) -> None:
    invitation.delete()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Use up the invitation. It never lowers a role that the user has already."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise KgalignError("This invitation has been used already.")
    access = access_to(user, invitation.alignment_id)
    if not (access and access.allows(Role(invitation.role))):
        set_role(invitation.alignment, user, Role(invitation.role))

"""What a user may see. A site admin is an admin of every alignment."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.utils import timezone

from alignment_app.models.access import Invitation, Membership, Role
from alignment_app.models.alignments import Alignment
from alignment_app.models.graphs import KnowledgeGraph


@dataclass(frozen=True)
class Access:
    """A user's standing in one alignment."""

    alignment: Alignment
    user: User
    role: Role

    def allows(self, role: Role) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    def require(self, role: Role) -> None:
        if not self.allows(role):
            raise PermissionDenied(f"Only this alignment's {role}s may do that.")


def access_to(user: User, alignment_id: int) -> Access | None:
    """None both for a non-member and for an alignment that does not exist, so that neither gives the other away."""
    alignment = Alignment.objects.select_related("current_run").filter(pk=alignment_id).first()
    if alignment is None:
        return None
    if user.is_staff:
        return Access(alignment, user, Role.ADMIN)
    membership = Membership.objects.filter(alignment=alignment, user=user).first()
    return Access(alignment, user, Role(membership.role)) if membership else None


def admit(user: User, alignment_id: int, role: Role) -> Access:
    """The door of the pages and of the API."""
    if (access := access_to(user, alignment_id)) is None:
        raise Http404
    access.require(role)
    return access


def require_site_admin(user: User) -> None:
    if not user.is_staff:
        raise PermissionDenied("Only a site admin may do that.")


def open_invitations() -> QuerySet[Invitation]:
    """An invitation holds until it is used or expires, and only while its maker could make it again."""
    admins = Membership.objects.filter(alignment=OuterRef("alignment"), user=OuterRef("invited_by"), role=Role.ADMIN)
    unexpired = Invitation.objects.filter(expires__gt=timezone.now(), invited_by__is_active=True)
    return unexpired.filter(Q(invited_by__is_staff=True) | Exists(admins)).select_related("invited_by").order_by("pk")


def visible_alignments(user: User, role: Role = Role.VIEWER) -> QuerySet[Alignment]:
    if user.is_staff:
        return Alignment.objects.all()
    return Alignment.objects.filter(
        memberships__user=user, memberships__role__in=Role.values[Role.values.index(role) :]
    )


def visible_graphs(user: User, role: Role = Role.VIEWER) -> QuerySet[KnowledgeGraph]:
    """The graphs of the alignments in which the user has this role or a higher one."""
    if user.is_staff:
        return KnowledgeGraph.objects.all()
    mine = visible_alignments(user, role)
    return KnowledgeGraph.objects.filter(
        Q(pk__in=mine.values("source__graph")) | Q(pk__in=mine.values("target__graph"))
    )

"""Who may do what in an alignment."""

from django.conf import settings
from django.db import models

from alignment_app.models.alignments import Alignment


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer"
    CURATOR = "curator"
    ADMIN = "admin"


class Membership(models.Model):
    alignment = models.ForeignKey(Alignment, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=7, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["alignment", "user"], name="one_role_a_member")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role} of {self.alignment}"


class Invitation(models.Model):
    """A one-time link that makes its holder a member, and a user if need be."""

    alignment = models.ForeignKey(Alignment, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=7, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    note = models.CharField(max_length=200, blank=True)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation to {self.alignment} as {self.role}"

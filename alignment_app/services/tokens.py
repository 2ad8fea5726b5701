"""Making and checking the tokens of the REST API."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from alignment_app.models.tokens import ApiToken, digest_of

PREFIX = "kga_"  # lets a secret scanner know one
NOTED_EVERY = timedelta(hours=1)  # so that reading does not wait for the write lock


def create_token(user: User, label: str) -> str:
    """A new token, which cannot be shown again."""
    secret = PREFIX + secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, label=label, digest=digest_of(secret))
    return secret


def revoke_token(user: User, token_id: int) -> None:
    ApiToken.objects.filter(user=user, pk=token_id).delete()


def revoke_all_tokens(user: User) -> None:
    ApiToken.objects.filter(user=user).delete()


def user_of(secret: str) -> User | None:
    """Whom a token acts as, if it is live. Its use is noted."""
    token = ApiToken.objects.select_related("user").filter(digest=digest_of(secret), user__is_active=True).first()
    if token is None:
        return None
    if token.last_used is None or timezone.now() - token.last_used > NOTED_EVERY:
        ApiToken.objects.filter(pk=token.pk).update(last_used=timezone.now())
    return token.user

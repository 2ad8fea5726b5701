"""Opening a graph to reconciliation, and closing it."""

import secrets

from django.contrib.auth.models import User

from alignment_app.models.graphs import KnowledgeGraph
from alignment_app.models.reconciliation import ReconciliationToken
from alignment_app.models.tokens import digest_of


def open_graph(graph: KnowledgeGraph, user: User, label: str) -> str:
    """A new token, which cannot be shown again."""
    token = secrets.token_urlsafe(24)
    ReconciliationToken.objects.create(graph=graph, author=user, label=label, digest=digest_of(token))
    return token


def revoke(token: ReconciliationToken) -> None:
    token.delete()

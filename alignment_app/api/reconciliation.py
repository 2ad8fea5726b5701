"""The addresses at which a graph answers the Reconciliation API."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import reverse

from alignment_app.addresses import absolute_url
from alignment_app.api.endpoints import SITE_ADMIN, Call, endpoint
from alignment_app.api.graphs import GRAPH_AT
from alignment_app.api.paging import PAGING, page_of, page_shape
from alignment_app.api.shapes import LINK, fields_of, moment, shape, text, whole
from alignment_app.forms.accounts import TokenForm
from alignment_app.models.graphs import KnowledgeGraph
from alignment_app.services import reconciliation

SERVICE = shape("ReconciliationService", id=whole(), label=text(), created=moment())


@endpoint(f"GET {GRAPH_AT}/reconciliation", SITE_ADMIN, page_shape(SERVICE), query=PAGING)
def list_reconciliation(call: Call, graph_id: int) -> Any:
    """List a graph's reconciliation addresses."""
    return page_of(get_object_or_404(KnowledgeGraph, pk=graph_id).reconciliation_tokens.order_by("-pk"), call.query)


@endpoint(
    f"POST {GRAPH_AT}/reconciliation",
    SITE_ADMIN,
    LINK,
    body=shape("NewReconciliation", **fields_of(TokenForm)),
    status=201,
)
def open_reconciliation(call: Call, graph_id: int) -> Any:
    """Make a reconciliation address, which is shown only this once."""
    token = reconciliation.open_graph(get_object_or_404(KnowledgeGraph, pk=graph_id), call.user, call.body["label"])
    return {"address": absolute_url(call.request, reverse("reconcile", args=[token]))}


@endpoint(f"DELETE {GRAPH_AT}/reconciliation/<int:token_id>", SITE_ADMIN, status=204)
def revoke_reconciliation(call: Call, graph_id: int, token_id: int) -> None:
    """Revoke a reconciliation address."""
    graph = get_object_or_404(KnowledgeGraph, pk=graph_id)
    reconciliation.revoke(get_object_or_404(graph.reconciliation_tokens, pk=token_id))

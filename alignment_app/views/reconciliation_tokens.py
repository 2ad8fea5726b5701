"""The page on which a site admin opens a graph to reconciliation."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from alignment_app.addresses import absolute_url
from alignment_app.forms.accounts import TokenForm
from alignment_app.models.graphs import KnowledgeGraph
from alignment_app.models.reconciliation import ReconciliationToken
from alignment_app.queries.reconciliation import served_version
from alignment_app.services.reconciliation import open_graph, revoke
from alignment_app.views.access import signed_in, site_admin


@never_cache
@site_admin
def reconciliation(request: HttpRequest, graph_id: int) -> HttpResponse:
    graph = get_object_or_404(KnowledgeGraph, pk=graph_id)
    form, address = TokenForm(request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        token = open_graph(graph, signed_in(request), form.cleaned_data["label"])
        form, address = TokenForm(), absolute_url(request, reverse("reconcile", args=[token]))
    tokens = graph.reconciliation_tokens.select_related("author").order_by("-pk")
    served = [(token, served_version(token)) for token in tokens]
    context = {"graph": graph, "form": form, "address": address, "tokens": served}
    return render(request, "reconciliation/tokens.html", context, status=400 if form.errors else 200)


@require_POST
@site_admin
def reconciliation_revoke(request: HttpRequest, graph_id: int, token_id: int) -> HttpResponse:
    token = get_object_or_404(ReconciliationToken, graph=graph_id, pk=token_id)
    revoke(token)
    messages.success(request, f"The address for {token} no longer works.")
    return redirect("reconciliation", graph_id)


urlpatterns = [
    path("graphs/<int:graph_id>/reconciliation/", reconciliation, name="reconciliation"),
    path(
        "graphs/<int:graph_id>/reconciliation/<int:token_id>/revoke/",
        reconciliation_revoke,
        name="reconciliation_revoke",
    ),
]

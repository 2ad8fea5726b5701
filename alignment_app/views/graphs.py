"""Looking through graphs, their versions and their entities."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from alignment_app.forms.graphs import RenameForm
from alignment_app.models.access import Role
from alignment_app.models.graphs import GraphVersion, KnowledgeGraph
from alignment_app.queries.access import visible_graphs
from alignment_app.queries.entities import class_names, facts
from alignment_app.queries.graph_lists import (
    LARGE_FIELDS,
    alignments_of,
    deletable_versions,
    failed_uploads,
    listed_graphs,
    visible_versions,
)
from alignment_app.queries.graphs import search_entities
from alignment_app.services.graph_deletion import delete_graph, delete_version
from alignment_app.services.graphs import rename_graph
from alignment_app.views.access import signed_in, site_admin
from alignment_app.views.graph_uploads import preview_of
from alignment_app.views.refusals import refusals_as_messages

PAGE = 50


@require_safe
def graph_list(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    page = Paginator(listed_graphs(user), PAGE).get_page(request.GET.get("page"))
    return render(request, "graphs/list.html", {"page": page, "failures": failed_uploads(user)[:5]})


@require_safe
def graph_detail(request: HttpRequest, graph_id: int) -> HttpResponse:
    user = signed_in(request)
    graph = get_object_or_404(visible_graphs(user), pk=graph_id)
    versions = visible_versions(user).filter(graph=graph).select_related("uploaded_by").defer(*LARGE_FIELDS)
    context = {
        "graph": graph,
        "page": Paginator(versions.order_by("-pk"), PAGE).get_page(request.GET.get("page")),
        "alignments": alignments_of(user, graph)[:PAGE],
        "may_change": visible_graphs(user, Role.ADMIN).filter(pk=graph_id).exists(),
    }
    return render(request, "graphs/detail.html", context)


@require_safe
def version_detail(request: HttpRequest, graph_id: int, version_id: int) -> HttpResponse:
    user = signed_in(request)
    version = get_object_or_404(visible_versions(user), graph=graph_id, pk=version_id)
    context = {
        "version": version,
        "preview": preview_of(user, version),
        "alignments": alignments_of(user, version.graph)[:PAGE],
    }
    return render(request, "graphs/version.html", context)


def _ready_version(request: HttpRequest, graph_id: int, version_id: int) -> GraphVersion:
    versions = visible_versions(signed_in(request))
    return get_object_or_404(versions, graph=graph_id, pk=version_id, state=GraphVersion.State.READY)


@require_safe
def entity_list(request: HttpRequest, graph_id: int, version_id: int) -> HttpResponse:
    version, query, page = _ready_version(request, graph_id, version_id), request.GET.get("q", "").strip(), None
    if query:
        entities = search_entities(version, query, PAGE)
    else:
        # Pages are ranges of numbers, so the last one costs no more than the first.
        page = Paginator(range(version.entity_count), PAGE).get_page(request.GET.get("page"))
        numbers = page.start_index() - 1, page.end_index() - 1
        entities = list(version.entities.filter(number__range=numbers).order_by("number"))
    rows = [(entity, class_names(version, entity)) for entity in entities]
    return render(request, "graphs/entities.html", {"version": version, "query": query, "page": page, "rows": rows})


@require_safe
def entity_detail(request: HttpRequest, graph_id: int, version_id: int, number: int) -> HttpResponse:
    version = _ready_version(request, graph_id, version_id)
    entity, incoming = get_object_or_404(version.entities, number=number), "incoming" in request.GET
    triples = version.triples.filter(object=number) if incoming else version.triples.filter(subject=number)
    page = Paginator(triples.order_by("predicate", "pk"), 2 * PAGE).get_page(request.GET.get("page"))
    context = {
        "version": version,
        "entity": entity,
        "types": class_names(version, entity),
        "is_web_address": entity.identifier.startswith(("http://", "https://")),
        "incoming": incoming,
        "page": page,
        "facts": facts(version, page, incoming=incoming),
    }
    return render(request, "graphs/entity.html", context)


@require_POST
@site_admin
def graph_rename(request: HttpRequest, graph_id: int) -> HttpResponse:
    graph, form = get_object_or_404(KnowledgeGraph, pk=graph_id), RenameForm(request.POST)
    if form.is_valid():
        rename_graph(graph, form.cleaned_data["name"])
    else:
        messages.error(request, f"Name: {form.errors['name'][0]}")
    return redirect("graph_detail", graph_id)


@require_POST
@site_admin
def graph_delete(request: HttpRequest, graph_id: int) -> HttpResponse:
    graph = get_object_or_404(KnowledgeGraph, pk=graph_id)
    with refusals_as_messages(request):
        delete_graph(graph)
        messages.success(request, f"{graph} is deleted.")
        return redirect("graph_list")
    return redirect("graph_detail", graph_id)


@require_POST
def version_delete(request: HttpRequest, graph_id: int, version_id: int) -> HttpResponse:
    user = signed_in(request)
    with refusals_as_messages(request):
        delete_version(get_object_or_404(deletable_versions(user), graph=graph_id, pk=version_id))
    left = visible_versions(user).filter(graph=graph_id).exists()
    return redirect("graph_detail", graph_id) if left else redirect("graph_list")


VERSION = "graphs/<int:graph_id>/versions/<int:version_id>/"

urlpatterns = [
    path("graphs/", graph_list, name="graph_list"),
    path("graphs/<int:graph_id>/", graph_detail, name="graph_detail"),
    path("graphs/<int:graph_id>/rename/", graph_rename, name="graph_rename"),
    path("graphs/<int:graph_id>/delete/", graph_delete, name="graph_delete"),
    path(VERSION, version_detail, name="version_detail"),
    path(f"{VERSION}delete/", version_delete, name="version_delete"),
    path(f"{VERSION}entities/", entity_list, name="entity_list"),
    path(f"{VERSION}entities/<int:number>/", entity_detail, name="entity_detail"),
]

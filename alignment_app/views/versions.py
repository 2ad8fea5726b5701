"""What changed between versions of a graph, and moving an alignment from one to another."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from alignment_app.models.access import Role
from alignment_app.models.graphs import Change, Comparison, GraphVersion
from alignment_app.queries.access import Access
from alignment_app.queries.exports import receipts
from alignment_app.queries.graph_lists import visible_versions
from alignment_app.queries.versions import SIDES, differences, moves
from alignment_app.services.comparisons import compare_versions
from alignment_app.services.versions import move_to_version, repeat_last_run
from alignment_app.views.access import render_tab, requires, signed_in
from alignment_app.views.refusals import refusals_as_messages


@require_safe
def comparison_detail(request: HttpRequest, graph_id: int, comparison_id: int) -> HttpResponse:
    versions = visible_versions(signed_in(request)).filter(graph=graph_id)
    comparisons = Comparison.objects.filter(old__in=versions, new__in=versions, complete=True)
    comparison = get_object_or_404(comparisons, pk=comparison_id)
    counts = {kind: getattr(comparison, kind) for kind in Change.Kind.values}
    kind = request.GET.get("kind", "")
    kind = kind if kind in counts else next(filter(counts.get, counts), Change.Kind.CHANGED.value)
    page = Paginator(comparison.changes.filter(kind=kind).order_by("identifier"), 20).get_page(request.GET.get("page"))
    context = {"comparison": comparison, "counts": counts, "kind": kind, "page": page}
    return render(request, "graphs/changes.html", context | {"differences": differences(comparison, list(page))})


@require_safe
@requires(Role.ADMIN)
def alignment_versions(request: HttpRequest, access: Access) -> HttpResponse:
    sides = [(side, getattr(access.alignment, side), moves(access.alignment, side)) for side in SIDES]
    waiting = any(move.waiting for _, _, offered in sides for move in offered)
    last_export, last_run = receipts(access.alignment).first(), access.alignment.runs.order_by("number").last()
    return render_tab(
        request, access, "graphs/moves.html", sides=sides, waiting=waiting, last_export=last_export, last_run=last_run
    )


def _other_version(access: Access, side: str, version_id: int) -> GraphVersion:
    if side not in SIDES:
        raise Http404
    return get_object_or_404(GraphVersion, graph=getattr(access.alignment, side).graph_id, pk=version_id)


@require_POST
@requires(Role.ADMIN)
def alignment_compare(request: HttpRequest, access: Access, side: str, version_id: int) -> HttpResponse:
    version = _other_version(access, side, version_id)
    with refusals_as_messages(request):
        compare_versions(getattr(access.alignment, side), version)
    return redirect("alignment_versions", access.alignment.pk)


@require_POST
@requires(Role.ADMIN)
def alignment_move(request: HttpRequest, access: Access, side: str, version_id: int) -> HttpResponse:
    version = _other_version(access, side, version_id)
    with refusals_as_messages(request):
        moved = move_to_version(access.alignment, access.user, side, version)
        again = f" Reinstated: {moved.reinstated:,}." if moved.reinstated else ""
        messages.success(request, f"The {side} is now {version}. Decisions reopened: {moved.reopened:,}.{again}")
        if "run" in request.POST and (run := repeat_last_run(access.alignment, access.user)):
            messages.info(request, f"{run} has started, and will put the new and the reopened entities in the queue.")
    return redirect("alignment_versions", access.alignment.pk)


VERSIONS = "alignments/<int:alignment_id>/settings/versions/"

urlpatterns = [
    path("graphs/<int:graph_id>/changes/<int:comparison_id>/", comparison_detail, name="comparison_detail"),
    path(VERSIONS, alignment_versions, name="alignment_versions"),
    path(f"{VERSIONS}<slug:side>/<int:version_id>/compare/", alignment_compare, name="alignment_compare"),
    path(f"{VERSIONS}<slug:side>/<int:version_id>/move/", alignment_move, name="alignment_move"),
]

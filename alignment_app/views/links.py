"""Importing existing links, and undoing an import."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from alignment_app.forms.links import LinkImportForm
from alignment_app.models.access import Role
from alignment_app.queries.access import Access
from alignment_app.queries.references import current_reference, link_imports
from alignment_app.services.link_imports import import_links, undo_import
from alignment_app.views.access import render_tab, requires
from alignment_app.views.refusals import refusals_as_messages, refusals_on
from reasoning.formats.links.resolving import counted


@require_safe
@requires(Role.VIEWER)
def link_list(request: HttpRequest, access: Access) -> HttpResponse:
    return _page(request, access, LinkImportForm())


@require_POST
@requires(Role.ADMIN)
def link_import(request: HttpRequest, access: Access) -> HttpResponse:
    form = LinkImportForm(request.POST, request.FILES)
    if form.is_valid():
        with refusals_on(form, "file"):
            record = import_links(access.alignment, access.user, **form.cleaned_data)
            done = f"Imported {counted(record.count, 'row')} of {record} as {record.use}."
            if record.warnings:
                messages.warning(request, f"{done} See its warnings below.")
            else:
                messages.success(request, done)
            return redirect("link_list", access.alignment.pk)
    return _page(request, access, form, status=400)


@require_POST
@requires(Role.ADMIN)
def link_import_undo(request: HttpRequest, access: Access, import_id: int) -> HttpResponse:
    record = get_object_or_404(link_imports(access.alignment), pk=import_id)
    with refusals_as_messages(request):
        undo_import(record, access.user)
        messages.success(request, f"The import of {record} is undone.")
    return redirect("link_list", access.alignment.pk)


def _page(request: HttpRequest, access: Access, form: LinkImportForm, status: int = 200) -> HttpResponse:
    page = Paginator(link_imports(access.alignment), 25).get_page(request.GET.get("page"))
    reference = current_reference(access.alignment)
    return render_tab(request, access, "links/list.html", status, form=form, page=page, reference=reference)


urlpatterns = [
    path("alignments/<int:alignment_id>/links/", link_list, name="link_list"),
    path("alignments/<int:alignment_id>/links/import/", link_import, name="link_import"),
    path("alignments/<int:alignment_id>/links/<int:import_id>/undo/", link_import_undo, name="link_import_undo"),
]

"""Exporting links, receipts, and the changes since an export."""

from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from alignment_app.forms.links import ChangesForm, ExportForm
from alignment_app.models.access import Role
from alignment_app.models.exports import Export
from alignment_app.queries.access import Access
from alignment_app.queries.exports import awaiting_review, export_file, receipts
from alignment_app.services.exports import create_export, export_changes
from alignment_app.views.access import render_tab, requires
from alignment_app.views.refusals import refusals_on
from reasoning.formats.links.writing import format_of


@require_safe
@requires(Role.VIEWER)
def export_list(request: HttpRequest, access: Access) -> HttpResponse:
    return _list_page(request, access, ExportForm(initial=ExportForm.initial_from(receipts(access.alignment).first())))


@require_POST
@requires(Role.ADMIN)
def export_new(request: HttpRequest, access: Access) -> HttpResponse:
    form = ExportForm(request.POST)
    if form.is_valid():
        suffix, scope = form.cleaned_data["suffix"], form.cleaned_data["scope"]
        with refusals_on(form):
            return _hand_over(create_export(access.alignment, access.user, suffix, scope, form.options()))
    return _list_page(request, access, form, status=400)


@require_safe
@requires(Role.VIEWER)
def export_detail(request: HttpRequest, access: Access, export_id: int) -> HttpResponse:
    export = get_object_or_404(receipts(access.alignment), pk=export_id)
    return _receipt_page(request, access, export, ChangesForm(initial=ChangesForm.initial_from(export)))


@require_POST
@requires(Role.ADMIN)
def export_since(request: HttpRequest, access: Access, export_id: int) -> HttpResponse:
    since = get_object_or_404(receipts(access.alignment), pk=export_id)
    form = ChangesForm(request.POST)
    if form.is_valid():
        suffix = form.cleaned_data["suffix"]
        with refusals_on(form):
            return _hand_over(export_changes(since, access.user, suffix, form.options(), **form.extent()))
    return _receipt_page(request, access, since, form, status=400)


@require_safe
@requires(Role.ADMIN)
def export_download(request: HttpRequest, access: Access, export_id: int) -> FileResponse:
    return export_file(get_object_or_404(receipts(access.alignment), pk=export_id))


def _hand_over(export: Export) -> HttpResponse:
    """Show the receipt, which starts the download."""
    return redirect(reverse("export_detail", args=[export.alignment_id, export.pk]) + "?download")


def _list_page(request: HttpRequest, access: Access, form: ExportForm, status: int = 200) -> HttpResponse:
    page = Paginator(receipts(access.alignment), 25).get_page(request.GET.get("page"))
    waiting = awaiting_review(access.alignment).count()
    return render_tab(request, access, "exports/list.html", status, form=form, page=page, waiting=waiting)


def _receipt_page(
    request: HttpRequest, access: Access, export: Export, form: ChangesForm, status: int = 200
) -> HttpResponse:
    title, waiting = format_of(export.suffix).title, awaiting_review(access.alignment).count()
    return render_tab(
        request, access, "exports/receipt.html", status, export=export, format_title=title, form=form, waiting=waiting
    )


urlpatterns = [
    path("alignments/<int:alignment_id>/exports/", export_list, name="export_list"),
    path("alignments/<int:alignment_id>/exports/new/", export_new, name="export_new"),
    path("alignments/<int:alignment_id>/exports/<int:export_id>/", export_detail, name="export_detail"),
    path("alignments/<int:alignment_id>/exports/<int:export_id>/changes/", export_since, name="export_since"),
    path("alignments/<int:alignment_id>/exports/<int:export_id>/file/", export_download, name="export_download"),
]

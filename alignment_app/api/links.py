"""Importing and exporting links."""

from typing import Any

from django.shortcuts import get_object_or_404

from alignment_app.api.endpoints import ALIGNMENT, Call, endpoint
from alignment_app.api.paging import PAGING, page_of, page_shape
from alignment_app.api.shapes import checked, choice, counts, fields_of, flag, moment, shape, text, texts, whole
from alignment_app.forms.links import ChangesForm, ExportForm, LinkImportForm
from alignment_app.models.access import Role
from alignment_app.models.exports import Export
from alignment_app.models.references import LinkImport
from alignment_app.queries.exports import export_file, receipts
from alignment_app.queries.references import link_imports
from alignment_app.services import exports
from alignment_app.services.link_imports import import_links, undo_import

EXPORT_AT = f"{ALIGNMENT}/exports/<int:export_id>"

IMPORT = shape(
    "Import",
    id=whole(),
    file_name=text(),
    use=choice(LinkImport.Use),
    count=whole(),
    warnings=texts(),
    undone=flag(),
    author=text("author.username"),
    created=moment(),
)
RECEIPT = shape(
    "Receipt",
    id=whole(),
    scope=choice(Export.Scope),
    since=whole("since_id", allow_null=True),
    additions_only=flag(),
    counts=counts(help_text="The file's rows, by status."),
    file_name=text(),
    size=whole(),
    checksum=text(help_text="SHA-256."),
    author=text("author.username"),
    created=moment(),
)
NEW_IMPORT = shape("NewImport", **fields_of(LinkImportForm))
NEW_EXPORT = shape("NewExport", **fields_of(ExportForm))
NEW_CHANGES = shape("NewChanges", **fields_of(ChangesForm))


@endpoint(f"GET {ALIGNMENT}/imports", Role.VIEWER, page_shape(IMPORT), query=PAGING)
def list_imports(call: Call) -> Any:
    """List the imported files of links, the newest first."""
    return page_of(link_imports(call.alignment), call.query)


@endpoint(f"POST {ALIGNMENT}/imports", Role.ADMIN, IMPORT, body=NEW_IMPORT, status=201)
def create_import(call: Call) -> Any:
    """Import a file of links as seeds, decisions or a reference."""
    return import_links(call.alignment, call.user, **call.body)


@endpoint(f"POST {ALIGNMENT}/imports/<int:import_id>/undo", Role.ADMIN, IMPORT)
def take_back_import(call: Call, import_id: int) -> Any:
    """Take back all that an import brought."""
    undo_import(record := get_object_or_404(link_imports(call.alignment), pk=import_id), call.user)
    return record


@endpoint(f"GET {ALIGNMENT}/exports", Role.VIEWER, page_shape(RECEIPT), query=PAGING)
def list_exports(call: Call) -> Any:
    """List the receipts of exports, the newest first."""
    return page_of(receipts(call.alignment), call.query)


@endpoint(f"POST {ALIGNMENT}/exports", Role.ADMIN, RECEIPT, body=NEW_EXPORT, status=201)
def create_export(call: Call) -> Any:
    """Export links: by default the confirmed ones, as TSV."""
    options = checked(ExportForm(call.body)).options()
    return exports.create_export(call.alignment, call.user, call.body["suffix"], call.body["scope"], options)


@endpoint(f"GET {EXPORT_AT}", Role.VIEWER, RECEIPT)
def get_export(call: Call, export_id: int) -> Any:
    """Get an export's receipt."""
    return get_object_or_404(receipts(call.alignment), pk=export_id)


@endpoint(f"GET {EXPORT_AT}/file", Role.ADMIN)
def download_export(call: Call, export_id: int) -> Any:
    """Download an export's file."""
    return export_file(get_export(call, export_id))


@endpoint(f"POST {EXPORT_AT}/changes", Role.ADMIN, RECEIPT, body=NEW_CHANGES, status=201)
def export_changes(call: Call, export_id: int) -> Any:
    """Export the additions and retractions since an export."""
    since, form = get_export(call, export_id), checked(ChangesForm(call.body))
    suffix, additions_only = form.cleaned_data["suffix"], form.cleaned_data["additions_only"]
    return exports.export_changes(since, call.user, suffix, form.options(), additions_only=additions_only)

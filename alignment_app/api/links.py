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
from alignment_app.queries.exports import awaiting_review, export_file, receipts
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
FULL_RECEIPT = shape(
    "FullReceipt",
    RECEIPT,
    awaiting_review=whole(
        help_text="The alignment's links that a move reopened and that are undecided now. A full export does not "
        "count them as confirmed, and changes retract them only with `retract_reopened`."
    ),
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


@endpoint(f"POST {ALIGNMENT}/exports", Role.ADMIN, FULL_RECEIPT, body=NEW_EXPORT, status=201)
def create_export(call: Call) -> Any:
    """Export links: by default the confirmed ones, as TSV."""
    options = checked(ExportForm(call.body)).options()
    return _in_full(exports.create_export(call.alignment, call.user, call.body["suffix"], call.body["scope"], options))


@endpoint(f"GET {EXPORT_AT}", Role.VIEWER, FULL_RECEIPT)
def get_export(call: Call, export_id: int) -> Any:
    """Get an export's receipt."""
    return _in_full(_export(call, export_id))


@endpoint(f"GET {EXPORT_AT}/file", Role.ADMIN)
def download_export(call: Call, export_id: int) -> Any:
    """Download an export's file."""
    return export_file(_export(call, export_id))


@endpoint(f"POST {EXPORT_AT}/changes", Role.ADMIN, FULL_RECEIPT, body=NEW_CHANGES, status=201)
def export_changes(call: Call, export_id: int) -> Any:
    """Export the additions and retractions since an export."""
    since, form = _export(call, export_id), checked(ChangesForm(call.body))
    return _in_full(
        exports.export_changes(since, call.user, form.cleaned_data["suffix"], form.options(), **form.extent())
    )


def _export(call: Call, export_id: int) -> Export:
    return get_object_or_404(receipts(call.alignment), pk=export_id)


def _in_full(export: Export) -> dict[str, Any]:
    return vars(export) | {"author": export.author, "awaiting_review": awaiting_review(export.alignment).count()}

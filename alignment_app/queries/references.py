"""Reference links. Only evaluation may read them."""

from django.db.models import QuerySet

from alignment_app.models.alignments import Alignment
from alignment_app.models.references import LinkImport


def link_imports(alignment: Alignment) -> QuerySet[LinkImport]:
    """Finished imports, the newest first."""
    return alignment.link_imports.filter(count__gt=0).select_related("author", "batch").order_by("-pk")


def current_reference(alignment: Alignment) -> LinkImport | None:
    """The newest reference that was not undone. Its key changes whenever the reference does."""
    return link_imports(alignment).filter(use=LinkImport.Use.REFERENCE, withdrawn=None).first()

"""Cursor pagination. A cursor is a place in an order, so rows that come or go do not shift the later pages."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from django.core import signing
from django.db.models import Q, QuerySet
from rest_framework.exceptions import ValidationError

from alignment_app.api.shapes import Shape, shape, text, whole

PAGING = shape(
    "Paging",
    cursor=text(required=False, help_text="The `next` of the page before."),
    limit=whole(default=100, min_value=1, max_value=500),
)


@cache
def page_shape(item: type[Shape]) -> type[Shape]:
    last = "Send it as `cursor`, with the same filters. Null on the last page."
    return shape(f"{item.__name__}Page", next=text(allow_null=True, help_text=last), results=item(many=True))


def page_of(
    rows: QuerySet[Any], query: dict[str, Any], describe: Callable[[list[Any]], Sequence[Any]] = list
) -> dict[str, Any]:
    """The rows' order must end in a column that is unique among them, and hold no nulls."""
    order = [str(column) for column in rows.query.order_by]
    salt, limit = f"cursor {rows.model.__name__} {order}", query["limit"]
    if "cursor" in query:
        try:
            rows = rows.filter(_after(order, signing.loads(query["cursor"], salt=salt)))
        except signing.BadSignature:
            raise ValidationError({"cursor": ["It is not from this list in this order."]}) from None
    found = list(rows[: limit + 1])
    place = [getattr(found[limit - 1], column.lstrip("-")) for column in order] if len(found) > limit else None
    return {"next": place and signing.dumps(place, salt=salt), "results": describe(found[:limit])}


def _after(order: Sequence[str], place: Sequence[Any]) -> Q:
    column, beyond = order[0].lstrip("-"), "lt" if order[0].startswith("-") else "gt"
    later = Q(**{f"{column}__{beyond}": place[0]})
    if len(order) == 1:
        return later
    return Q(**{f"{column}__{beyond}e": place[0]}) & (later | _after(order[1:], place[1:]))

"""Every failure in one shape: a sentence in `detail`, and sometimes `fields` or `claim`."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.http import Http404
from rest_framework.exceptions import NotFound, ParseError, ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from alignment_app.services.decisions import Conflict, TargetTaken
from reasoning.errors import KgalignError
from reasoning.formats.links.options import OptionNeeded


def as_reply(error: Exception, context: dict[str, Any]) -> Response | None:
    """None leaves a fault of ours to Django, which logs it."""
    match error:
        case TargetTaken():
            return _failure(409, str(error), claim=error.claim.pk)
        case OptionNeeded():
            detail = error.worded(lambda name, value: f'"{name}": "{value}"')
            return _failure(400, detail, fields=dict.fromkeys(error.examples, _sendable(detail)))
        case KgalignError():
            return _failure(409 if isinstance(error, Conflict) else 400, str(error))
        case ValidationError():
            fields = {_sendable(field): _sendable(text) for field, text in _by_field(error.detail)}
            detail = " ".join(f"{field}: {text}" if field else text for field, text in fields.items())
            return _failure(400, detail, fields=fields)
        case RequestDataTooBig():
            return _failure(413, "The request is too large.")
        case SuspiciousOperation():
            error = ParseError()
        case Http404():
            error = NotFound("There is no such thing, or you may not see it.")
    if reply := exception_handler(error, context):
        reply.data = {"detail": _sendable(reply.data["detail"])}
    return reply


def _failure(status: int, detail: str, **more: Any) -> Response:
    return Response({"detail": _sendable(detail), **more}, status)


def _by_field(detail: Any, field: str = "") -> Iterator[tuple[str, str]]:
    """Nested errors, under dotted names such as `voting.rounds`."""
    if isinstance(detail, list) and all(isinstance(text, str) for text in detail):
        yield field, " ".join(detail)
    elif isinstance(detail, str):
        yield field, detail
    else:
        for name, inner in detail.items() if isinstance(detail, Mapping) else enumerate(detail):
            whole = name in ("non_field_errors", "__all__")
            yield from _by_field(inner, field if whole else f"{field}.{name}".lstrip(".")) if inner else ()


def _sendable(text: str) -> str:
    """A message may quote input that holds half a surrogate pair, which UTF-8 cannot carry."""
    return text.encode(errors="replace").decode()

"""Declaring an endpoint once: its address, who may call it, and its shapes. Its view and schema follow from that."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import getdoc
from types import ModuleType
from typing import Any, NamedTuple, cast

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import RequestDataTooBig
from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ParseError
from rest_framework.fields import FileField
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from alignment_app.api.shapes import ERROR, LARGEST_ID, Shape
from alignment_app.models.access import Role
from alignment_app.models.alignments import Alignment
from alignment_app.queries.access import Access, admit, require_site_admin, visible_graphs

Handler = Callable[..., Any]
SIGNED_IN, SITE_ADMIN = "any user", "site admin"
ALIGNMENT = "alignments/<int:alignment_id>"


@dataclass(frozen=True)
class Call:
    """A request that is allowed and valid."""

    request: Request
    user: User
    body: dict[str, Any]
    query: dict[str, Any]
    standing: Access | None

    @property
    def access(self) -> Access:
        assert self.standing, "the address names no alignment"
        return self.standing

    @property
    def alignment(self) -> Alignment:
        return self.access.alignment


class Repeated(NamedTuple):
    """What an earlier request with the same key made. It is answered with 200 in place of 201."""

    value: Any


@dataclass(frozen=True)
class Endpoint:
    method: str
    route: str
    needs: str  # SIGNED_IN, SITE_ADMIN, or a role in the route's alignment or in any alignment of its graph
    handler: Handler
    reply: type[Shape] | None
    body: type[Shape] | None
    query: type[Shape] | None
    status: int

    def serve(self, request: Request, **arguments: Any) -> HttpResponseBase:
        user = cast(User, request.user)
        if any(isinstance(value, int) and value > LARGEST_ID for value in arguments.values()):
            raise Http404
        access = self._admit(user, arguments.pop("alignment_id", None), arguments.get("graph_id"))
        body = _valid(self.body, _sent(request)) if self.body else {}
        query = _valid(self.query, request.query_params) if self.query else {}
        result = self.handler(Call(request, user, body, query, access), **arguments)
        if isinstance(result, HttpResponseBase):
            return result
        value, status = (result.value, 200) if isinstance(result, Repeated) else (result, self.status)
        return Response(self.reply(value).data if self.reply else None, status)

    def _admit(self, user: User, alignment_id: int | None, graph_id: int | None) -> Access | None:
        if self.needs == SITE_ADMIN:
            require_site_admin(user)
        if graph_id is not None and not user.is_staff:
            get_object_or_404(visible_graphs(user, Role(self.needs)), pk=graph_id)
        return None if alignment_id is None else admit(user, alignment_id, Role(self.needs))

    def view_method(self) -> Handler:
        def method(view: APIView, request: Request, **arguments: Any) -> HttpResponseBase:
            return self.serve(request, **arguments)

        summary, _, more = (getdoc(self.handler) or "").partition("\n")
        return extend_schema(
            operation_id=self.handler.__name__,
            summary=summary.removesuffix("."),
            description=f"{more.strip()}\n\nNeeds: {self.needs}.".strip(),
            tags=[self.handler.__module__.rpartition(".")[2]],
            request=self._requests(),
            parameters=[self.query] if self.query else None,
            responses=self._replies() | {"4XX": ERROR, "5XX": ERROR},
        )(method)

    def _requests(self) -> Any:
        if self.body is None:
            return None
        files = [field for field in self.body().fields.values() if isinstance(field, FileField)]
        types = ["application/json"] * (not any(file.required for file in files)) + ["multipart/form-data"] * bool(
            files
        )
        return dict.fromkeys(types, self.body)

    def _replies(self) -> dict[Any, Any]:
        if self.reply is None:
            return {204: None} if self.status == 204 else {(200, "*/*"): OpenApiTypes.BINARY}
        repeatable = self.body is not None and "key" in self.body().fields
        return dict.fromkeys((self.status, 200) if repeatable else (self.status,), self.reply)


ENDPOINTS: list[Endpoint] = []


def endpoint(
    address: str,
    needs: str,
    reply: type[Shape] | None = None,
    *,
    body: type[Shape] | None = None,
    query: type[Shape] | None = None,
    status: int = 200,
) -> Callable[[Handler], Handler]:
    """`address` is a method and a route. Without `reply`, the handler gives a file, or nothing with the status 204."""

    def register(handler: Handler) -> Handler:
        method, route = address.split()
        ENDPOINTS.append(Endpoint(method, route, str(needs), handler, reply, body, query, status))
        return handler

    return register


class EndpointView(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A download is not JSON, so no Accept header is refused."""
        return super().perform_content_negotiation(request, force=True)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Response:
        response["Cache-Control"] = "private, no-store"
        return super().finalize_response(request, response, *args, **kwargs)


def url_patterns(areas: Sequence[ModuleType]) -> list[URLPattern]:
    """One view a route, named after its first endpoint."""
    by_route = defaultdict(list)
    for area in areas:
        for one in ENDPOINTS:
            if one.handler.__module__ == area.__name__:
                by_route[one.route].append(one)
    patterns = []
    for route, served in by_route.items():
        name = f"api_{served[0].handler.__name__}"
        view: type[APIView] = type(name, (EndpointView,), {one.method.lower(): one.view_method() for one in served})
        patterns.append(path(route, view.as_view(), name=name))
    return patterns


def _sent(request: Request) -> Any:
    """Files go to disk as they arrive, but JSON is parsed in memory."""
    size, most = request.META.get("CONTENT_LENGTH") or "0", settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if "json" in request.content_type and str(size).isdecimal() and int(size) > most:
        raise RequestDataTooBig
    try:
        return request.data
    except RecursionError:
        raise ParseError("The JSON is nested too deeply.") from None


def _valid(kind: type[Shape], data: Any) -> dict[str, Any]:
    if data is None:
        raise ParseError("Send a JSON object.")
    sent = kind(data=data)
    sent.is_valid(raise_exception=True)
    return dict(sent.validated_data)

"""The Reconciliation API 0.2."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import path, re_path
from django.utils.csp import CSP
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csp import csp_override
from django.views.decorators.csrf import csrf_exempt

from alignment_app.addresses import absolute_url
from alignment_app.forms.reconciliation import parse_extension, parse_queries
from alignment_app.models.graphs import GraphVersion
from alignment_app.queries import reconciliation as replies
from alignment_app.views.access import View
from reasoning.errors import KgalignError

# The token is the only credential, so any origin may ask; cookies count for nothing here.
HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "GET, POST, OPTIONS",
    "Access-Control-Allow-Headers": "*",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
}
FRAMEABLE = {"default-src": [CSP.NONE], "style-src": [CSP.SELF], "base-uri": [CSP.NONE], "form-action": [CSP.NONE]}
MAX_CURSOR = 1000


def _failure(status: int, message: str) -> JsonResponse:
    return JsonResponse({"status": "error", "message": message}, status=status)


def _endpoint(view: Callable[..., HttpResponse]) -> View:
    """Turn the address's token into the version that it opens, and add CORS to every reply, failures too."""

    def answer(request: HttpRequest, token: str, **arguments: Any) -> HttpResponse:
        if request.method == "OPTIONS":
            return HttpResponse(status=204)
        if request.method not in ("GET", "HEAD", "POST"):
            return _failure(405, "Use GET or POST.")
        if (version := replies.version_for(token)) is None:
            return _failure(404, "There is no reconciliation service at this address. It may have been revoked.")
        try:
            return view(request, version, **arguments)
        except RequestDataTooBig:
            return _failure(413, "The request is too large. Send smaller batches.")
        except KgalignError as error:
            return _failure(400, str(error))

    @wraps(view)
    def with_headers(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = answer(request, **arguments)
        for header, value in HEADERS.items():
            response[header] = value
        return response

    return csrf_exempt(login_not_required(with_headers))


def _whole_number(request: HttpRequest, name: str, default: int) -> int:
    text = request.GET.get(name) or str(default)
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise KgalignError(f'"{name}" must be a whole number.')
    return int(text)


@_endpoint
def service(request: HttpRequest, version: GraphVersion) -> HttpResponse:
    sent = request.GET.dict() | request.POST.dict()
    if "queries" in sent:
        return JsonResponse(replies.results(version, parse_queries(sent["queries"])))
    if "extend" in sent:
        return JsonResponse(replies.extension(version, *parse_extension(sent["extend"])))
    if request.method == "POST":
        raise KgalignError('Send JSON in the form field "queries" or "extend".')
    return JsonResponse(replies.manifest(version, absolute_url(request, request.path.rstrip("/"))))


@_endpoint
def suggest(request: HttpRequest, version: GraphVersion, kind: str) -> HttpResponse:
    if (cursor := _whole_number(request, "cursor", 0)) > MAX_CURSOR:
        return JsonResponse({"result": []})
    return JsonResponse(replies.suggestions(version, kind, request.GET.get("prefix", ""), cursor))


@_endpoint
def propose(request: HttpRequest, version: GraphVersion) -> HttpResponse:
    limit = _whole_number(request, "limit", 50)
    return JsonResponse(replies.proposed_properties(version, request.GET.get("type", ""), limit))


@_endpoint
def entity(request: HttpRequest, version: GraphVersion) -> HttpResponse:
    found = replies.preview(version, request.GET.get("id", ""))
    page = render_to_string("reconciliation/entity.html", {"entity": found, "graph": version.graph})
    return HttpResponse(page, status=200 if found else 404)


preview = xframe_options_exempt(csp_override(FRAMEABLE)(entity))


urlpatterns = [
    path("reconcile/<slug:token>", service, name="reconcile"),
    path("reconcile/<slug:token>/", service),
    re_path(r"^reconcile/(?P<token>[\w-]+)/suggest/(?P<kind>entity|property|type)$", suggest),
    path("reconcile/<slug:token>/propose", propose),
    path("reconcile/<slug:token>/entity", entity),
    path("reconcile/<slug:token>/preview", preview),
]

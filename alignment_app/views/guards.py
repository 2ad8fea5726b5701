"""What stands before and behind every view."""

import sys
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from alignment_app.outages import outage


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        """htmx would follow the redirect and swap the sign-in page in, as if the change had been saved."""
        if "HX-Request" in request.headers:
            message = "You are signed out, so nothing was saved. Reload the page to sign in."
            return _refusal(message, 403)
        return super().handle_no_permission(request, view_func)


def check_address(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Say why an unknown host name is refused, and refuse NUL, which PostgreSQL can neither store nor search for."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            return _refusal("This site does not answer to that host name. Its admin can name it in KGALIGN_URL.", 400)
        if "\0" in request.path or "\0" in unquote(request.META.get("QUERY_STRING", "")):
            return _refusal("An address cannot hold the character NUL.", 400)
        return get_response(request)

    return middleware


def server_error(request: HttpRequest) -> HttpResponse:
    """Name a full disk or a lost database. The page is drawn without the request, whose user is in that database."""
    message = outage(sys.exception())
    if message is None:
        return defaults.server_error(request)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=503)
    if "HX-Request" in request.headers or "text/html" not in request.headers.get("Accept", ""):
        return _refusal(message, 503)
    return HttpResponse(render_to_string("503.html", {"message": message}), status=503)


def _refusal(message: str, status: int) -> HttpResponse:
    return HttpResponse(message, content_type="text/plain; charset=utf-8", status=status)

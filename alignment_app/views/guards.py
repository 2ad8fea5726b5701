"""What stands before and behind every view."""

import sys
from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from alignment_app.outages import outage


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        """htmx would follow the redirect and swap the sign-in page in, as if the change had been saved."""
        if "HX-Request" in request.headers:
            message = "You are signed out, so nothing was saved. Reload the page to sign in."
            return HttpResponse(message, content_type="text/plain", status=403)
        return super().handle_no_permission(request, view_func)


def refuse_nul(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """PostgreSQL can neither store NUL nor search for it. Forms refuse it themselves; this does so for addresses."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "\0" in request.META.get("QUERY_STRING", "").replace("%00", "\0"):
            raise BadRequest("NUL in the address")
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
        return HttpResponse(message, content_type="text/plain", status=503)
    return HttpResponse(render_to_string("503.html", {"message": message}), status=503)

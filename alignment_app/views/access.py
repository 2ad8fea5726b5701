"""The access rules that views declare."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from alignment_app.models.access import Role
from alignment_app.queries.access import Access, admit, require_site_admin

View = Callable[..., HttpResponseBase]


def signed_in(request: HttpRequest) -> User:
    """The user of a request that has passed `LoginRequiredMiddleware`."""
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def requires(role: Role) -> Callable[[View], View]:
    """Turn the URL's `alignment_id` into an `Access` with at least this role."""

    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, alignment_id: int, **arguments: Any) -> HttpResponseBase:
            return view(request, admit(signed_in(request), alignment_id, role), **arguments)

        return guarded

    return guard


def site_admin(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        require_site_admin(signed_in(request))
        return view(request, **arguments)

    return guarded


def render_tab(request: HttpRequest, access: Access, template: str, status: int = 200, **context: Any) -> HttpResponse:
    """Render a page of one alignment."""
    return render(request, template, {"alignment": access.alignment, "role": access.role, **context}, status=status)

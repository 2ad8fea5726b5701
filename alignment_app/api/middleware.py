"""The API's error shape for failures that never reach one of its views: an unknown address, a guard, a fault."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

Handler = Callable[[HttpRequest], HttpResponse]


def errors_as_json(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        reply = get_response(request)
        kind = reply.get("Content-Type", "")
        if request.path.startswith("/api/v1/") and reply.status_code >= 400 and "json" not in kind:
            detail = reply.text if kind.startswith("text/plain") else f"{reply.reason_phrase}."
            reply.content = JsonResponse({"detail": detail}).content
            reply["Content-Type"], reply["Content-Length"] = "application/json", len(reply.content)
        return reply

    return middleware

"""The pages around the REST API: a user's tokens, and the API's reference."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import include, path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from alignment_app.addresses import absolute_url
from alignment_app.forms.accounts import TokenForm
from alignment_app.models.tokens import ApiToken
from alignment_app.services.tokens import create_token, revoke_token
from alignment_app.views.access import signed_in


@never_cache
def token_list(request: HttpRequest) -> HttpResponse:
    user, revoked = signed_in(request), request.POST.get("revoke", "")
    if revoked.isdecimal() and len(revoked) < 18:
        revoke_token(user, int(revoked))
        messages.success(request, "The token no longer works.")
        return redirect("token_list")
    form, secret = TokenForm(request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        form, secret = TokenForm(), create_token(user, form.cleaned_data["label"])
    tokens = ApiToken.objects.filter(user=user).order_by("-pk")
    context = {"form": form, "secret": secret, "tokens": tokens, "api": absolute_url(request, "/api/v1")}
    return render(request, "api/tokens.html", context, status=400 if form.errors else 200)


@require_safe
def api_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")


urlpatterns = [
    path("account/tokens/", token_list, name="token_list"),
    path("api/docs/", api_docs, name="api_docs"),
    path("api/v1/", include("alignment_app.api.urls")),
]

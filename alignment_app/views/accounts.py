"""Signing in, passwords, and the site's users."""

from typing import Any

from axes.utils import reset as lift_lockout
from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from alignment_app.addresses import absolute_url
from alignment_app.forms.accounts import NewUserForm
from alignment_app.services import accounts
from alignment_app.services.tokens import revoke_all_tokens
from alignment_app.views.access import signed_in, site_admin
from alignment_app.views.refusals import refusals_as_messages, refusals_on


class SignIn(auth.LoginView):
    template_name = "accounts/sign_in.html"

    def form_valid(self, form: Any) -> HttpResponse:
        accounts.clear_expired()
        return super().form_valid(form)


class Account(auth.PasswordChangeView):
    template_name = "accounts/account.html"
    success_url = reverse_lazy("account")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        memberships = signed_in(self.request).memberships.select_related("alignment").order_by("alignment__name")
        return super().get_context_data(memberships=memberships, **context)

    def form_valid(self, form: Any) -> HttpResponse:
        reply = super().form_valid(form)
        revoke_all_tokens(form.user)
        messages.success(self.request, "Your password is changed. Your other sessions and API tokens have ended.")
        return reply


class SetPassword(auth.PasswordResetConfirmView):
    template_name = "accounts/set_password.html"
    success_url = "/"
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        return super().render_to_response(context, status=200 if context["validlink"] else 404, **options)

    def form_valid(self, form: Any) -> HttpResponse:
        lift_lockout(username=form.user.username)
        reply = super().form_valid(form)
        revoke_all_tokens(form.user)
        return reply


@never_cache
@site_admin
def user_list(request: HttpRequest) -> HttpResponse:
    form = NewUserForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form, "name"):
            return _users_page(request, NewUserForm(), link_for=accounts.add_user(**form.cleaned_data))
    return _users_page(request, form)


@never_cache
@site_admin
@require_POST
def user_reset(request: HttpRequest, user_id: int) -> HttpResponse:
    return _users_page(request, NewUserForm(), link_for=get_object_or_404(User, pk=user_id, is_active=True))


@site_admin
@require_POST
def user_change(request: HttpRequest, user_id: int) -> HttpResponse:
    user = get_object_or_404(User, pk=user_id)
    standing = {"active": user.is_active, "site_admin": user.is_staff}
    standing |= {key: request.POST[key] == "yes" for key in standing if key in request.POST}
    with refusals_as_messages(request):
        accounts.set_standing(user, **standing)
    return redirect("/" if user == request.user and not user.is_staff else "user_list")


def _users_page(request: HttpRequest, form: NewUserForm, link_for: User | None = None) -> HttpResponse:
    users = User.objects.annotate(alignments=Count("memberships")).order_by("-is_active", "username")
    context = {
        "page": Paginator(users, 100).get_page(request.GET.get("page")),
        "form": form,
        "link_for": link_for,
        "link": link_for and absolute_url(request, accounts.password_path(link_for)),
    }
    return render(request, "accounts/users.html", context)


urlpatterns = [
    path("sign-in/", SignIn.as_view(), name="login"),
    path("sign-out/", auth.LogoutView.as_view(), name="logout"),
    path("account/", Account.as_view(), name="account"),
    path("password/<uidb64>/<token>/", SetPassword.as_view(), name="password_set"),
    path("users/", user_list, name="user_list"),
    path("users/<int:user_id>/reset/", user_reset, name="user_reset"),
    path("users/<int:user_id>/change/", user_change, name="user_change"),
]

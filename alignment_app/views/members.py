"""An alignment's members, and joining by invitation."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from alignment_app.addresses import absolute_url
from alignment_app.forms.accounts import InvitationForm, NewMemberForm, RoleForm
from alignment_app.models.access import Invitation, Role
from alignment_app.queries.access import Access, open_invitations
from alignment_app.services import accounts, members
from alignment_app.views.access import render_tab, requires
from alignment_app.views.refusals import refusals_as_messages, refusals_on
from reasoning.errors import KgalignError


@requires(Role.ADMIN)
def member_list(request: HttpRequest, access: Access) -> HttpResponse:
    form = NewMemberForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form, "name"):
            user = accounts.user_named(form.cleaned_data["name"])
            members.change_role(access.alignment, access.user, user, form.cleaned_data["role"])
            return _back(access)
    return _members_page(request, access, form=form)


@requires(Role.ADMIN)
@require_POST
def member_change(request: HttpRequest, access: Access, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(access.alignment.memberships, pk=membership_id)
    form = RoleForm(request.POST)
    if "remove" not in request.POST and not form.is_valid():
        return HttpResponseBadRequest("There is no such role.", content_type="text/plain")
    with refusals_as_messages(request):
        if "remove" in request.POST:
            members.remove_member(membership, access.user)
            messages.success(request, f"{membership.user} is no longer a member. Their decisions are kept.")
        else:
            members.change_role(access.alignment, access.user, membership.user, form.cleaned_data["role"])
            messages.success(request, f"The role of {membership.user} is now {form.cleaned_data['role']}.")
    return _back(access)


@never_cache
@requires(Role.ADMIN)
@require_POST
def invitation_new(request: HttpRequest, access: Access) -> HttpResponse:
    form = InvitationForm(request.POST, prefix="invitation")
    if not form.is_valid():
        return _members_page(request, access, invitation_form=form)
    secret = members.invite(access.alignment, access.user, **form.cleaned_data)
    return _members_page(request, access, link=absolute_url(request, reverse("invitation", args=[secret])))


@requires(Role.ADMIN)
@require_POST
def invitation_withdraw(request: HttpRequest, access: Access, invitation_id: int) -> HttpResponse:
    members.withdraw(get_object_or_404(access.alignment.invitations, pk=invitation_id))
    return _back(access)


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = members.open_invitation(secret)
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if invitation and request.method == "POST" and (request.user.is_authenticated or form.is_valid()):
        try:
            _join(request, invitation, form)
        except KgalignError:
            invitation = None
        else:
            return redirect("overview", invitation.alignment_id)
    context = {"invitation": invitation, "form": form}
    return render(request, "accounts/invitation.html", context, status=200 if invitation else 404)


def _join(request: HttpRequest, invitation: Invitation, form: UserCreationForm[User]) -> None:
    if isinstance(request.user, User):
        members.accept(invitation, request.user)
        return
    user = form.save(commit=False)  # hashing is slow, so it comes before the write lock is taken
    with transaction.atomic():
        user.save()
        members.accept(invitation, user)
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")


def _members_page(request: HttpRequest, access: Access, **given: Any) -> HttpResponse:
    context: dict[str, Any] = {
        "memberships": access.alignment.memberships.select_related("user").order_by("user__username"),
        "invitations": open_invitations().filter(alignment=access.alignment),
        "roles": Role.choices,
        "form": NewMemberForm(),
        "invitation_form": InvitationForm(prefix="invitation"),
    }
    return render_tab(request, access, "accounts/members.html", **context | given)


def _back(access: Access) -> HttpResponse:
    return redirect("member_list", access.alignment.pk)


MEMBERS = "alignments/<int:alignment_id>/members/"
urlpatterns = [
    path(MEMBERS, member_list, name="member_list"),
    path(f"{MEMBERS}<int:membership_id>/", member_change, name="member_change"),
    path(f"{MEMBERS}invitations/", invitation_new, name="invitation_new"),
    path(f"{MEMBERS}invitations/<int:invitation_id>/withdraw/", invitation_withdraw, name="invitation_withdraw"),
    path("join/<slug:secret>/", join, name="invitation"),
]

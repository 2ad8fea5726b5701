"""The site admin's list of voters."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from alignment_app.forms.voters import VoterForm
from alignment_app.models.votes import Voter
from alignment_app.services.voters import check_connection, delete_voter, save_voter
from alignment_app.views.access import site_admin
from alignment_app.views.refusals import refusals_as_messages, refusals_on
from reasoning.llm import DEFAULT_MODEL


@site_admin
def voter_list(request: HttpRequest) -> HttpResponse:
    voters = list(Voter.objects.order_by("name"))
    context = {
        "voters": voters,
        "built_in": DEFAULT_MODEL,
        "built_in_is_default": not any(voter.is_default for voter in voters),
        "testing": any(voter.test_report and voter.test_passed is None for voter in voters),
    }
    return render(request, "voting/voter_list.html", context)


@sensitive_post_parameters("key", "url")
@site_admin
def voter_edit(request: HttpRequest, voter_id: int | None = None) -> HttpResponse:
    voter = Voter(is_default=True) if voter_id is None else get_object_or_404(Voter, pk=voter_id)
    form = VoterForm(request.POST if request.method == "POST" else None, instance=voter)
    if form.is_valid():
        with refusals_on(form):
            check_connection(save_voter(form.save(commit=False), form.new_key))
            return redirect("voter_list")
    return render(request, "voting/voter_edit.html", {"form": form, "voter": voter}, status=400 if form.errors else 200)


@site_admin
@require_POST
def voter_test(request: HttpRequest, voter_id: int) -> HttpResponse:
    check_connection(get_object_or_404(Voter, pk=voter_id))
    return redirect("voter_list")


@site_admin
@require_POST
def voter_delete(request: HttpRequest, voter_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        delete_voter(get_object_or_404(Voter, pk=voter_id))
    return redirect("voter_list")


urlpatterns = [
    path("voters/", voter_list, name="voter_list"),
    path("voters/new/", voter_edit, name="voter_new"),
    path("voters/<int:voter_id>/", voter_edit, name="voter_edit"),
    path("voters/<int:voter_id>/test/", voter_test, name="voter_test"),
    path("voters/<int:voter_id>/delete/", voter_delete, name="voter_delete"),
]

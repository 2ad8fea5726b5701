"""The list of alignments, and making, changing and deleting one."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from alignment_app.forms.alignments import AlignmentSettingsForm, DeletionForm, NewAlignmentForm
from alignment_app.models.access import Role
from alignment_app.queries.access import Access, visible_alignments
from alignment_app.queries.graphs import ready_versions
from alignment_app.queries.runs import with_latest_state
from alignment_app.services.alignments import change_alignment, create_alignment, delete_alignment
from alignment_app.views.access import render_tab, requires, signed_in, site_admin
from alignment_app.views.refusals import refusals_on


def home(request: HttpRequest) -> HttpResponse:
    user: User = signed_in(request)
    alignments = with_latest_state(visible_alignments(user)).select_related("source__graph", "target__graph")
    page = Paginator(alignments.order_by("-pk"), 50).get_page(request.GET.get("page"))
    return render(request, "alignments/list.html", {"page": page, "has_graphs": ready_versions()[1:2].exists()})


@site_admin
def alignment_new(request: HttpRequest) -> HttpResponse:
    form = NewAlignmentForm(request.POST or None, request.FILES or None, initial=request.GET.dict())
    if form.is_valid():
        with refusals_on(form):
            created = create_alignment(signed_in(request), **form.cleaned_data)
            if created.seed_count:
                messages.success(request, f"Seed links read: {created.seed_count:,}.")
            for warning in created.warnings:
                messages.warning(request, warning)
            return redirect("run_new", created.alignment.pk)
    return render(request, "alignments/new.html", {"form": form})


@requires(Role.ADMIN)
def alignment_settings(request: HttpRequest, access: Access) -> HttpResponse:
    form = AlignmentSettingsForm(access.alignment, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            change_alignment(access.alignment, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect("alignment_settings", access.alignment.pk)
    return render_tab(request, access, "alignments/settings.html", form=form)


@requires(Role.ADMIN)
def alignment_delete(request: HttpRequest, access: Access) -> HttpResponse:
    alignment = access.alignment
    form = DeletionForm(alignment, request.POST or None)
    if form.is_valid():
        delete_alignment(alignment)
        messages.success(request, f"{alignment} is deleted. Its graphs are kept.")
        return redirect("home")
    return render_tab(request, access, "alignments/delete.html", form=form, decisions=alignment.decisions.count())


urlpatterns = [
    path("", home, name="home"),
    path("alignments/new/", alignment_new, name="alignment_new"),
    path("alignments/<int:alignment_id>/settings/", alignment_settings, name="alignment_settings"),
    path("alignments/<int:alignment_id>/settings/delete/", alignment_delete, name="alignment_delete"),
]

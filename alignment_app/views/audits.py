"""Accept by audit."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import require_POST

from alignment_app.forms.audits import AuditForm, VerdictForm
from alignment_app.models.access import Role
from alignment_app.models.audits import Audit
from alignment_app.queries.access import Access
from alignment_app.queries.audits import next_to_judge, sample_of, tally, usual_bands
from alignment_app.queries.comparison import compare
from alignment_app.services import audits
from alignment_app.views.access import render_tab, requires
from alignment_app.views.comparison_table import comparison_table
from alignment_app.views.refusals import refusals_as_messages, refusals_on
from reasoning.errors import KgalignError


@requires(Role.VIEWER)
def audit_list(request: HttpRequest, access: Access) -> HttpResponse:
    alignment, form = access.alignment, AuditForm(request.POST or None)
    if request.method == "POST":
        access.require(Role.CURATOR)
    if form.is_valid():
        with refusals_on(form):
            lowest, highest = form.cleaned_data["lowest"] / 100, form.cleaned_data["highest"] / 100
            audit = audits.start_audit(alignment, access.user, lowest, highest, form.cleaned_data["size"])
            return redirect("audit_detail", alignment.pk, audit.pk)
    listed = alignment.audits.select_related("author", "acceptance").order_by("-number")
    page = Paginator(listed, 20).get_page(request.GET.get("page"))
    bands = usual_bands(alignment.current_run) if alignment.current_run else []
    tallies = [tally(audit) for audit in page]
    return render_tab(request, access, "audits/list.html", form=form, page=page, tallies=tallies, bands=bands)


@requires(Role.VIEWER)
def audit_detail(request: HttpRequest, access: Access, audit_id: int) -> HttpResponse:
    return render_tab(request, access, "audits/detail.html", **_state(_audit(access, audit_id)))


@requires(Role.CURATOR)
@require_POST
def audit_judge(request: HttpRequest, access: Access, audit_id: int) -> HttpResponse:
    audit, form = _audit(access, audit_id), VerdictForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest("Give a place in the sample and a verdict.", content_type="text/plain")
    try:
        if form.cleaned_data["verdict"] == "undo":
            audits.take_back(audit, access.user, form.cleaned_data["place"])
        else:
            audits.judge(audit, access.user, **form.cleaned_data)
    except KgalignError as error:
        return HttpResponse(f"Not saved. {error}", content_type="text/plain; charset=utf-8", status=409)
    return render_tab(request, access, "audits/state.html", **_state(audit))


@requires(Role.CURATOR)
@require_POST
def audit_accept(request: HttpRequest, access: Access, audit_id: int) -> HttpResponse:
    audit = _audit(access, audit_id)
    with refusals_as_messages(request):
        if "undo" in request.POST:
            audits.undo_acceptance(audit, access.user)
            messages.success(request, "The links are undecided again. The sample's own decisions stand.")
        else:
            for warning in audits.accept(audit, access.user).warnings:
                messages.warning(request, warning)
    return redirect("audit_detail", access.alignment.pk, audit.pk)


def _audit(access: Access, audit_id: int) -> Audit:
    return get_object_or_404(access.alignment.audits.select_related("run", "acceptance"), pk=audit_id)


def _state(audit: Audit) -> dict[str, Any]:
    link = next_to_judge(audit)
    return {
        "audit": audit,
        "run": audit.run,
        "tally": tally(audit),
        "link": link,
        "last": sample_of(audit).exclude(verdict="").last(),
        "table": link and comparison_table(compare(audit.run, link.source, [link.target])),
    }


AUDITS = "alignments/<int:alignment_id>/audits/"
urlpatterns = [
    path(AUDITS, audit_list, name="audit_list"),
    path(f"{AUDITS}<int:audit_id>/", audit_detail, name="audit_detail"),
    path(f"{AUDITS}<int:audit_id>/judge/", audit_judge, name="audit_judge"),
    path(f"{AUDITS}<int:audit_id>/accept/", audit_accept, name="audit_accept"),
]

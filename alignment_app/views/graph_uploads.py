"""Uploading graphs, and the preview in which an admin checks how they were read."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from alignment_app.forms.graphs import ReadAgainForm, ReadOptionsForm, UploadForm, VersionForm
from alignment_app.models.access import Role
from alignment_app.models.graphs import Comparison, GraphVersion
from alignment_app.models.jobs import Job
from alignment_app.queries.access import visible_graphs
from alignment_app.queries.graph_lists import changes_into, latest_options, visible_versions
from alignment_app.queries.versions import SIDES
from alignment_app.services.graphs import add_sides, add_version, read_again
from alignment_app.views.access import signed_in, site_admin
from alignment_app.views.refusals import refusals_as_messages, refusals_on
from reasoning.errors import KgalignError
from reasoning.formats.options import FORMATS


@dataclass(frozen=True)
class Preview:
    """What a page shows of one version, in whichever state it is."""

    version: GraphVersion
    job: Job | None
    earlier: GraphVersion | None  # the reading of the same file that this one was to replace
    form: ReadAgainForm | None
    format: str
    comparison: Comparison | None


def preview_of(user: User, version: GraphVersion) -> Preview:
    if version.state != GraphVersion.State.READY:
        job = version.jobs.filter(kind="import_graph").last()
        earlier = visible_versions(user).filter(pk=job.arguments["replaces"] or 0).first() if job else None
        return Preview(version, job, earlier, None, "", None)
    may_change = version.file and visible_versions(user, Role.ADMIN).filter(pk=version.pk).exists()
    format = FORMATS.get(version.summary["used"]["format"], "")
    return Preview(version, None, None, ReadAgainForm(version) if may_change else None, format, changes_into(version))


def version_url(version: GraphVersion) -> str:
    return reverse("version_detail", args=[version.graph_id, version.pk])


def _pair(request: HttpRequest) -> dict[str, GraphVersion]:
    """The versions that the address names as source and target."""
    named = {side: request.GET.get(side, "") for side in SIDES}
    versions = visible_versions(signed_in(request))
    found = {side: versions.filter(pk=pk).first() for side, pk in named.items() if pk.isdecimal() and len(pk) < 18}
    return {side: version for side, version in found.items() if version}


def _preview_url(pair: dict[str, GraphVersion]) -> str:
    return reverse("graph_preview", query={side: version.pk for side, version in pair.items()})


@require_http_methods(["GET", "HEAD", "POST"])
@site_admin
def graph_upload(request: HttpRequest) -> HttpResponse:
    posted = request.method == "POST"
    form = UploadForm(request.POST, request.FILES) if posted else UploadForm()
    options, pair = ReadOptionsForm(request.POST if posted else None), _pair(request)
    if form.is_valid() and options.is_valid():
        with refusals_on(form):
            return redirect(_preview_url(pair | add_sides(signed_in(request), form.sides(), options.options())))
    context = {"form": form, "options": options, "pair": pair}
    return render(request, "graphs/upload.html", context, status=400 if posted else 200)


@require_safe
@site_admin
def graph_preview(request: HttpRequest) -> HttpResponse:
    if not (pair := _pair(request)):
        raise Http404
    states = [version.state for version in pair.values()]
    context = {
        "previews": {side: preview_of(signed_in(request), pair[side]) if side in pair else None for side in SIDES},
        "reading": GraphVersion.State.READING in states,
        "ready": states == [GraphVersion.State.READY] * 2,
        "one_archive": len(pair) == 2 and pair["source"].file and pair["source"].file == pair["target"].file,
    }
    return render(request, "graphs/preview.html", context)


@require_POST
def version_read_again(request: HttpRequest, graph_id: int, version_id: int) -> HttpResponse:
    user, pair = signed_in(request), _pair(request)
    ready = visible_versions(user, Role.ADMIN).filter(graph=graph_id, state=GraphVersion.State.READY)
    version = shown = get_object_or_404(ready, pk=version_id)
    form = ReadAgainForm(version, request.POST)
    with refusals_as_messages(request):
        if not form.is_valid():
            raise KgalignError(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
        shown = read_again(user, version, form.options())
    pair = {side: shown if other == version else other for side, other in pair.items()}
    return redirect(_preview_url(pair) if pair else version_url(shown))


@require_http_methods(["GET", "HEAD", "POST"])
def version_upload(request: HttpRequest, graph_id: int) -> HttpResponse:
    user, posted = signed_in(request), request.method == "POST"
    graph = get_object_or_404(visible_graphs(user, Role.ADMIN), pk=graph_id)
    form = VersionForm(request.POST, request.FILES) if posted else VersionForm()
    options = ReadOptionsForm(request.POST if posted else None, asked=latest_options(graph))
    if form.is_valid() and options.is_valid():
        with refusals_on(form, "file"):
            return redirect(version_url(add_version(user, graph, form.cleaned_data["file"], options.options())))
    context = {"graph": graph, "form": form, "options": options}
    return render(request, "graphs/upload_version.html", context, status=400 if posted else 200)


urlpatterns = [
    path("graphs/upload/", graph_upload, name="graph_upload"),
    path("graphs/preview/", graph_preview, name="graph_preview"),
    path("graphs/<int:graph_id>/upload/", version_upload, name="version_upload"),
    path("graphs/<int:graph_id>/versions/<int:version_id>/read/", version_read_again, name="version_read_again"),
]

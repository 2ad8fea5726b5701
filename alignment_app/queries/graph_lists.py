"""The graphs and versions that a user may see, as the pages list them."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from alignment_app.models.access import Role
from alignment_app.models.alignments import Alignment
from alignment_app.models.graphs import Comparison, GraphVersion, KnowledgeGraph
from alignment_app.queries.access import visible_alignments, visible_graphs

LARGE_FIELDS = ("predicates", "classes", "summary")


def listed_graphs(user: User) -> QuerySet[KnowledgeGraph]:
    """Newest first, each with its versions as `live`. A graph whose only upload failed is none."""
    live = GraphVersion.objects.filter(state__in=GraphVersion.LIVE)
    versions = Prefetch("versions", live.defer(*LARGE_FIELDS).order_by("-number"), to_attr="live")
    return visible_graphs(user).filter(pk__in=live.values("graph")).prefetch_related(versions).order_by("-pk")


def visible_versions(user: User, role: Role = Role.VIEWER) -> QuerySet[GraphVersion]:
    versions = GraphVersion.objects.filter(graph__in=visible_graphs(user, role)).select_related("graph")
    return versions.exclude(state=GraphVersion.State.DELETED)


def deletable_versions(user: User) -> QuerySet[GraphVersion]:
    """Other alignments may share a graph, so an alignment's admins delete only what they uploaded."""
    versions = visible_versions(user, Role.ADMIN)
    return versions if user.is_staff else versions.filter(uploaded_by=user)


def latest_options(graph: KnowledgeGraph) -> dict[str, Any]:
    """How its newest version was asked to be read, which is how the next one is unless told otherwise."""
    latest = graph.versions.filter(state=GraphVersion.State.READY).order_by("number").last()
    return latest.options if latest else {}


def failed_uploads(user: User) -> QuerySet[GraphVersion]:
    return visible_versions(user, Role.ADMIN).filter(state=GraphVersion.State.FAILED, uploaded_by=user).order_by("-pk")


def alignments_of(user: User, graph: KnowledgeGraph) -> QuerySet[Alignment]:
    using = visible_alignments(user).filter(Q(source__graph=graph) | Q(target__graph=graph))
    administered = Exists(visible_alignments(user, Role.ADMIN).filter(pk=OuterRef("pk")))
    return using.annotate(administered=administered).select_related("source", "target").order_by("name")


def changes_into(version: GraphVersion) -> Comparison | None:
    """Its comparison with the nearest earlier version that has one."""
    earlier = version.comparisons.filter(old__number__lt=version.number, old__state=GraphVersion.State.READY)
    return earlier.select_related("old").order_by("old__number").last()

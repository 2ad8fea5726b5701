"""Graphs, their versions and their entities."""

from collections.abc import Mapping
from typing import Any

from django.shortcuts import get_object_or_404

from alignment_app.api.endpoints import SIGNED_IN, SITE_ADMIN, Call, endpoint
from alignment_app.api.paging import PAGING, page_of, page_shape
from alignment_app.api.shapes import choice, fields_of, flag, moment, record, shape, text, texts, upload, whole
from alignment_app.forms.graphs import ReadOptionsForm
from alignment_app.models.access import Role
from alignment_app.models.graphs import Change, Comparison, Entity, GraphVersion, KnowledgeGraph
from alignment_app.queries.entities import Fact, class_names, facts
from alignment_app.queries.graph_lists import deletable_versions, latest_options, listed_graphs, visible_versions
from alignment_app.queries.graphs import search_entities
from alignment_app.services import graph_deletion, graphs
from reasoning.formats.options import ReadOptions

GRAPH_AT = "graphs/<int:graph_id>"
VERSION_AT = f"{GRAPH_AT}/versions/<int:version_id>"

VERSION = shape(
    "Version",
    id=whole(),
    graph=whole("graph_id"),
    number=whole(),
    state=choice(GraphVersion.State),
    error=text(),
    file_name=text(),
    checksum=text(),
    entities=whole("entity_count"),
    relation_triples=whole("relation_count"),
    attribute_triples=whole("attribute_count"),
    warnings=texts(),
    created=moment(),
)
PREVIEW = shape("Preview", VERSION, options=record(), summary=record(help_text="Samples, types and languages."))
GRAPH = shape("Graph", id=whole(), name=text(), created=moment(), versions=VERSION(source="live", many=True))
READING = shape("Reading", **fields_of(ReadOptionsForm) | {"label_properties": texts(required=False, max_length=100)})
NEW_VERSION = shape("NewVersion", READING, file=upload())
NEW_GRAPH = shape("NewGraph", NEW_VERSION, name=text(max_length=200, default=""))
NAMED = shape(
    "NamedEntity",
    id=text("identifier", help_text="The entity's own id."),
    number=whole(help_text="Its place in this version of its graph."),
    name=text(),
)
ENTITY = shape("Entity", NAMED, types=texts())
TRIPLE = shape(
    "Triple",
    predicate=text(),
    predicate_name=text(),
    incoming=flag(),
    neighbour=NAMED(allow_null=True, help_text="Null for an attribute triple."),
    value=text(),
    language=text(),
    datatype=text(),
)
COMPARISON = shape(
    "Comparison",
    id=whole(),
    complete=flag(),
    **{kind: whole() for kind in ("added", "removed", "changed", "unchanged")},
)
CHANGE = shape("Change", id=text("identifier"), kind=choice(Change.Kind))


def described(version: GraphVersion, entity: Entity) -> dict[str, Any]:
    names = {"identifier": entity.identifier, "number": entity.number, "name": entity.name}
    return names | {"types": class_names(version, entity)}


def as_triple(fact: Fact, *, incoming: bool) -> dict[str, Any]:
    literal = {"value": fact.triple.value, "language": fact.triple.language, "datatype": fact.triple.datatype}
    predicate = {"predicate": fact.predicate_id, "predicate_name": fact.predicate}
    return predicate | literal | {"incoming": incoming, "neighbour": fact.neighbour}


def _version(call: Call, graph_id: int, version_id: int, **state: str) -> GraphVersion:
    return get_object_or_404(visible_versions(call.user), graph=graph_id, pk=version_id, **state)


def _options(call: Call, earlier: Mapping[str, Any]) -> ReadOptions:
    return ReadOptions.of({**earlier, **call.body})


@endpoint("GET graphs", SIGNED_IN, page_shape(GRAPH), query=PAGING)
def list_graphs(call: Call) -> Any:
    """List the graphs that you may see."""
    return page_of(listed_graphs(call.user), call.query)


@endpoint("POST graphs", SITE_ADMIN, shape("Uploaded", versions=VERSION(many=True)), body=NEW_GRAPH, status=202)
def upload_graph(call: Call) -> Any:
    """Upload a graph.

    A worker reads it: watch the version until it is ready or failed. A DBP15K or OpenEA archive gives two.
    """
    return {"versions": graphs.add_graphs(call.user, call.body["file"], call.body["name"], _options(call, {}))}


@endpoint(f"GET {GRAPH_AT}", Role.VIEWER, GRAPH)
def get_graph(call: Call, graph_id: int) -> Any:
    """Get a graph and its versions."""
    return get_object_or_404(listed_graphs(call.user), pk=graph_id)


@endpoint(f"PATCH {GRAPH_AT}", SITE_ADMIN, GRAPH, body=shape("GraphName", name=text(max_length=200)))
def rename_graph(call: Call, graph_id: int) -> Any:
    """Rename a graph."""
    graphs.rename_graph(graph := get_graph(call, graph_id), call.body["name"])
    return graph


@endpoint(f"DELETE {GRAPH_AT}", SITE_ADMIN, status=204)
def delete_graph(call: Call, graph_id: int) -> None:
    """Delete a graph that no alignment uses."""
    graph_deletion.delete_graph(get_object_or_404(KnowledgeGraph, pk=graph_id))


@endpoint(f"POST {GRAPH_AT}/versions", Role.ADMIN, VERSION, body=NEW_VERSION, status=202)
def upload_version(call: Call, graph_id: int) -> Any:
    """Upload a graph's next version.

    Options that are left out are as for the last one. Alignments keep their version until they are moved.
    """
    graph = get_object_or_404(KnowledgeGraph, pk=graph_id)
    return graphs.add_version(call.user, graph, call.body["file"], _options(call, latest_options(graph)))


@endpoint(f"GET {VERSION_AT}", Role.VIEWER, PREVIEW)
def get_version(call: Call, graph_id: int, version_id: int) -> Any:
    """See what was read from a file, or why it failed."""
    return _version(call, graph_id, version_id)


@endpoint(f"DELETE {VERSION_AT}", Role.ADMIN, status=204)
def delete_version(call: Call, graph_id: int, version_id: int) -> None:
    """Delete a version that nothing uses.

    An alignment's admins delete only what they uploaded.
    """
    graph_deletion.delete_version(get_object_or_404(deletable_versions(call.user), graph=graph_id, pk=version_id))


@endpoint(f"POST {VERSION_AT}/read-again", Role.ADMIN, VERSION, body=READING, status=202)
def read_again(call: Call, graph_id: int, version_id: int) -> Any:
    """Read the same file with other options, as a new version."""
    version = _version(call, graph_id, version_id)
    return graphs.read_again(call.user, version, _options(call, version.options))


@endpoint(
    f"GET {VERSION_AT}/entities",
    Role.VIEWER,
    page_shape(ENTITY),
    query=shape("EntitySearch", PAGING, search=text(default="", help_text="Gives one page, the best first.")),
)
def list_entities(call: Call, graph_id: int, version_id: int) -> Any:
    """List or search a version's entities."""
    version = _version(call, graph_id, version_id, state=GraphVersion.State.READY)
    if search := call.query["search"]:
        found = search_entities(version, search, call.query["limit"])
        return {"next": None, "results": [described(version, entity) for entity in found]}
    return page_of(version.entities.order_by("number"), call.query, lambda rows: [described(version, e) for e in rows])


@endpoint(
    f"GET {VERSION_AT}/entities/<int:number>/triples",
    Role.VIEWER,
    page_shape(TRIPLE),
    query=shape("TripleSearch", PAGING, incoming=flag(default=False)),
)
def list_triples(call: Call, graph_id: int, version_id: int, number: int) -> Any:
    """List an entity's triples, or those that point at it."""
    version, incoming = _version(call, graph_id, version_id, state=GraphVersion.State.READY), call.query["incoming"]
    get_object_or_404(version.entities, number=number)
    triples = version.triples.filter(object=number) if incoming else version.triples.filter(subject=number)
    page = page_of(triples.order_by("pk"), call.query, lambda rows: facts(version, rows, incoming=incoming))
    return page | {"results": [as_triple(fact, incoming=incoming) for fact in page["results"]]}


@endpoint(f"GET {GRAPH_AT}/comparisons/<int:comparison_id>/changes", Role.VIEWER, page_shape(CHANGE), query=PAGING)
def list_changes(call: Call, graph_id: int, comparison_id: int) -> Any:
    """List the entities that differ between two versions."""
    versions = visible_versions(call.user).filter(graph=graph_id)
    comparison = get_object_or_404(Comparison, old__in=versions, new__in=versions, complete=True, pk=comparison_id)
    return page_of(comparison.changes.order_by("kind", "identifier"), call.query)

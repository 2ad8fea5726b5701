"""The replies of the Reconciliation API 0.2, as JSON values."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import Q

from alignment_app.models.graphs import GraphVersion
from alignment_app.models.reconciliation import ReconciliationToken
from alignment_app.models.tokens import digest_of
from alignment_app.queries.graphs import load_graph, ready_versions, search_entities
from reasoning.graph import Graph, Numbers, Term
from reasoning.retrieval.lookup import Hit, Lookup, Query
from reasoning.text import fold

Json = dict[str, Any]
SUGGESTIONS = 20
DESCRIBED_BY = 4
PREVIEWED = 60
# For a graph without classes: clients expect each candidate to have a type.
ANYTHING = Term("http://www.w3.org/2002/07/owl#Thing", "entity")


def version_for(token: str) -> GraphVersion | None:
    """A token holds only while its maker could make it again."""
    found = ReconciliationToken.objects.filter(digest=digest_of(token), author__is_active=True, author__is_staff=True)
    return served_version(opening) if (opening := found.first()) else None


def served_version(token: ReconciliationToken) -> GraphVersion | None:
    """Only site admins publish, so a version that somebody else adds later stays behind the sign-in."""
    published = Q(created__lte=token.created) | Q(uploaded_by__is_staff=True)
    return ready_versions().filter(published, graph=token.graph_id).order_by("-number").first()


def manifest(version: GraphVersion, address: str) -> Json:
    graph = load_graph(version)
    kinds = ("entity", "property", "type")
    return {
        "versions": ["0.2"],
        "name": f"{version.graph.name} (kgalign)",
        # Ids are the graph's own and are not shortened. OpenRefine saves these two, so they hold no token.
        "identifierSpace": f"urn:kgalign:graph:{version.graph_id}:entity",
        "schemaSpace": f"urn:kgalign:graph:{version.graph_id}:schema",
        "serviceVersion": str(version.number),
        "defaultTypes": [term._asdict() for term in _types(graph)[:SUGGESTIONS]],
        "view": {"url": f"{address}/entity?id={{{{id}}}}"},
        "preview": {"url": f"{address}/preview?id={{{{id}}}}", "width": 440, "height": 260},
        "suggest": {kind: {"service_url": address, "service_path": f"/suggest/{kind}"} for kind in kinds},
        "extend": {"propose_properties": {"service_url": address, "service_path": "/propose"}},
    }


def results(version: GraphVersion, queries: dict[str, Query]) -> Json:
    lookup = _lookup(load_graph(version))
    return {
        key: {"result": [_candidate(lookup.graph, hit) for hit in lookup.search(query)]}
        for key, query in queries.items()
    }


def suggestions(version: GraphVersion, kind: str, prefix: str, cursor: int) -> Json:
    graph = load_graph(version)
    if kind == "entity":
        entities = search_entities(version, prefix, cursor + SUGGESTIONS)[cursor:]
        return {"result": [_summary(graph, entity.number, "notable") for entity in entities]}
    terms = _types(graph) if kind == "type" else _by_use(graph.predicates, graph.attributes, graph.relations)
    fitting = [term for term in terms if term.id == prefix or fold(prefix) in fold(term.name)]
    return {"result": [term._asdict() for term in fitting[cursor : cursor + SUGGESTIONS]]}


def proposed_properties(version: GraphVersion, type_id: str, limit: int) -> Json:
    """The properties that entities of a type have, the commonest first."""
    graph = load_graph(version)
    tables = [graph.attributes, graph.relations]
    if classes := [number for number, term in enumerate(graph.classes) if term.id == type_id]:
        members = graph.types[graph.types[:, 1] == classes[0], 0]
        tables = [table[np.isin(table[:, 0], members)] for table in tables]
    return {"type": type_id, "properties": [term._asdict() for term in _by_use(graph.predicates, *tables)[:limit]]}


def extension(version: GraphVersion, ids: Sequence[str], property_ids: Sequence[str]) -> Json:
    """Values go out as text, as they were written."""
    graph = load_graph(version)
    numbers = {term.id: number for number, term in enumerate(graph.predicates)}
    meta = [graph.predicates[numbers[id_]] if id_ in numbers else Term(id_, id_) for id_ in property_ids]
    rows = {
        id_: {term.id: _values(graph, graph.numbers.get(id_), numbers.get(term.id, -1)) for term in meta} for id_ in ids
    }
    return {"meta": [term._asdict() for term in meta], "rows": rows}


def preview(version: GraphVersion, id_: str) -> Json | None:
    graph = load_graph(version)
    if (entity := graph.numbers.get(id_)) is None:
        return None
    more = len(graph.attributes_of(entity)) + len(graph.relations_from(entity)) > PREVIEWED
    return _summary(graph, entity, "types") | {"facts": _facts(graph, entity, PREVIEWED), "more": more}


@lru_cache(maxsize=2)
def _lookup(graph: Graph) -> Lookup:
    return Lookup(graph)


def _candidate(graph: Graph, hit: Hit) -> Json:
    scores = {"score": round(100 * hit.score, 1), "match": hit.sure}
    return _summary(graph, hit.entity, "type") | scores | {"features": [{"id": "name", "value": hit.name_score}]}


def _summary(graph: Graph, entity: int, types_key: str) -> Json:
    first, last = np.searchsorted(graph.types[:, 0], np.array([entity, entity + 1], np.int32))
    types = [graph.classes[number] for number in graph.types[first:last, 1]] or [ANYTHING]
    description = "; ".join(f"{name}: {text[:60]}" for name, text in _facts(graph, entity, DESCRIBED_BY))
    return _named(graph, entity) | {"description": description, types_key: [term._asdict() for term in types]}


def _named(graph: Graph, entity: int) -> Json:
    return {"id": graph.ids[entity], "name": graph.names[entity] or graph.ids[entity]}


def _facts(graph: Graph, entity: int, limit: int) -> list[tuple[str, str]]:
    """Relations first, since a place or a maker tells namesakes apart; they take half the room if both need it."""
    attributes = [
        (predicate, graph.values[value].text) for _, predicate, value in graph.attributes_of(entity)[: 2 * limit]
    ]
    attributes = [(predicate, text) for predicate, text in attributes if text != graph.names[entity]]
    relations = graph.relations_from(entity)[: max(limit // 2, limit - len(attributes))]
    facts = [(predicate, _named(graph, other)["name"]) for _, predicate, other in relations] + attributes
    return [(graph.predicates[predicate].name, text) for predicate, text in facts[:limit]]


def _values(graph: Graph, entity: int | None, predicate: int) -> list[Json]:
    if entity is None:
        return []
    attributes, relations = graph.attributes_of(entity), graph.relations_from(entity)
    texts = [{"str": graph.values[value].text} for value in attributes[attributes[:, 1] == predicate, 2]]
    return texts + [_named(graph, other) for other in relations[relations[:, 1] == predicate, 2]]


def _types(graph: Graph) -> list[Term]:
    return _by_use(graph.classes, graph.types) or [ANYTHING]


def _by_use(terms: Sequence[Term], *tables: Numbers) -> list[Term]:
    """The terms that the tables' second columns use, the commonest first."""
    uses = np.bincount(np.concatenate([table[:, 1] for table in tables]), minlength=len(terms))
    return [terms[number] for number in np.argsort(-uses, kind="stable").tolist() if uses[number]]

"""Stored graphs: whole, for workers, and a few entities at a time, for pages."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from django.core.files.storage import default_storage
from django.db.models import Q, QuerySet

from alignment_app.models.alignments import Alignment
from alignment_app.models.bulk import chunks
from alignment_app.models.graphs import Entity, GraphVersion
from alignment_app.models.runs import Run
from alignment_app.queries.name_search import names_of
from reasoning.errors import KgalignError
from reasoning.formats.snapshot import load_snapshot
from reasoning.graph import Graph
from reasoning.text import fold, split_iri

HITS_RANKED = 300
QUERY_CHARACTERS = 500
QUERY_WORDS = 12


def load_graph(version: GraphVersion) -> Graph:
    """The graph exactly as it was read. It is shared between callers, so it must not be changed."""
    if version.state != GraphVersion.State.READY:
        raise KgalignError(f"{version} is not ready.")
    return _loaded(version.snapshot.name)


@lru_cache(maxsize=2)
def _loaded(snapshot: str) -> Graph:
    with default_storage.open(snapshot) as stream:
        return load_snapshot(stream)


def ready_versions() -> QuerySet[GraphVersion]:
    """Newest first, without the fields that may be large."""
    ready = GraphVersion.objects.filter(state=GraphVersion.State.READY).select_related("graph")
    return ready.defer("predicates", "classes", "summary").order_by("-pk")


def is_in_use(version: GraphVersion) -> bool:
    either = Q(source=version) | Q(target=version)
    return Alignment.objects.filter(either).exists() or Run.objects.filter(either).exists()


def entities_by_number(version: GraphVersion | int, numbers: Iterable[int]) -> dict[int, Entity]:
    entities = Entity.objects.filter(version=version)
    return {entity.number: entity for some in chunks(set(numbers)) for entity in entities.filter(number__in=some)}


def entities_by_identifier(version: GraphVersion | int, identifiers: Iterable[str]) -> dict[str, Entity]:
    """Unknown identifiers are left out."""
    entities = Entity.objects.filter(version=version)
    wanted = chunks({identifier for identifier in identifiers if "\0" not in identifier})
    return {entity.identifier: entity for some in wanted for entity in entities.filter(identifier__in=some)}


def search_entities(version: GraphVersion, text: str, limit: int = 10) -> list[Entity]:
    """The entity with this id, then names that start so, then names, aliases and ids that hold every word.

    Case and accents are ignored. Blank nodes are never found.
    """
    entities = Entity.objects.filter(version=version, blank=False)
    text = text.replace("\0", "").strip()
    query = fold(split_iri(text)[1] if "://" in text else text)[:QUERY_CHARACTERS]
    exact = list(entities.filter(identifier=text))
    if not query:
        return exact
    start = query[: Entity.FOLDED_START]
    starting = entities.filter(folded_start__range=(start, start + "\U0010ffff"), folded_start__startswith=start)
    hits = {*starting.order_by("folded_start")[: max(limit, HITS_RANKED)]}
    if len(hits) < limit:  # only then is every entity looked at
        holding = names_of(version).holding(query.split()[:QUERY_WORDS])
        hits.update(entities_by_number(version, islice(holding, max(limit, HITS_RANKED))).values())
    return [*exact, *sorted(hits - {*exact}, key=lambda entity: _distance(entity, query))][:limit]


def _distance(entity: Entity, query: str) -> tuple[bool, bool, bool, bool, int, int]:
    lines = entity.folded.split("\n")
    at_a_word = f" {query}" in " " + " ".join(lines)
    return (
        lines[0] != query,
        query not in lines,
        not lines[0].startswith(query),
        not at_a_word,
        len(lines[0]),
        entity.number,
    )

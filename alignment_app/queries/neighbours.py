"""The triples around an entity, at a cost that does not depend on how many it has."""

from collections.abc import Collection
from typing import NamedTuple

from django.db import connection

from alignment_app.models.graphs import Triple
from reasoning.review.neighbours import HUB

OUTGOING = 'SELECT subject, predicate, 0, "object", value, language FROM {} WHERE version_id = %s AND subject = %s'
INCOMING = 'SELECT "object", predicate, 1, subject, value, language FROM {} WHERE version_id = %s AND "object" = %s'


class NearTriple(NamedTuple):
    entity: int
    predicate: int
    incoming: bool
    neighbour: int | None
    value: str
    language: str


def triples_around(version: int, entities: Collection[int], limit: int, *, incoming: bool = True) -> list[NearTriple]:
    """At most `limit` a direction for each entity, in one query. The ORM cannot limit the parts of a union."""
    if not entities:
        return []
    selects = [select.format(Triple._meta.db_table) for select in ((OUTGOING, INCOMING) if incoming else (OUTGOING,))]
    parts = [f"SELECT * FROM ({select} LIMIT %s) AS part" for select in selects] * len(entities)
    with connection.cursor() as cursor:
        cursor.execute(" UNION ALL ".join(parts), [n for e in entities for _ in selects for n in (version, e, limit)])
        return [NearTriple(row[0], row[1], bool(row[2]), *row[3:]) for row in cursor.fetchall()]


def neighbours_of(version: int, entity: int) -> set[int]:
    """Its neighbours in either direction. A hub counts as having none."""
    triples = triples_around(version, [entity], HUB + 1)
    if len(triples) > HUB:
        return set()
    return {triple.neighbour for triple in triples if triple.neighbour is not None} - {entity}

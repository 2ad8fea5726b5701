"""The entities around an entity."""

from alignment_app.models.graphs import Triple
from reasoning.review.neighbours import HUB


def neighbours_of(version: int, entity: int) -> set[int]:
    """Its neighbours in either direction. A hub counts as having none."""
    triples = Triple.objects.filter(version=version)
    outgoing = triples.filter(subject=entity, object__isnull=False).values_list("object", flat=True)
    incoming = triples.filter(object=entity).values_list("subject", flat=True)
    found = list(outgoing.union(incoming, all=True)[: HUB + 1])
    return set() if len(found) > HUB else {number for number in found if number not in (None, entity)}

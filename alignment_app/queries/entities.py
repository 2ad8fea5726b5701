"""What is said of one stored entity, in words."""

from collections.abc import Iterable
from dataclasses import dataclass

from alignment_app.models.graphs import Entity, GraphVersion, Triple
from alignment_app.queries.graphs import entities_by_number


@dataclass(frozen=True)
class Fact:
    predicate_id: str
    predicate: str
    triple: Triple
    neighbour: Entity | None  # the entity at the other end of a relation

    @property
    def key(self) -> tuple[str | None, ...]:
        """Equal for the same fact in two versions."""
        neighbour = self.neighbour.identifier if self.neighbour else None
        return self.predicate_id, neighbour, self.triple.value, self.triple.language, self.triple.datatype


def facts(version: GraphVersion, triples: Iterable[Triple], *, incoming: bool = False) -> list[Fact]:
    ends = [(triple, triple.subject if incoming else triple.object) for triple in triples]
    neighbours = entities_by_number(version, (end for _, end in ends if end is not None))
    return [_fact(version, triple, None if end is None else neighbours[end]) for triple, end in ends]


def class_names(version: GraphVersion, entity: Entity) -> list[str]:
    return [version.classes[number][1] for number in entity.classes]


def _fact(version: GraphVersion, triple: Triple, neighbour: Entity | None) -> Fact:
    predicate_id, predicate, _ = version.predicates[triple.predicate]
    return Fact(predicate_id, predicate, triple, neighbour)

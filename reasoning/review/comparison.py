"""A source and its candidates side by side, with corresponding properties on one row."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from reasoning.review.agreement import Agreement, agreement, lookup_key
from reasoning.text import fold

COMPARED_VALUES = 12  # of one property, by likeness; equal values and linked neighbours are found among all


class Property(NamedTuple):
    predicate: int
    incoming: bool = False
    via: int | None = None  # the entity's predicate that leads to the blank node which has this one

    @property
    def bare(self) -> Property:
        """As a run's predicate map knows it."""
        return Property(self.predicate, self.incoming)


NAMES = Property(-1)  # stands for every predicate whose values are names


@dataclass(frozen=True, slots=True)
class Fact:
    """A triple as a curator reads it."""

    property: Property
    text: str
    neighbour: int | None = None
    language: str = ""
    identifiability: float | None = None  # set if the model was shown it
    parts: tuple[Fact, ...] = ()  # what lies behind the neighbour, if that is a blank node

    def is_prose(self) -> bool:
        return self.neighbour is None and self.property != NAMES and self.text.count(" ") >= 2


class Partner(NamedTuple):
    """The target that a neighbour of the source is linked to."""

    target: int
    by_person: bool
    name: str = ""


@dataclass(frozen=True, slots=True)
class Shown:
    fact: Fact
    agreement: Agreement = Agreement.UNKNOWN
    partner: Partner | None = None  # the link through which it agrees
    counterpart: Fact | None = None  # the source's fact that it agrees with


@dataclass(frozen=True)
class Cell:
    values: Sequence[Shown]  # those that agree come first

    @property
    def agreement(self) -> Agreement:
        return self.values[0].agreement if self.values else Agreement.MISSING

    def facing(self, facts: Sequence[Fact]) -> Cell:
        """Values that agree, in the order of the source's, so that a pair stands on one line."""
        line: dict[Fact | None, int] = {fact: number for number, fact in enumerate(facts)}
        return Cell(sorted(self.values, key=lambda shown: (-shown.agreement, line.get(shown.counterpart, 0))))


@dataclass(frozen=True)
class Row:
    property: Property  # the target graph's where the source has no facts
    facts: Sequence[Fact]
    cells: Sequence[Cell]  # one for each candidate

    def weight(self) -> tuple[int, bool, bool, int]:
        """Rows that agree or contradict come first, and among those the ones that tell candidates apart."""
        found = {cell.agreement for cell in self.cells}
        if not self.facts:
            kind = 0
        elif found & {Agreement.SAME, Agreement.CLOSE, Agreement.DIFFERENT}:
            kind = 3
        else:
            kind = 2 if Agreement.UNKNOWN in found else 1
        facts = [*self.facts, *(shown.fact for cell in self.cells for shown in cell.values)]
        seen = any(fact.identifiability is not None for fact in facts)
        first = self.cells[0].agreement if self.cells else 0
        return kind, kind == 3 and len(found) > 1, seen, first


def align_facts(
    source: Sequence[Fact],
    candidates: Sequence[Sequence[Fact]],
    translations: Mapping[Property, Iterable[Property]],
    partners: Mapping[int, Partner],
) -> list[Row]:
    """Every fact of every entity, in rows, the most telling first."""
    theirs = [_Candidate(facts) for facts in candidates]
    rows = []
    mine = _by_property(part for fact in source for part in _opened(fact, translations))
    translated = {other for property_ in mine for other in translations.get(property_.bare, ())}
    # Descriptions in two languages share no value, so no run learns that they correspond.
    prose = dict.fromkeys(
        f.property for facts in candidates for f in facts if f.is_prose() and f.property not in translated
    )
    for property_, facts in mine.items():
        properties = translations.get(property_.bare) or (prose if facts[0].is_prose() else ())
        guessed = properties is prose
        cells = [candidate.cell(facts, properties, partners, guessed=guessed) for candidate in theirs]
        if not properties and (found := _agreeing_properties(cells)):
            cells = [candidate.cell(facts, found, partners, guessed=True) for candidate in theirs]
        agreeing = {shown.counterpart for cell in cells for shown in cell.values}
        facts.sort(key=lambda fact: (fact not in agreeing, fact.identifiability is None))
        rows.append(Row(property_, facts, [cell.facing(facts) for cell in cells]))
    rests = [_by_property(candidate.rest()) for candidate in theirs]
    for property_ in dict.fromkeys(property_ for rest in rests for property_ in rest):
        rows.append(Row(property_, (), [Cell([Shown(fact) for fact in rest.get(property_, ())]) for rest in rests]))
    return sorted(rows, key=Row.weight, reverse=True)


def _agreeing_properties(cells: Sequence[Cell]) -> list[Property]:
    """Where one candidate has the source's value under an unmapped property, the others' values of it belong too."""
    return list(dict.fromkeys(shown.fact.property.bare for cell in cells for shown in cell.values))


def _opened(fact: Fact, translations: Mapping[Property, Iterable[Property]]) -> Sequence[Fact]:
    """A blank node gives way to its parts if the other graph has a property for one of them."""
    return fact.parts if any(part.property.bare in translations for part in fact.parts) else (fact,)


def _by_property(facts: Iterable[Fact]) -> dict[Property, list[Fact]]:
    grouped = defaultdict(list)
    for fact in facts:
        grouped[fact.property].append(fact)
    return grouped


class _Candidate:
    def __init__(self, facts: Sequence[Fact]) -> None:
        self.facts = facts
        with_parts = [each for fact in facts for each in (*fact.parts, fact)]
        self.by_property: dict[Property, list[Fact]] = defaultdict(list)
        for fact in with_parts:
            self.by_property[fact.property.bare].append(fact)
        self.by_neighbour = {fact.neighbour: fact for fact in reversed(with_parts) if fact.neighbour is not None}
        self.by_text = {lookup_key(fact.text): fact for fact in reversed(with_parts)}
        self.placed: set[Fact] = set()

    def cell(
        self, mine: Sequence[Fact], properties: Iterable[Property], partners: Mapping[int, Partner], *, guessed: bool
    ) -> Cell:
        facts = [fact for property_ in properties for fact in self.by_property.get(property_, ())]
        found = set(facts)
        shown = _compare(mine, [fact for fact in facts if found.isdisjoint(fact.parts)], partners)
        if guessed:
            shown = [replace(value, agreement=max(value.agreement, Agreement.UNKNOWN)) for value in shown]
        if not any(value.agreement == Agreement.SAME for value in shown):
            elsewhere = _compare(mine, self._matches(mine, partners), partners)
            if same := [value for value in elsewhere if value.agreement == Agreement.SAME]:
                shown = [*same, *(value for value in shown if value.agreement != Agreement.DIFFERENT)]
        shown.sort(key=lambda value: (-value.agreement, value.fact.identifiability is None))
        distinct = {(value.fact.neighbour, value.fact.text): value for value in reversed(shown)}
        self.placed.update(value.fact for value in shown)
        return Cell([value for value in shown if distinct[value.fact.neighbour, value.fact.text] is value])

    def _matches(self, mine: Sequence[Fact], partners: Mapping[int, Partner]) -> list[Fact]:
        """The same neighbour or value under a property that the run did not map. Short values agree by chance."""
        linked = (self.by_neighbour.get(target) for target in _linked(mine, partners))
        equal = (self.by_text.get(lookup_key(fact.text)) for fact in mine if len(fact.text) >= 4)
        return list(dict.fromkeys(fact for fact in (*linked, *equal) if fact))

    def rest(self) -> list[Fact]:
        """A blank node stays whole unless some of its parts have found a row."""
        whole = (fact for fact in self.facts if fact not in self.placed)
        left = (each for fact in whole for each in ((fact,) if self.placed.isdisjoint(fact.parts) else fact.parts))
        return [fact for fact in left if fact not in self.placed]


def _linked(facts: Sequence[Fact], partners: Mapping[int, Partner]) -> dict[int, tuple[Partner, Fact]]:
    """The facts whose neighbours are linked, by the target at the other end."""
    found = ((partners.get(fact.neighbour), fact) for fact in facts if fact.neighbour is not None)
    return {partner.target: (partner, fact) for partner, fact in found if partner}


def _compare(mine: Sequence[Fact], theirs: Sequence[Fact], partners: Mapping[int, Partner]) -> list[Shown]:
    if not theirs:
        return []
    linked = _linked(mine, partners)
    unlinked = [fact for fact in mine if fact.neighbour not in partners]
    equal = {fold(fact.text): fact for fact in unlinked}
    # Where a property has many values, or is a name, one more value contradicts nothing.
    least = Agreement.DIFFERENT if len(mine) == len(theirs) == 1 and mine[0].property != NAMES else Agreement.UNKNOWN
    shown = []
    for place, fact in enumerate(theirs):
        if fact.neighbour in linked:
            shown.append(Shown(fact, Agreement.SAME, *linked[fact.neighbour]))
        elif counterpart := equal.get(fold(fact.text)):
            shown.append(Shown(fact, Agreement.SAME, None, counterpart))
        else:
            comparable = mine if fact.neighbour is None else unlinked
            shown.append(_nearest(fact, comparable[:COMPARED_VALUES] if place < COMPARED_VALUES else (), least))
    return shown


def _nearest(fact: Fact, mine: Sequence[Fact], least: Agreement) -> Shown:
    best = Shown(fact, least)
    for other in mine:
        found = agreement(other.text, fact.text)
        if fact.parts or other.parts:  # a summary of several values contradicts no single one
            found = max(found, Agreement.UNKNOWN)
        if found > best.agreement:
            best = Shown(fact, found, None, other if found >= Agreement.CLOSE else None)
    return best

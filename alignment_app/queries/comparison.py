"""A source and some targets, read from the database and laid side by side. A hub costs no more than any entity."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from django.utils.text import Truncator

from alignment_app.models.bulk import chunks
from alignment_app.models.cases import Claim
from alignment_app.models.graphs import Entity, GraphVersion
from alignment_app.models.runs import Run
from alignment_app.queries.neighbours import NearTriple, triples_around
from reasoning.review.comparison import NAMES, Fact, Partner, Property, Row, align_facts
from reasoning.review.outlook import LINKED
from reasoning.text import fold, is_minted, split_iri, unescaped
from reasoning.voting.ballots import VALUE_LENGTH, ShownTriple

TRIPLES = 60  # read of one entity in each direction, at first sight
ALL_TRIPLES = 400  # and when a curator asks for more; the entity's own page has the rest
NAMELESS = 50  # entities without a name that are described by their values
PARTS, DEPTH = 12, 4  # the triples read of a blank node, and how many such nodes may lie in a row
WEAKEST_MATCH = 0.1


@dataclass(frozen=True)
class Vocabulary:
    """A run's predicates and classes. Each pair is the source graph's, then the target's."""

    graphs: tuple[int, int]
    predicates: tuple[list[str], list[str]]
    naming: tuple[set[int], set[int]]
    classes: tuple[list[str], list[str]]
    translations: Mapping[Property, list[Property]]

    def label(self, property_: Property, *, of_source: bool) -> str:
        if property_ == NAMES:
            return "also called"
        path = (step for step in (property_.via, property_.predicate) if step is not None)
        return " › ".join(self.predicates[not of_source][step] for step in path)


def vocabulary(run: Run) -> Vocabulary:
    return _vocabulary(run.pk, run.started)


@lru_cache(maxsize=16)
def _vocabulary(run_id: int, _started: datetime) -> Vocabulary:
    run = Run.objects.only("source", "target", "predicate_map").get(pk=run_id)
    versions = GraphVersion.objects.only("graph", "predicates", "classes").in_bulk([run.source_id, run.target_id])
    source, target = versions[run.source_id], versions[run.target_id]
    return Vocabulary(
        graphs=(source.graph_id, target.graph_id),
        predicates=([row[1] for row in source.predicates], [row[1] for row in target.predicates]),
        naming=(_naming(source), _naming(target)),
        classes=([row[1] for row in source.classes], [row[1] for row in target.classes]),
        translations=_translations(run, source, target),
    )


def _naming(version: GraphVersion) -> set[int]:
    return {number for number, row in enumerate(version.predicates) if row[2]}


def _translations(run: Run, source: GraphVersion, target: GraphVersion) -> dict[Property, list[Property]]:
    """What the run learned, and predicates that are called the same."""
    called = defaultdict(list)
    for number, row in enumerate(target.predicates):
        called[fold(row[1])].append(number)
    matches = [(mine, theirs, False) for mine, row in enumerate(source.predicates) for theirs in called[fold(row[1])]]
    learned = sorted(run.predicate_map, key=lambda match: -match[2])
    matches += [(mine, theirs, inverse) for mine, theirs, strength, inverse in learned if strength >= WEAKEST_MATCH]
    translations = defaultdict(list, {NAMES: [NAMES]})
    for mine, theirs, inverse in dict.fromkeys(matches):
        for incoming in False, True:
            translations[Property(mine, incoming)].append(Property(theirs, incoming != inverse))
    return dict(translations)


class Named(NamedTuple):
    """An entity as a page names it."""

    number: int
    identifier: str
    name: str
    blank: bool
    classes: list[int]
    summary: str = ""  # what an entity without a name holds

    @property
    def label(self) -> str:
        if self.name or self.blank:
            return unescaped(self.name) or "(unnamed)"
        short = self.short_identifier
        short = f"{short[:8]}…" if len(short) > 16 and is_minted(short) else short
        return f"{short} [{Truncator(self.summary[:200]).chars(90)}]" if self.summary else short

    @property
    def short_identifier(self) -> str:
        return unquote(split_iri(self.identifier)[1]) or self.identifier

    @property
    def url(self) -> str:
        """Its id, if a browser may safely follow that."""
        return self.identifier if self.identifier.lower().startswith(("http://", "https://")) else ""


def named(version: int, numbers: Iterable[int]) -> dict[int, Named]:
    entities = Entity.objects.filter(version=version).values_list("number", "identifier", "name", "blank", "classes")
    return {row[0]: Named(*row) for chunk in chunks(set(numbers)) for row in entities.filter(number__in=chunk)}


def titled(version: int, numbers: Iterable[int]) -> dict[int, Named]:
    """As `named`, and those without a name are told apart by what they hold."""
    entities = named(version, numbers)
    summaries = _summaries(version, [number for number, entity in entities.items() if not entity.name], ())
    return entities | {number: entities[number]._replace(summary=text) for number, text in summaries.items()}


@dataclass(frozen=True)
class Description:
    entity: Named
    version: tuple[int, int]  # the graph's key and the version's
    classes: list[str]
    facts: list[Fact]
    cut: bool  # it has more triples than were read


@dataclass(frozen=True)
class Comparison:
    source: Description
    targets: list[Description]
    rows: list[Row]
    partners: Mapping[int, Partner]
    vocabulary: Vocabulary


def compare(
    run: Run, source: int, targets: Sequence[int], seen: Iterable[ShownTriple] = (), limit: int = TRIPLES
) -> Comparison:
    """`seen` are the triples that a model was shown. Nothing here gives away this source's scores."""
    words, seen = vocabulary(run), list(seen)
    (mine,) = _describe(run.source_id, 0, words, [source], [t for t in seen if t.of_source], limit)
    theirs = _describe(run.target_id, 1, words, targets, [t for t in seen if not t.of_source], limit)
    neighbours = {each.neighbour for fact in mine.facts for each in (fact, *fact.parts)}
    partners = _partners(run, {number for number in neighbours if number is not None} - {source})
    rows = align_facts(mine.facts, [target.facts for target in theirs], words.translations, partners)
    return Comparison(mine, theirs, rows, partners, words)


def _partners(run: Run, neighbours: set[int]) -> dict[int, Partner]:
    links = Claim.objects.filter(run=run, source__in=neighbours, probability__gt=LINKED)
    rows = list(links.values_list("source", "target", "verdict"))
    targets = named(run.target_id, (target for _, target, _ in rows))
    return {
        source: Partner(target, verdict == Claim.Verdict.CONFIRMED, unescaped(targets[target].name))
        for source, target, verdict in rows
    }


def _describe(
    version: int, side: int, words: Vocabulary, numbers: Sequence[int], seen: Sequence[ShownTriple], limit: int
) -> list[Description]:
    triples = triples_around(version, numbers, limit + 1)
    counts: dict[tuple[int, bool], int] = defaultdict(int)
    for triple in triples:
        counts[triple.entity, triple.incoming] += 1
    marks = {_key(t.entity, t.predicate, t.incoming, t.neighbour, t.text): t.identifiability for t in seen}
    entities = named(version, [*numbers, *_ends(triples), *(key[3] for key in marks if key[3] is not None)])
    behind = _behind_blanks(version, triples, entities)
    keyed = {_key(*triple[:5]) for triple in chain(triples, *behind.values())}
    # What the model saw is shown even where it lies past the limit, or behind a nameless node.
    triples += [NearTriple(*key, "") for key in marks if key not in keyed and key[0] in numbers]
    nameless = sorted(
        (number for number, entity in entities.items() if not entity.name), key=lambda n: n not in numbers
    )
    summaries = _summaries(version, nameless, numbers)
    labels = {number: summaries.get(number) or entity.label for number, entity in entities.items()}
    facts: dict[int, list[Fact]] = {number: [] for number in numbers}

    def marked(triple: NearTriple, via: int | None = None) -> Fact:
        fact = _fact(triple, labels, words.naming[side], via)
        return replace(fact, identifiability=marks.get(_key(*triple[:5])))

    for triple in triples:
        fact = replace(marked(triple), parts=tuple(marked(part, triple.predicate) for part in behind.get(triple, ())))
        if fact.property != NAMES or fact.text != entities[triple.entity].label:
            facts[triple.entity].append(fact)
    return [
        Description(
            entity=entities[number]._replace(summary=summaries.get(number, "")),
            version=(words.graphs[side], version),
            classes=[words.classes[side][kind] for kind in entities[number].classes],
            facts=facts[number],
            cut=max(counts[number, False], counts[number, True]) > limit,
        )
        for number in numbers
    ]


def _ends(triples: Iterable[NearTriple]) -> set[int]:
    return {triple.neighbour for triple in triples if triple.neighbour is not None}


def _behind_blanks(
    version: int, triples: Sequence[NearTriple], entities: dict[int, Named]
) -> dict[NearTriple, list[NearTriple]]:
    """For each triple that leads to a blank node, what lies behind it, as if the entity itself had that.

    The neighbours that are met on the way are added to `entities`.
    """
    behind = defaultdict(list)
    front = [(triple, triple) for triple in triples if not triple.incoming]
    for _ in range(DEPTH):
        blanks = [(first, t.neighbour) for first, t in front if t.neighbour is not None and entities[t.neighbour].blank]
        inner = triples_around(version, {node for _, node in blanks[:NAMELESS]}, PARTS, incoming=False)
        entities |= named(version, _ends(inner) - entities.keys())
        front = [(first, t) for first, node in blanks[:NAMELESS] for t in inner if t.entity == node]
        for first, triple in front:
            if triple.neighbour is None or not (entities[triple.neighbour].blank or triple.neighbour == first.entity):
                behind[first].append(triple._replace(entity=first.entity))
    return {first: list(dict.fromkeys(parts)) for first, parts in behind.items()}


def _key(
    entity: int, predicate: int, incoming: bool, neighbour: int | None, text: str
) -> tuple[int, int, bool, int | None, str]:
    return entity, predicate, incoming, neighbour, text[:VALUE_LENGTH] if neighbour is None else ""


def _fact(triple: NearTriple, labels: Mapping[int, str], naming: set[int], via: int | None) -> Fact:
    property_ = Property(triple.predicate, triple.incoming, via)
    if triple.neighbour is not None:
        return Fact(property_, labels[triple.neighbour], triple.neighbour)
    is_name = triple.predicate in naming and via is None
    return Fact(NAMES if is_name else property_, unescaped(triple.value), None, triple.language)


def _summaries(version: int, nameless: Sequence[int], ignored: Collection[int]) -> dict[int, str]:
    """What these entities hold, up to two steps away. One that holds nothing is known by what points at it."""
    near = triples_around(version, nameless[:NAMELESS], PARTS)
    holders = {triple.entity for triple in near if not triple.incoming}
    near = [triple for triple in near if not (triple.incoming and triple.entity in holders)]
    beyond = named(version, {t.neighbour for t in near if t.neighbour is not None} - set(ignored))
    further = [number for number, entity in beyond.items() if not entity.name][:NAMELESS]
    holds = defaultdict(list, {number: [entity.label] for number, entity in beyond.items() if entity.name})
    for triple in triples_around(version, further, 6, incoming=False):
        holds[triple.entity].append(unescaped(triple.value))
    parts: dict[int, list[str]] = defaultdict(list)
    for triple in sorted(near, key=lambda triple: triple.neighbour is not None):
        parts[triple.entity] += [unescaped(triple.value)] if triple.neighbour is None else holds[triple.neighbour]
    return {number: " · ".join(dict.fromkeys(filter(None, texts))) for number, texts in parts.items() if any(texts)}

"""Choosing each entity's name: from its labels, else a property that is called a name, else its IRI's tail."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from reasoning.formats.tails import tail_names
from reasoning.formats.vocabulary import (
    ALIASES,
    FAMILY_NAMES,
    GIVEN_NAMES,
    LABEL_PROPERTIES,
    LESSER_LABEL_PROPERTIES,
    NAMES,
    XL_LITERAL_FORM,
    XL_PREF_LABEL,
    phrase,
)
from reasoning.graph import Graph, Term

Names = list[str | None]


def with_names(graph: Graph, label_properties: Sequence[str] = (), language: str = "") -> Graph:
    """The graph with its names. Given `label_properties`, no other property names anything."""
    labels = _numbers(graph, label_properties or LABEL_PROPERTIES)
    names = _first_values(graph, labels, language)
    tails: Names = _tails(graph) if graph.absolute_ids and not all(names) else [None] * len(graph)
    if not label_properties:
        _fill(names, _label_resources(graph, language))
        if _are_titles(tails):
            _fill(names, tails)
        labels += _fill_from_other_properties(names, graph, labels, language)
    labelled = dict(zip(graph.ids, names, strict=True)) if graph.absolute_ids and labels else {}
    _fill(names, tails)
    return replace(
        graph,
        names=names,
        naming=np.isin(np.arange(len(graph.predicates)), labels),
        predicates=_relabelled(graph.predicates, labelled),
        classes=_relabelled(graph.classes, labelled),
    )


def _fill_from_other_properties(names: Names, graph: Graph, labels: list[int], language: str) -> list[int]:
    """Returns those that hold names or aliases."""
    lesser, aliases = _numbers(graph, LESSER_LABEL_PROPERTIES), _called(graph, ALIASES)
    _fill(names, _first_values(graph, lesser, language))
    guesses = [number for number in _called(graph, NAMES) if number not in labels + lesser]
    outright = [number for number in guesses if phrase(graph.predicates[number].id).endswith("name")]
    accepted = _fill_from_guesses(names, graph, outright, language)
    _fill(names, _personal_names(graph, language))  # before the rest, since a person's "title" is Dr or Ms
    accepted += _fill_from_guesses(names, graph, [number for number in guesses if number not in outright], language)
    return lesser + accepted + aliases


def _numbers(graph: Graph, ids: Iterable[str]) -> list[int]:
    numbers = {term.id: number for number, term in enumerate(graph.predicates)}
    return [numbers[id_] for id_ in ids if id_ in numbers]


def _called(graph: Graph, phrases: Sequence[str]) -> list[int]:
    """The attributes that go by one of these phrases, in the phrases' order."""
    used = np.flatnonzero(np.bincount(graph.attributes[:, 1])).tolist()
    called = {number: phrase(graph.predicates[number].id) for number in used}
    return sorted((number for number in used if called[number] in phrases), key=lambda n: phrases.index(called[n]))


def _first_values(graph: Graph, predicates: list[int], language: str) -> Names:
    """Each entity's best value: in the wanted language if one is, then by the predicates' order, then by language."""
    names: Names = [None] * len(graph)
    if not predicates:
        return names
    rank = np.full(len(graph.predicates), -1)
    rank[predicates] = np.arange(len(predicates))
    entity, predicate, value = graph.attributes[rank[graph.attributes[:, 1]] >= 0].T
    values = [graph.values[number] for number in value.tolist()]
    preference = _language_order(Counter(found.language for found in values), language.lower())
    tongue = np.array([preference[found.language] for found in values], np.int32)
    order = np.lexsort((value, tongue, rank[predicate], tongue >= 0))[::-1]
    for number, row in zip(entity[order].tolist(), order.tolist(), strict=True):
        names[number] = " ".join(values[row].text.split()) or names[number]
    return names


def _language_order(counts: Counter[str], wanted: str) -> dict[str, int]:
    """The graph's usual language first, which is English wherever that is about as common. The wanted one is -1."""
    ordered = sorted(counts, key=lambda tag: (-counts[tag] * (2 if tag in ("en", "") else 1), tag))
    return {tag: -1 if wanted and wanted in (tag, tag.split("-")[0]) else place for place, tag in enumerate(ordered)}


def _fill(names: Names, others: Names) -> None:
    names[:] = [name or other for name, other in zip(names, others, strict=True)]


def _label_resources(graph: Graph, language: str) -> Names:
    """SKOS-XL thesauri keep each label's text on a node of its own."""
    links, forms = _numbers(graph, [XL_PREF_LABEL]), _numbers(graph, [XL_LITERAL_FORM])
    if not (links and forms):
        return [None] * len(graph)
    texts = {label: value for label, _, value in graph.attributes[graph.attributes[:, 1] == forms[0]].tolist()}
    labelled = graph.relations[graph.relations[:, 1] == links[0]].tolist()
    rows = [(entity, predicate, texts[label]) for entity, predicate, label in labelled if label in texts]
    return _first_values(replace(graph, attributes=np.array(rows, np.int32).reshape(-1, 3)), links, language)


def _tails(graph: Graph) -> Names:
    blanks = graph.blank.tolist()
    tails = iter(tail_names([id_ for id_, blank in zip(graph.ids, blanks, strict=True) if not blank]))
    return [None if blank else next(tails) for blank in blanks]


def _are_titles(tails: Names) -> bool:
    """Whether the tails are written out like a wiki's titles, as `Paris,_Texas` is and `paris-tx` is not."""
    sample = [tail for tail in tails[:: 1 + len(tails) // 1000] if tail]
    written_out = sum((" " in tail or not tail.isascii()) and not tail.islower() for tail in sample)
    return written_out >= max(30, len(sample) / 3)


def _fill_from_guesses(names: Names, graph: Graph, guesses: list[int], language: str) -> list[int]:
    """Returns the guesses that hold names. A `title` of entities that have other names is an office, not a name."""
    accepted = []
    for predicate in guesses:
        guessed = _first_values(graph, [predicate], language)
        pairs = zip(names, guessed, strict=True)
        agreeing = [name is None or name.startswith(guess) for name, guess in pairs if guess]
        if 2 * sum(agreeing) > len(agreeing):
            accepted.append(predicate)
            _fill(names, guessed)
    return accepted


def _personal_names(graph: Graph, language: str) -> Names:
    given, family = _called(graph, GIVEN_NAMES), _called(graph, FAMILY_NAMES)
    if not (given and family):
        return [None] * len(graph)
    parts = zip(_first_values(graph, given, language), _first_values(graph, family, language), strict=True)
    return [" ".join(filter(None, part)) or None for part in parts]


def _relabelled(terms: list[Term], labelled: dict[str, str | None]) -> list[Term]:
    return [Term(term.id, labelled.get(term.id) or term.name) for term in terms]

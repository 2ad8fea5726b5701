"""Fitting a file's links to two graphs, and reporting those that do not fit."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reasoning.errors import InputError
from reasoning.formats.links.spellings import Entities as Entities
from reasoning.formats.links.spellings import Entity, Found, find_exactly, find_respelled
from reasoning.graph import Graph, Numbers
from reasoning.links import Link, Status
from reasoning.problem import Known

SHOWN = 3
UNCONFIRMED_COUNT = "as unconfirmed; they count as true all the same"


@dataclass(frozen=True)
class Resolved:
    known: Known
    links: list[Link]  # each pair once, with the graphs' own ids
    warnings: list[str]


def resolve_links(links: Iterable[Link], source: Graph, target: Graph, name: str) -> Resolved:
    return resolve_among(links, lambda: _linkable(source), lambda: _linkable(target), name)


def resolve_among(links: Iterable[Link], sources: Entities, targets: Entities, name: str) -> Resolved:
    """Keep the links whose ends exist, and report the others. A file of which nothing fits is refused."""
    stated = list(links)
    wanted = {id_ for link in stated for id_ in (link.source_id, link.target_id) if id_}
    in_source, in_target = find_exactly(wanted, sources), find_exactly(wanted, targets)
    if not all(_fits(link, in_source, in_target) for link in stated):
        in_source |= find_respelled(wanted - in_source.keys(), sources, {link.source_id for link in stated})
        in_target |= find_respelled(wanted - in_target.keys(), targets, {link.target_id for link in stated})
    stated = [_source_first(link, in_source, in_target) for link in stated]
    _refuse_misfit(stated, in_source, in_target, name)
    fitting = [_with_own_ids(link, in_source, in_target) for link in stated if _fits(link, in_source, in_target)]
    kept, contradicted = _consistent(fitting)
    warnings = [
        *_unknown_ids(stated, in_source, in_target),
        *_matched_by_ending(stated, in_source, in_target),
        *_doubts(kept, contradicted),
    ]
    known = _known(kept, dict(in_source.values()), dict(in_target.values()))
    return Resolved(known, kept, [f"{name}: {warning}" for warning in warnings])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def _linkable(graph: Graph) -> Iterator[Entity]:
    return ((graph.ids[number], number) for number in (~graph.blank).nonzero()[0].tolist())


def _fits(link: Link, in_source: Found, in_target: Found) -> bool:
    return link.source_id in in_source and (link.status == Status.NO_COUNTERPART or link.target_id in in_target)


def _fits_swapped(link: Link, in_source: Found, in_target: Found) -> bool:
    return link.source_id in in_target and link.target_id in in_source


def _source_first(link: Link, in_source: Found, in_target: Found) -> Link:
    if link.either_way and not _fits(link, in_source, in_target) and _fits_swapped(link, in_source, in_target):
        return replace(link, source_id=link.target_id, target_id=link.source_id)
    return link


def _refuse_misfit(links: Sequence[Link], in_source: Found, in_target: Found, name: str) -> None:
    if not links:
        raise InputError(name, "it holds no links")
    fitting = sum(_fits(link, in_source, in_target) for link in links)
    swapped = sum(_fits_swapped(link, in_source, in_target) for link in links)
    if swapped > 2 * fitting:  # where both graphs number their entities, a few swapped rows fit by chance
        raise InputError(
            name,
            f"the columns look swapped: {swapped:,} of {counted(len(links), 'link')} have the target's id first. "
            "Put the source's ids in the first column, or swap the two graphs",
        )
    if not fitting:
        unknown = "; ".join(_unknown(links, in_source, in_target))
        raise InputError(name, f"none of its links matches the two graphs: {unknown}")


def _with_own_ids(link: Link, in_source: Found, in_target: Found) -> Link:
    target_id = "" if link.status == Status.NO_COUNTERPART else in_target[link.target_id][0]
    return replace(link, source_id=in_source[link.source_id][0], target_id=target_id, either_way=False)


def _consistent(links: Sequence[Link]) -> tuple[list[Link], list[str]]:
    """Each pair once, and the sources that are spoken of both ways. A denial of the pair itself prevails."""
    by_pair: dict[tuple[str, str], Link] = {}
    contradicted = []
    for link in links:
        first = by_pair.setdefault((link.source_id, link.target_id), link)
        if first.status.positive != link.status.positive:
            contradicted.append(link.source_id)
            by_pair[link.source_id, link.target_id] = link if first.status.positive else first
    linked = {link.source_id for link in by_pair.values() if link.status.positive}
    contradicted += [source_id for source_id in sorted(linked) if by_pair.pop((source_id, ""), None)]
    return list(by_pair.values()), contradicted


def _unknown_ids(links: Sequence[Link], in_source: Found, in_target: Found) -> Iterator[str]:
    if left_out := sum(not _fits(link, in_source, in_target) for link in links):
        unknown = "; ".join(_unknown(links, in_source, in_target))
        yield f"left out {left_out:,} of {counted(len(links), 'link')}: {unknown}"


def _unknown(links: Sequence[Link], in_source: Found, in_target: Found) -> Iterator[str]:
    sources = [link.source_id for link in links if link.source_id not in in_source]
    targets = [link.target_id for link in links if link.target_id and link.target_id not in in_target]
    for side, ids in (("source", sources), ("target", targets)):
        if ids:
            yield f"{counted(len(set(ids)), 'unknown id')} in the {side} graph {_examples(ids)}"


def _matched_by_ending(links: Sequence[Link], in_source: Found, in_target: Found) -> Iterator[str]:
    """An unrelated file can fit this way by chance, so the user is shown an instance."""
    fitting = [link for link in links if _fits(link, in_source, in_target)]
    spellings = {link.source_id: in_source[link.source_id][0] for link in fitting}
    spellings |= {link.target_id: in_target[link.target_id][0] for link in fitting if link.target_id in in_target}
    if loose := [(id_, own) for id_, own in spellings.items() if id_ != own and ("://" in id_) != ("://" in own)]:
        yield f"matched {counted(len(loose), 'id')} by the end of an IRI, as {loose[0][0]!r} to {loose[0][1]!r}"


def _doubts(links: Sequence[Link], contradicted: Sequence[str]) -> Iterator[str]:
    if contradicted:
        yield (
            f"it contradicts itself about {counted(len(set(contradicted)), 'source')} {_examples(contradicted)}; "
            'a rejection prevails over a link, and a link over "no counterpart"'
        )
    if unconfirmed := sum(link.status == Status.UNCONFIRMED for link in links):
        yield f"it marks {counted(unconfirmed, 'link')} {UNCONFIRMED_COUNT}"
    positive = [link for link in links if link.status.positive]
    ends = {"source": [link.source_id for link in positive], "target": [link.target_id for link in positive]}
    for side, ids in ends.items():
        if repeated := [id_ for id_, count in Counter(ids).items() if count > 1]:
            yield f"it gives more than one partner to {counted(len(repeated), side)} {_examples(repeated)}"


def _examples(ids: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(ids))
    return "(" + ", ".join(repr(id_[:200]) for id_ in distinct[:SHOWN]) + (", …)" if len(distinct) > SHOWN else ")")


def _known(links: Sequence[Link], sources: dict[str, int], targets: dict[str, int]) -> Known:
    def pairs(chosen: Iterable[Link]) -> Numbers:
        rows = sorted((sources[link.source_id], targets[link.target_id]) for link in chosen)
        return np.array(rows, np.int32).reshape(-1, 2)

    unmatched = sorted(sources[link.source_id] for link in links if link.status == Status.NO_COUNTERPART)
    return Known(
        confirmed=pairs(link for link in links if link.status.positive),
        rejected=pairs(link for link in links if link.status == Status.REJECTED),
        unmatched=np.array(unmatched, np.int32),
    )

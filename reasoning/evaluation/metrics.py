"""Hits, precision, recall and calibration. Entities may be named by id or by number, so long as all agree."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from urllib.parse import unquote

import numpy as np

from reasoning.candidates import Candidates
from reasoning.errors import KgalignError
from reasoning.evaluation.tables import Row
from reasoning.text import is_absolute_iri

Pair = tuple[Hashable, Hashable]
Outcome = tuple[float, bool]  # a probability, and whether the pair was right

DEPTH = 10
BINS = 10
CURVE_POINTS = 100


class RankedPair(NamedTuple):
    source: Hashable
    target: Hashable
    rank: int  # from 1
    probability: float | None  # None where the tool gave none


class Bin(NamedTuple):
    """First candidates of about one probability: what was claimed, and the share that was right."""

    probability: float
    accuracy: float
    size: int


class Cut(NamedTuple):
    """What keeping the first candidates of at least this probability would give."""

    probability: float
    precision: float
    recall: float


@dataclass(frozen=True)
class Figures:
    """Ranking figures are None without candidates, and calibration figures without probabilities."""

    reference_links: int
    judged_links: int
    precision: float
    recall: float
    f1: float
    hits: tuple[float, ...] = ()  # Hits@1 to Hits@10
    mrr: float | None = None
    recall_at_99: float | None = None
    calibration_error: float | None = None
    reliability: tuple[Bin, ...] = ()
    curve: tuple[Cut, ...] = ()

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        bins, cuts = tuple(map(Bin._make, stored["reliability"])), tuple(map(Cut._make, stored["curve"]))
        return cls(**{**stored, "hits": tuple(stored["hits"]), "reliability": bins, "curve": cuts})

    def hits_at(self, k: int) -> float | None:
        return self.hits[k - 1] if self.hits else None

    def headline(self) -> dict[str, float | None]:
        """The figures that a table shows, by their usual names."""
        return {
            **{f"hits@{k}": self.hits_at(k) for k in (1, 5, 10)},
            "mrr": self.mrr,
            "precision": self.precision,
            "recall": self.recall,
            "f1": self.f1,
            "recall@p99": self.recall_at_99,
            "ece": self.calibration_error,
        }


@dataclass(frozen=True)
class Evaluation:
    whole_graph: Figures
    papers_protocol: Figures

    def rows(self) -> list[Row]:
        protocols = {"whole graph": self.whole_graph, "papers": self.papers_protocol}
        return [{"protocol": name, **figures.headline()} for name, figures in protocols.items()]

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict` and a trip through JSON."""
        return cls(**{protocol: Figures.from_json(figures) for protocol, figures in stored.items()})


class _Spellings:
    """SSSOM and RDF percent-encode IRIs that a table leaves as they are. A spelling that fits two ids fits neither."""

    def __init__(self, ids: set[Hashable]) -> None:
        self._ids = ids
        self._by_decoded = defaultdict(list)
        for id_ in ids:
            if isinstance(id_, str) and is_absolute_iri(id_):
                self._by_decoded[unquote(id_)].append(id_)

    def own(self, id_: Hashable) -> Hashable:
        fitting = self._by_decoded.get(unquote(id_), ()) if isinstance(id_, str) and id_ not in self._ids else ()
        return fitting[0] if len(fitting) == 1 else id_


class AnswerKey:
    """The reference links that were not given away as seeds."""

    def __init__(self, reference: Iterable[Pair], seeds: Iterable[Pair] = (), complete: bool = False) -> None:
        reference = set(reference)
        self._source_ids, self._target_ids = (_Spellings({pair[end] for pair in reference}) for end in (0, 1))
        self.seeds = {self.respelled(*seed) for seed in seeds}
        self.links = reference - self.seeds
        if not self.links:
            raise KgalignError("There is nothing to evaluate: the reference holds no link beyond the seeds.")
        self.sources = {source for source, _ in self.links}
        self.targets = {target for _, target in self.links}
        self.complete = complete

    def respelled(self, source: Hashable, target: Hashable) -> Pair:
        return self._source_ids.own(source), self._target_ids.own(target)

    def judges(self, source: Hashable, target: Hashable) -> bool:
        """Most references leave true pairs out, so a pair of two entities that they never name is not wrong."""
        known = self.complete or source in self.sources or target in self.targets
        return known and (source, target) not in self.seeds

    def within_test_set(self, source: Hashable, target: Hashable) -> bool:
        return source in self.sources and target in self.targets


def evaluate(key: AnswerKey, links: Iterable[Pair], candidates: Sequence[RankedPair] | None = None) -> Evaluation:
    """Both protocols from one result.

    For the papers' protocol, targets outside the test set are struck from each list and the rest close ranks.
    A partner that was below the end of its list stays missing, so those figures are lower bounds.
    """
    links = [key.respelled(*link) for link in links]
    if candidates and isinstance(candidates[0].source, str):
        candidates = [
            RankedPair(*key.respelled(row.source, row.target), row.rank, row.probability) for row in candidates
        ]
    narrowed = [link for link in links if key.within_test_set(*link)]
    closed = _close_ranks(row for row in candidates or () if key.within_test_set(row.source, row.target))
    return Evaluation(
        measure(key, links, candidates),
        measure(key, narrowed, None if candidates is None else closed),
    )


def evaluate_candidates(key: AnswerKey, candidates: Candidates) -> Evaluation:
    """`evaluate` for a selector's answer, with a key in entity numbers."""
    linked = candidates.take(candidates.linked)
    return evaluate(key, zip(linked.source.tolist(), linked.target.tolist(), strict=True), ranked_pairs(candidates))


def ranked_pairs(candidates: Candidates) -> list[RankedPair]:
    columns = (candidates.source, candidates.target, candidates.rank, candidates.probability)
    return list(map(RankedPair, *(column.tolist() for column in columns), strict=True))


def measure(key: AnswerKey, links: Iterable[Pair], candidates: Sequence[RankedPair] | None = None) -> Figures:
    found = {link for link in links if key.judges(*link)}
    right, total = len(found & key.links), len(key.links)
    ranks = _partner_ranks(key, candidates or ())
    outcomes = _first_outcomes(key, candidates or ())
    bins, cuts = reliability(outcomes), precision_curve(outcomes, total)
    ranked = candidates is not None
    return Figures(
        reference_links=total,
        judged_links=len(found),
        precision=right / max(len(found), 1),
        recall=right / total,
        f1=2 * right / (len(found) + total),
        hits=tuple(sum(rank <= k for rank in ranks) / len(key.sources) for k in range(1, DEPTH + 1)) if ranked else (),
        mrr=sum(1 / rank for rank in ranks) / len(key.sources) if ranked else None,
        recall_at_99=max((cut.recall for cut in cuts if cut.precision >= 0.99), default=0.0) if cuts else None,
        calibration_error=calibration_error(bins) if bins else None,
        reliability=bins,
        curve=tuple(cuts[place] for place in _spread(len(cuts))),
    )


def reliability(outcomes: Iterable[Outcome]) -> tuple[Bin, ...]:
    bins = defaultdict(list)
    for probability, right in outcomes:
        bins[min(int(probability * BINS), BINS - 1)].append((probability, right))
    means = {place: np.mean(members, axis=0).tolist() for place, members in bins.items()}
    return tuple(Bin(means[place][0], means[place][1], len(bins[place])) for place in sorted(bins))


def calibration_error(bins: Sequence[Bin]) -> float:
    """The expected calibration error: the mean gap between what is claimed and what is so."""
    return sum(abs(bin_.probability - bin_.accuracy) * bin_.size for bin_ in bins) / sum(bin_.size for bin_ in bins)


def precision_curve(outcomes: Iterable[Outcome], total: int) -> list[Cut]:
    """One cut for each distinct probability, highest first: no threshold can separate equals."""
    cuts, right = {}, 0
    for kept, (probability, correct) in enumerate(sorted(outcomes, reverse=True), 1):
        right += correct
        cuts[probability] = Cut(probability, right / kept, right / total)
    return list(cuts.values())


def _partner_ranks(key: AnswerKey, candidates: Iterable[RankedPair]) -> list[int]:
    best: dict[Hashable, int] = {}
    for source, target, rank, _ in candidates:
        if (source, target) in key.links:
            best[source] = min(rank, best.get(source, rank))
    return list(best.values())


def _first_outcomes(key: AnswerKey, candidates: Iterable[RankedPair]) -> list[Outcome]:
    return [
        (probability, (source, target) in key.links)
        for source, target, rank, probability in candidates
        if rank == 1 and probability is not None and key.judges(source, target)
    ]


def _close_ranks(candidates: Iterable[RankedPair]) -> list[RankedPair]:
    closed, counts = [], defaultdict[Hashable, int](int)
    for row in sorted(candidates, key=lambda row: row.rank):
        counts[row.source] += 1
        closed.append(row._replace(rank=counts[row.source]))
    return closed


def _spread(count: int) -> list[int]:
    """Evenly spaced places in a list, both ends among them."""
    places: list[int] = np.linspace(0, count - 1, min(count, CURVE_POINTS)).round().astype(int).tolist()
    return places

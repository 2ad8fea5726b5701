"""ScaleEA's retrieval: each channel searches alone, and their results are listed one after another."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reasoning.candidates import places
from reasoning.graph import Floats, Numbers
from reasoning.progress import Progress, silent
from reasoning.retrieval.learning.ranking import Ranking, closeness, pair_keys, paired
from reasoning.retrieval.learning.search import search
from reasoning.settings import Channel

SPARE = 20  # hashes only estimate a distance, so this many more are fetched and measured exactly


@dataclass(frozen=True, eq=False)
class Fusion:
    source: dict[Channel, Floats]
    target: dict[Channel, Floats]
    max_distance: float
    progress: Progress = silent

    def only(self, *channels: Channel) -> Fusion:
        return replace(self, source={channel: self.source[channel] for channel in channels})

    def __call__(self, sources: Numbers, targets: Numbers, count: int) -> Ranking:
        found = np.empty((0, 3), np.int32)  # rows of (source, target, the channel's place)
        for place, channel in enumerate(Channel):
            if channel in self.source:
                # A full list has no room for a later channel, so its source need not be searched for.
                wanting = sources[np.bincount(np.searchsorted(sources, found[:, 0]), minlength=len(sources)) < count]
                pairs = self._retrieve(channel, wanting, targets, count)
                found = _fuse(found, np.column_stack([pairs, np.full(len(pairs), place, np.int32)]))
        return self._ranking(*found.T).first(count)

    def _retrieve(self, channel: Channel, sources: Numbers, targets: Numbers, count: int) -> Numbers:
        """Each source's nearest targets within the distance, the nearest first."""
        queries, keys = self.source[channel], self.target[channel]
        sources, targets = sources[queries[sources].any(axis=1)], targets[keys[targets].any(axis=1)]
        # Hyperplanes pass through the origin; vectors that all point one way would otherwise share most bits.
        centre = keys[targets].sum(axis=0) / max(len(targets), 1)
        report = partial(self.progress, f"Searching by {channel}")
        query, key, _ = search("LSH", queries[sources] - centre, keys[targets] - centre, count + SPARE, report)
        pairs = np.column_stack([sources[query], targets[key]])
        distance = 1 - self._cosines(channel, *pairs.T)
        order = np.lexsort((distance, pairs[:, 0]))
        pairs = pairs[order[distance[order] <= self.max_distance + 1e-6]]
        return np.asarray(pairs[places(pairs[:, 0]) < count])

    def _cosines(self, channel: Channel, source: Numbers, target: Numbers) -> Floats:
        """NaN where the channel is off, or knows nothing of one of the two."""
        if channel not in self.source:
            return np.full(len(source), np.nan, np.float32)
        return paired(_cosine, self.source[channel], self.target[channel], source, target)

    def _ranking(self, source: Numbers, target: Numbers, found_by: Numbers) -> Ranking:
        cosines = np.column_stack([self._cosines(channel, source, target) for channel in Channel])
        close = closeness(np.nan_to_num(cosines))
        own = close[np.arange(len(source)), found_by]
        features = np.column_stack([own, close, np.isnan(cosines), found_by == 0]).astype(np.float32)
        shown = [channel in self.source for channel in Channel]
        names = tuple(str(channel) for channel in Channel if channel in self.source)
        return Ranking(source, target, features, cosines[:, shown].clip(0, 1), names)


def _cosine(left: Floats, right: Floats) -> Floats:
    return np.where(left.any(axis=1) & right.any(axis=1), np.einsum("ij,ij->i", left, right), np.float32("nan"))


def _fuse(earlier: Numbers, later: Numbers) -> Numbers:
    later = later[~np.isin(pair_keys(later[:, 0], later[:, 1]), pair_keys(earlier[:, 0], earlier[:, 1]))]
    both: Numbers = np.vstack([earlier, later])
    return both[np.argsort(both[:, 0], kind="stable")]

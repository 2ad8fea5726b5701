"""Scores become beliefs: rivals compete, and the share of matched entities is estimated along the way."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from reasoning.graph import Mask
from reasoning.matching import LARGEST_SCORE, contenders, marginals, offers
from reasoning.retrieval.default.answers import Answers
from reasoning.retrieval.default.arrays import Array, split_keys
from reasoning.retrieval.default.links import Links
from reasoning.retrieval.default.share import Population
from reasoning.settings import Cardinality

BySide = tuple[Array, Array]

PLAUSIBLE = 0.1
ALMOST_CERTAIN = 1 - 1e-7  # only a confirmed link has a probability of 1
BOLD_SHIFT = 1.5
WARY_SHIFT = 3.0
LOWEST_SCORE = -7.0


@dataclass(frozen=True, eq=False)
class Beliefs:
    link_count: float  # expected, with the confirmed links
    links: Links  # what the channels learn from
    lessons: Links  # what the judge learns from
    certainty: BySide  # for each source and each target, the probability of its best pair
    doubt: BySide  # the opposite, but not quite 0 for a pair that wins only for want of rivals


class Contest:
    def __init__(self, answers: Answers, listed: Mask, cardinality: Cardinality) -> None:
        self.answers, self.listed = answers, listed
        # Rivalry is what shows wrong pairs for what they are, so many-to-many also starts from it.
        self.rivalry = Cardinality.ONE_TO_ONE if cardinality == Cardinality.MANY_TO_MANY else cardinality
        self.population = Population(int(answers.eligible[0].sum()), int(answers.eligible[1].sum()), self.rivalry)

    def opening(self) -> Beliefs:
        keys, nothing = np.empty(0, np.int64), np.empty(0, np.float32)
        guess = max(min(self.population.sources, self.population.targets) / 2, self.answers.link_count)
        certainty = self._best(keys, nothing)
        return Beliefs(guess, self._links(keys, nothing), Links.of(keys, nothing), certainty, certainty)

    def hold(self, keys: Array, score: Array, before: Beliefs, bold: bool) -> Beliefs:
        """While links are still spreading, their count is too low to go by, and the channels get `bold` guesses."""
        score = self.with_claims(keys, score, before)
        likely = score + max(self.population.shift(before.link_count), BOLD_SHIFT) > LOWEST_SCORE
        keys, score = keys[likely], score[likely]
        is_open = self.answers.is_open(keys)
        open_keys, open_score = self._contenders(keys[is_open], score[is_open], before)
        count = self.population.count_links(
            open_score, *split_keys(open_keys), before.link_count, self.answers.link_count
        )
        shift = self.population.shift(count)
        probability = self._marginals(open_keys, open_score + shift)
        links = self._marginals(open_keys, open_score + BOLD_SHIFT) if bold and shift < BOLD_SHIFT else probability
        lessons = self._marginals(open_keys, open_score + self._wary_shift(open_keys, open_score, count))
        certainty, support = self._standing(open_keys, open_score, probability)
        if self.answers.link_count:
            # Seeds are searched for and encoded as if they were unknown, or they would teach from easier lists.
            as_unknown = self._standing(keys, score, self._marginals(keys, score + shift))
            certainty, support = (
                (np.where(self.answers.decided, seeds[0], real[0]), np.where(self.answers.taken, seeds[1], real[1]))
                for real, seeds in zip((certainty, support), as_unknown, strict=True)
            )
        doubt = 1 - support[0], 1 - support[1]
        return Beliefs(count, self._links(open_keys, links), Links.of(open_keys, lessons), certainty, doubt)

    def with_claims(self, keys: Array, score: Array, beliefs: Beliefs) -> Array:
        """Under many-to-one, a target that nobody else wants is likelier than one that would get a second source."""
        if self.rivalry != Cardinality.MANY_TO_ONE or not len(beliefs.links):
            return score
        claims = np.bincount(beliefs.links.target, beliefs.links.probability)
        first, further = self.population.claim_odds(float(claims.sum()), float(np.minimum(claims, 1).sum()))
        sources, targets = split_keys(keys)
        as_first = score + np.float32(self.population.shift(beliefs.link_count) + np.log(first))
        as_first = np.clip(as_first, -LARGEST_SCORE, LARGEST_SCORE)
        free = offers(as_first, sources, targets, Cardinality.ONE_TO_ONE) / np.exp(as_first, dtype=np.float64)
        free = np.minimum(free, ~self.answers.linked[1][targets] | self.answers.decided[sources])
        return np.asarray(score + np.log(free * first + (1 - free) * further), np.float32)

    def _wary_shift(self, keys: Array, score: Array, count: float) -> float:
        """A link made only because few entities are left over would teach the judge to make more such links."""
        shift = self.population.shift(count)
        least, most = max(self.population.usual_shift(count), shift - 1), min(shift + 1, WARY_SHIFT)
        if least >= most:
            return most
        known = self.answers.link_count, int(self.answers.decided.sum())
        return float(np.clip(self.population.final_shift(score, *split_keys(keys), count, *known), least, most))

    def _standing(self, keys: Array, score: Array, probability: Array) -> tuple[BySide, BySide]:
        return self._best(keys, probability), self._best(keys, np.minimum(probability, 0.9 + expit(score) / 10))

    def _contenders(self, keys: Array, score: Array, before: Beliefs) -> tuple[Array, Array]:
        shift = max(self.population.shift(before.link_count), BOLD_SHIFT) + 2
        rows = contenders(score + np.float32(shift), *split_keys(keys), self.rivalry)
        return keys[rows], score[rows]

    def _marginals(self, keys: Array, score: Array) -> Array:
        return marginals(score, *split_keys(keys), self.rivalry)

    def _links(self, keys: Array, probability: Array) -> Links:
        plausible, confirmed = probability > PLAUSIBLE, self.answers.confirmed
        return Links.of(
            np.r_[keys[plausible], confirmed],
            np.r_[np.minimum(probability[plausible], ALMOST_CERTAIN), np.ones(len(confirmed), "f")],
        )

    def _best(self, keys: Array, probability: Array) -> BySide:
        mine, theirs = (np.zeros(len(eligible), np.float32) for eligible in self.answers.eligible)
        sources, targets = split_keys(keys)
        np.maximum.at(mine, sources, probability.astype(np.float32))
        if self.rivalry == Cardinality.ONE_TO_ONE:
            np.maximum.at(theirs, targets, probability.astype(np.float32))
            sources, targets = split_keys(self.answers.confirmed)
            theirs[targets[~self.listed[sources]]] = 1
        return mine, theirs

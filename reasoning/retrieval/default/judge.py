"""Scores pairs, and learns to score them better from what is known and from what is believed."""

import numpy as np

from reasoning.retrieval.default.answers import Answers
from reasoning.retrieval.default.arrays import Array, distinct, split_keys
from reasoning.retrieval.default.beliefs import Beliefs
from reasoning.retrieval.default.meaning import MEANING_FEATURES, Meaning
from reasoning.retrieval.default.pool import Block
from reasoning.retrieval.default.scoring import Examples, Scorer
from reasoning.retrieval.default.share import Population
from reasoning.retrieval.default.weights import MEANING_WEIGHTS, WEIGHTS

FEWEST_SEEDS = 100
AMPLE_SEEDS = 1000  # with this many, beliefs add nothing
FEWEST_LINKS = 150  # learning from fewer finds more links, but turns guesses about namesakes into certainties

STRONG_SCORE = 10.0
SAME_IRI_SCORE = 16.0


class Judge:
    """One scorer serves every pair. A second corrects it for the pairs whose names were both encoded."""

    def __init__(self, names: list[str], answers: Answers, population: Population, random_seed: int) -> None:
        self.answers, self.population = answers, population
        self.scorer = Scorer(names, WEIGHTS, 1, random_seed)
        self.corrector = Scorer([*names, "spelled unlike", *MEANING_FEATURES], MEANING_WEIGHTS, 4, random_seed)
        self.same_iri, self.spelling = names.index("same IRI"), names.index("base letters")
        self.trusts_itself = False  # not until links have stopped spreading, or it would learn that they are rare
        self.meaning: Meaning | None = None
        self._beliefs_know_meaning = False

    def score(self, keys: Array, features: Array) -> Array:
        score = self.scorer.score(features)
        if self.meaning:
            rows, extended = self._with_meaning(self.meaning, keys, features)
            score[rows] += self.corrector.score(extended)
        # Strong scores keep their order but level off, within the range that matching can tell apart.
        score = np.where(score > STRONG_SCORE, STRONG_SCORE * (1 + np.tanh(score / STRONG_SCORE - 1)), score)
        same_iri = features[:, self.same_iri] > 0
        return np.where(same_iri, SAME_IRI_SCORE + np.maximum(score, 0) / 2, score).astype(np.float32)

    def learn(self, block: Block, beliefs: Beliefs) -> None:
        decided = self.answers.decided[block.keys >> 32]
        weight = self._weights(block, decided, beliefs) * (block.features[:, self.same_iri] == 0)
        used = np.flatnonzero(weight)
        keys, features, decided, weight = block.keys[used], block.read(used), decided[used], weight[used]
        truth = np.where(decided, self.answers.is_confirmed(keys), beliefs.lessons.probability_of(keys))
        # Nearly every decided source has a partner, which says nothing of how many other sources have one.
        matched = (self.answers.link_count + 1) / (self.answers.decided.sum() + 1)
        counts = self.population.sources * min(matched, 1), beliefs.link_count
        offset = np.where(decided, *map(self.population.rate, counts))
        self.scorer.learn(Examples(features, truth, offset, weight))
        if self.meaning:
            rows, extended = self._with_meaning(self.meaning, keys, features)
            offset = offset[rows] + self.scorer.score(features[rows]) + self._enrichment(self.meaning, beliefs)
            weight = weight[rows] * (decided[rows] | self._beliefs_know_meaning)
            self.corrector.learn(Examples(extended, truth[rows], offset, weight))
            self._beliefs_know_meaning = True

    def _weights(self, block: Block, decided: Array, beliefs: Beliefs) -> Array:
        seeds = len(distinct(block.keys[self.answers.is_confirmed(block.keys) & decided] >> 32))
        believing = self.trusts_itself and beliefs.link_count >= FEWEST_LINKS
        trust = believing * max(1 - seeds / AMPLE_SEEDS, 0)
        believed = ~np.isnan(block.score) & ~self.answers.is_confirmed(block.keys)
        return np.where(decided, believing or seeds >= FEWEST_SEEDS, trust * believed)

    def _enrichment(self, meaning: Meaning, beliefs: Beliefs) -> float:
        """Partners tend to be encoded together, so true pairs are denser among encoded pairs than among all."""
        links = beliefs.links
        encoded = links.probability[meaning.has_both(links.source, links.target)].sum()
        density = (encoded + 1) / (len(meaning.entities[0]) * len(meaning.entities[1]))
        return float(np.log(density * self.population.sources * self.population.targets / (beliefs.link_count + 1)))

    def _with_meaning(self, meaning: Meaning, keys: Array, features: Array) -> tuple[Array, Array]:
        """Names that are spelled alike mean alike anyway, so meaning counts as far as their spelling differs."""
        more = meaning.features(*split_keys(keys))
        rows = np.flatnonzero(more["encoded"])
        unlike = 1 - features[rows, self.spelling]
        return rows, np.column_stack(
            [features[rows], unlike, *(unlike * more[name][rows] for name in MEANING_FEATURES)]
        )

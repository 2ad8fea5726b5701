"""The loop: channels propose, the scorer weighs, rivals compete, and the links teach the channels."""

import os

import numpy as np
from scipy.special import expit

from reasoning.matching import marginals
from reasoning.problem import Problem
from reasoning.retrieval.default.answers import Answers
from reasoning.retrieval.default.arrays import Array, distinct, find, ranks, split_keys
from reasoning.retrieval.default.channels import Channels
from reasoning.retrieval.default.links import Links
from reasoning.retrieval.default.meaning import MEANING_FEATURES, Meaning
from reasoning.retrieval.default.pool import Block, Pool
from reasoning.retrieval.default.scoring import Examples, Scorer
from reasoning.retrieval.default.share import Population
from reasoning.retrieval.default.sides import side_of
from reasoning.retrieval.default.weights import MEANING_WEIGHTS, WEIGHTS
from reasoning.retrieval.selector import Workspace
from reasoning.settings import DEFAULT_ENCODER, Cardinality, RetrievalSettings

SOURCES_A_BLOCK = 20_000
SOURCES_TO_LEARN_FROM = 6000
FEWEST_SEEDS = 100
MOST_ROUNDS = 10
SETTLED = 0.99
PLAUSIBLE = float(os.environ.get("PLAUS", 0.1))
BOLD = float(os.environ.get("BOLD", 1.5))
WARY = float(os.environ.get("WARY", 3))
SAME_IRI_SCORE = 16.0
NAMES_TO_ENCODE = 20_000


class Rounds:
    def __init__(self, problem: Problem, settings: RetrievalSettings, workspace: Workspace) -> None:
        self.settings, self.workspace, self.progress = settings, workspace, workspace.progress
        self.progress("Preparing the graphs")
        self.source = side_of(problem.source, problem.linkable_sources, settings.random_seed)
        self.target = side_of(problem.target, problem.linkable_targets, settings.random_seed)
        self.answers = Answers(problem, self.source, self.target)
        self.channels = Channels(self.source, self.target, self.progress)
        self.pool = Pool(self._blocks(), self.channels)
        self.scorer = Scorer(self.pool.names, WEIGHTS, settings.random_seed)
        self.meaning_scorer = Scorer(self.pool.names + MEANING_FEATURES, MEANING_WEIGHTS, settings.random_seed)
        self.self_taught = False
        self.doubt = [np.zeros(len(side), np.float32) for side in (self.source, self.target)]
        # Rivalry is what shows wrong pairs for what they are, so many-to-many also starts from it.
        rivalry = Cardinality.MANY_TO_ONE if problem.cardinality == Cardinality.MANY_TO_ONE else Cardinality.ONE_TO_ONE
        self.population = Population(*(int(mask.sum()) for mask in self.answers.eligible), rivalry)
        self.link_count = min(self.population.sources, self.population.targets) / 2
        self.links = self._with_confirmed(np.empty(0, np.int64), np.empty(0, np.float32))
        self.certainty = [np.zeros(len(side), np.float32) for side in (self.source, self.target)]
        self.belief = np.empty(0, np.int64), np.empty(0, np.float32)
        self.round = self.meaning_rounds = 0
        self.change = 1.0
        self.notes: list[str] = []

    def _blocks(self) -> Array:
        """The first block is a sample of the decided sources and of the others: the scorer learns from it."""
        eligible, decided = self.answers.eligible[0], self.answers.decided
        block_of = np.full(len(self.source), -1, np.int32)
        undecided = np.flatnonzero(eligible & ~decided)
        block_of[undecided] = (np.arange(len(undecided)) - SOURCES_TO_LEARN_FROM) // SOURCES_A_BLOCK + 1
        block_of[np.flatnonzero(eligible & decided)[:SOURCES_TO_LEARN_FROM]] = 0
        return block_of

    def run(self) -> None:
        sources, targets = np.flatnonzero(self.pool.block_of >= 0), np.flatnonzero(self.answers.eligible[1])
        surveyed = self.channels.survey(sources, targets, self.settings.candidate_count)
        self._play(surveyed, everyone=True)
        self._play(everyone=True, by_content=True)
        self._converge(MOST_ROUNDS, 0.03)
        self.self_taught = True
        self._play(by_content=True)
        self._converge(MOST_ROUNDS, 0.01)
        if (meaning := self._encode()) is not None:
            self.channels.meaning = meaning
            self._play(meaning.proposed)
            self._converge(4, 0.005)
        self._play(everyone=True, by_content=True)

    def _converge(self, most: int, tolerance: float) -> None:
        for _ in range(most):
            if self.change <= tolerance:
                return
            self._play()

    def _play(self, proposed: Array | None = None, everyone: bool = False, by_content: bool = False) -> None:
        self.round += 1
        step = f"Matching, round {self.round}"
        self.channels.learn(self.links, step)
        found = [self.channels.propose(*self._unsettled(), by_content)]
        if self.round <= 2:
            everybody = np.flatnonzero(self.pool.block_of >= 0), np.flatnonzero(self.answers.eligible[1])
            found.append(self.channels.propose(*everybody, False) if self.round == 2 else found[0][:0])
        keys = self.answers.sensible(distinct(np.concatenate(found if proposed is None else [*found, proposed])))
        for number, (block, new) in enumerate(zip(self.pool.blocks, self.pool.deal(keys), strict=True)):
            self.progress(step, number, len(self.pool.blocks))
            block.add(new, self.channels)
            rows = np.isnan(block.score) | (self.certainty[0][block.keys >> 32] < SETTLED) | everyone | (number == 0)
            block.refresh(rows, self.channels)
            if number == 0:
                self._learn(block)
            block.score[rows] = self._score(block.keys[rows], block.features[rows])
            self._prune(block)
        before = self.links.sure()
        self._compete()
        after = self.links.sure()
        self.change = (~find(before.keys, after.keys)[1]).sum() / (len(after) + 1)

    def _unsettled(self) -> tuple[Array, Array]:
        sources = (self.pool.block_of >= 0) & (self.certainty[0] < SETTLED)
        targets = self.answers.eligible[1] & (self.certainty[1] < SETTLED)
        return np.flatnonzero(sources), np.flatnonzero(targets)

    def _score(self, keys: Array, features: Array) -> Array:
        score = self.scorer.score(features)
        if self.channels.meaning:
            rows, extended = self._with_meaning(self.channels.meaning, keys, features)
            score[rows] += self.meaning_scorer.score(extended)
        score = np.where(score > 10, 10 + 10 * np.tanh((score - 10) / 10), score)
        same_iri = features[:, self.pool.names.index("same IRI")] > 0
        return np.where(same_iri, SAME_IRI_SCORE + np.maximum(score, 0) / 2, score).astype(np.float32)

    @staticmethod
    def _with_meaning(meaning: Meaning, keys: Array, features: Array) -> tuple[Array, Array]:
        more = meaning.features(*split_keys(keys))
        rows = np.flatnonzero(more["encoded"])
        return rows, np.column_stack([features[rows], *(more[name][rows] for name in MEANING_FEATURES)])

    def _learn(self, block: Block) -> None:
        sources = block.keys >> 32
        decided = self.answers.decided[sources]
        seeds = len(distinct(sources[decided]))
        position, found = find(self.belief[0], block.keys)
        truth = np.where(decided, self.answers.is_confirmed(block.keys), found * np.r_[self.belief[1], 0][position])
        offset = np.where(decided, self.population.rate(self.population.sources), self.population.rate(self.link_count))
        trust = self.self_taught * (1 if seeds < FEWEST_SEEDS else float(os.environ.get("MIX", 0)))
        weight = np.where(decided, seeds >= FEWEST_SEEDS or self.self_taught, trust * ~np.isnan(block.score))
        weight = weight * (block.features[:, self.pool.names.index("same IRI")] == 0)
        self.scorer.learn(Examples(block.features, truth, offset, weight))
        if meaning := self.channels.meaning:
            rows, extended = self._with_meaning(meaning, block.keys, block.features)
            offset = offset[rows] + self.scorer.score(block.features[rows]) + self._enrichment(meaning)
            self.meaning_rounds += 1
            weight = weight[rows] * (decided[rows] | (self.meaning_rounds > 1))
            self.meaning_scorer.learn(Examples(extended, truth[rows], offset, weight))

    def _enrichment(self, meaning: Meaning) -> float:
        """Partners tend to be encoded together, so true pairs are denser among encoded pairs than among all."""
        encoded = meaning.features(self.links.source, self.links.target)["encoded"]
        density = (self.links.probability[encoded].sum() + 1) / (len(meaning.entities[0]) * len(meaning.entities[1]))
        return float(np.log(density * self.population.sources * self.population.targets / (self.link_count + 1)))

    def _prune(self, block: Block) -> None:
        """Each source keeps its best pairs, and its best among those whose target is still free."""
        sources, targets = split_keys(block.keys)
        taken = self.answers.taken[targets] & ~self.answers.decided[sources]
        handicap = -np.log(1.01 - self.certainty[1][targets]) + 100 * (taken | self.answers.is_rejected(block.keys))
        most = max(self.settings.candidate_count, 10)
        block.keep((ranks(sources, block.score) < 6) | (ranks(sources, block.score - handicap) < most))

    def _compete(self) -> None:
        keys, score = self.pool.keys(), self.pool.scores()
        keys, score = keys[score > -16], score[score > -16]
        is_open = self.answers.is_open(keys)
        sources, targets = split_keys(keys)
        given, cardinality = int(self.answers.linked[0].sum()), self.population.cardinality
        pairs = sources[is_open], targets[is_open]
        self.link_count = self.population.count_links(score[is_open], *pairs, self.link_count, given)
        score = score + self.population.shift(self.link_count)
        probability = marginals(score[is_open], *pairs, cardinality)
        shift = self.population.shift(self.link_count)
        bold = probability
        if not self.self_taught and shift < BOLD:
            bold = marginals(score[is_open] - shift + BOLD, *pairs, cardinality)
        self.links = self._with_confirmed(keys[is_open][bold > PLAUSIBLE], bold[bold > PLAUSIBLE])
        first = np.flatnonzero(self.pool.block_of[pairs[0]] == 0)
        wary = probability if shift < WARY else marginals(score[is_open] - shift + WARY, *pairs, cardinality)
        self.belief = keys[is_open][first], wary[first]
        if given:
            # Seeds are searched for and encoded as if they were unknown, or they would teach from easier lists.
            rows = is_open | self.answers.decided[sources]
            pairs = sources[rows], targets[rows]
            probability = marginals(score[rows], *pairs, cardinality)
            is_open = rows
        own = expit(score[is_open] - self.population.shift(self.link_count) + float(os.environ.get("OWN", 0)))
        for doubt, entities in zip(self.doubt, pairs, strict=True):
            doubt[:] = 1
            np.minimum.at(doubt, entities, 1 - np.minimum(probability, 0.9 + own / 10))
        for certainty, entities in zip(self.certainty, pairs, strict=True):
            certainty[:] = 0
            np.maximum.at(certainty, entities, probability)
        unlisted_sources, unlisted_targets = split_keys(self.answers.confirmed)
        self.certainty[1][unlisted_targets[self.pool.block_of[unlisted_sources] < 0]] = 1
        if cardinality != Cardinality.ONE_TO_ONE:
            self.certainty[1][:] = 0

    def _with_confirmed(self, keys: Array, probability: Array) -> Links:
        keys = np.r_[keys, self.answers.confirmed]
        probability = np.r_[probability, np.ones(len(self.answers.confirmed), np.float32)]
        order = np.argsort(keys)
        return Links(*split_keys(keys[order]), probability[order])

    def _encode(self) -> Meaning | None:
        sides = self.source, self.target
        wanted = (self.pool.block_of >= 0) & (self.doubt[0] > 0.01), self.answers.eligible[1] & (self.doubt[1] > 0.01)
        sources, targets = (np.flatnonzero(some & side.named) for side, some in zip(sides, wanted, strict=True))
        if os.environ.get("W"):
            print("   wanted", len(sources), len(targets), self.channels.spelling.common_vocabulary(sources, targets))
        sources, targets = sources[: NAMES_TO_ENCODE // 2], targets[: NAMES_TO_ENCODE // 2]
        if self.settings.encoder == "none" or not len(sources) or not len(targets):
            return None
        return Meaning.of(sides, (sources, targets), self.settings.encoder or DEFAULT_ENCODER, self.workspace)

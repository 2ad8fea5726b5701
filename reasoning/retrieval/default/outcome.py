"""The last round's pairs as the caller wants them: ranked lists with evidence, in the graphs' own numbers."""

from dataclasses import replace

import numpy as np

from reasoning.candidates import Candidates, Retrieval
from reasoning.graph import Mask
from reasoning.matching import marginals, offers
from reasoning.retrieval.default.arrays import Array, ranks, split_keys
from reasoning.retrieval.default.channels import EVIDENCE
from reasoning.retrieval.default.rounds import Rounds
from reasoning.settings import Cardinality

PRACTICE_SOURCES = 3000


class Outcome:
    def __init__(self, rounds: Rounds, cardinality: Cardinality) -> None:
        self.rounds, self.cardinality = rounds, cardinality
        self.keys = rounds.pool.keys()
        self.sources, self.targets = split_keys(self.keys)
        self.linkable = rounds.source.linkable[self.sources] & rounds.target.linkable[self.targets]
        self.is_open = self.linkable & rounds.answers.is_open(self.keys)
        self.score = self._final_scores()

    def retrieval(self) -> Retrieval:
        rounds = self.rounds
        candidates = self._lists(self.is_open, self.score)
        undecided = int((rounds.source.linkable & ~rounds.answers.decided).sum())
        matched = np.minimum(np.bincount(candidates.source, candidates.probability), 1).sum()
        share = float(matched / undecided) if undecided else None
        return Retrieval(candidates, self._practice(), rounds.channels.predicate_map(), share, tuple(rounds.notes))

    def _final_scores(self) -> Array:
        """Where only some classes are linked, it is their share of matched entities that counts."""
        rounds = self.rounds
        score = rounds.contest.with_claims(self.keys, rounds.pool.scores(), rounds.beliefs)
        population = replace(
            rounds.contest.population,
            sources=int(rounds.source.linkable.sum()),
            targets=int(rounds.target.linkable.sum()),
        )
        pairs = score[self.is_open], self.sources[self.is_open], self.targets[self.is_open]
        answers, links = rounds.answers, rounds.beliefs.link_count
        given, decided = (int((some & rounds.source.linkable).sum()) for some in (answers.linked[0], answers.decided))
        if population != rounds.contest.population:
            links = population.count_links(*pairs, min(population.sources, population.targets) / 2, given)
        shifted = score + np.float32(population.final_shift(*pairs, links, given, decided))
        if self.cardinality != Cardinality.MANY_TO_MANY:
            return np.asarray(shifted)
        # A pair stands on its own evidence, or on being the best that both of its entities have.
        best = (
            marginals(shifted, self.sources, self.targets, Cardinality.ONE_TO_ONE).astype(float).clip(1e-30, 1 - 1e-7)
        )
        return np.asarray(np.maximum(score + population.rate(links), np.log(best / (1 - best))), np.float32)

    def _practice(self) -> Candidates | None:
        """Rivals from outside these lists have competed already, and their claims are taken off the scores."""
        answers = self.rounds.answers
        chosen = np.zeros(len(answers.decided), bool)
        chosen[np.flatnonzero(answers.linked[0] & self.rounds.listed)[:PRACTICE_SOURCES]] = True
        field = self.linkable & (chosen[self.sources] | ~answers.decided[self.sources])
        field &= (~answers.taken | self._targets_of(chosen))[self.targets] & ~answers.is_rejected(self.keys)
        rows = field & chosen[self.sources]
        if not rows.any():
            return None
        score = self.score.copy()
        offer = offers(score[field], self.sources[field], self.targets[field], self.cardinality)
        score[field] = np.log(np.maximum(offer, 1e-300))
        return self._lists(rows, score)

    def _targets_of(self, sources: Mask) -> Mask:
        mine, theirs = split_keys(self.rounds.answers.confirmed)
        return np.bincount(theirs[sources[mine]], minlength=len(self.rounds.target)) > 0

    def _lists(self, chosen: Mask, score: Array) -> Candidates:
        rounds, rows = self.rounds, np.flatnonzero(chosen)
        offer = offers(score[rows], self.sources[rows], self.targets[rows], self.cardinality)
        kept = ranks(self.sources[rows], np.log(np.maximum(offer, 1e-300))) < rounds.settings.candidate_count
        if self.cardinality != Cardinality.MANY_TO_MANY:
            # Rivals that are cut from a list join "no counterpart", or a short list would look surer than it is.
            cut = np.bincount(self.sources[rows], offer * ~kept, len(rounds.source))
            score = score - np.log1p(cut).astype(np.float32)[self.sources]
        rows = rows[kept]
        source, target = rounds.source.order[self.sources[rows]], rounds.target.order[self.targets[rows]]
        probability = marginals(score[rows], source, target, self.cardinality)
        channels, evidence = self._evidence(rows)
        return Candidates(source, target, score[rows], probability, evidence, channels).ranked()

    def _evidence(self, rows: Array) -> tuple[tuple[str, ...], Array]:
        pool, meaning = self.rounds.pool, self.rounds.judge.meaning
        encoded = meaning.features(self.sources[rows], self.targets[rows]) if meaning else {}
        columns = {}
        for channel, *names in EVIDENCE:
            if names[0] in encoded or names[0] in pool.names:
                agreement, present = (encoded[name] if name in encoded else pool.feature(name)[rows] for name in names)
                if present.any():
                    columns[channel] = np.where(present, np.clip(agreement, 0, 1), np.nan)
        return tuple(columns), np.array(list(columns.values()), np.float32).reshape(len(columns), len(rows)).T.copy()

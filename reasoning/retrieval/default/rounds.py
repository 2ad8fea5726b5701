"""The loop: channels propose, the judge weighs, rivals compete, and the links teach the channels."""

from functools import partial

import numpy as np

from reasoning.graph import Mask
from reasoning.problem import Problem
from reasoning.retrieval.default.answers import Answers
from reasoning.retrieval.default.arrays import Array, distinct, find, ranks, split_keys
from reasoning.retrieval.default.beliefs import Contest
from reasoning.retrieval.default.channels import Channels
from reasoning.retrieval.default.crew import Crew
from reasoning.retrieval.default.judge import Judge
from reasoning.retrieval.default.meaning import Meaning, worth_encoding
from reasoning.retrieval.default.numbering import orders, signatures
from reasoning.retrieval.default.pool import Block, Pool
from reasoning.retrieval.default.sides import Side, side_of
from reasoning.retrieval.selector import Workspace
from reasoning.settings import DEFAULT_ENCODER, RetrievalSettings

SOURCES_A_BLOCK = 10_000
SOURCES_TO_LEARN_FROM = 6000
SETTLED = 0.99
HOPELESS = -7.0  # a pair that scores less is scored again only in the last round
STRONGEST_RIVALS = 5


class Rounds:
    def __init__(self, problem: Problem, settings: RetrievalSettings, workspace: Workspace) -> None:
        self.settings, self.workspace = settings, workspace
        self.crew = Crew(workspace.progress)
        self.crew.report("Indexing the graphs")
        self.source, self.target = self._sides(problem)
        self.answers = Answers(problem, self.source, self.target)
        [self.channels] = self.crew.run([partial(Channels, self.source, self.target, self.crew)])
        self.pool = Pool(self._blocks(), self.channels)
        self.listed = self.pool.block_of >= 0
        self.contest = Contest(self.answers, self.listed, problem.cardinality)
        self.beliefs = self.contest.opening()
        self.judge = Judge(self.pool.names, self.answers, self.contest.population, settings.random_seed)
        self.round = 0
        self.change = 1.0  # the share of links that the last round made new
        self.notes: list[str] = []

    def _sides(self, problem: Problem) -> list[Side]:
        graphs, linkable = (problem.source, problem.target), (problem.linkable_sources, problem.linkable_targets)
        codes = self.crew.run(partial(signatures, graph, self.settings.random_seed) for graph in graphs)
        [both] = self.crew.run([partial(orders, problem, *codes)])
        return self.crew.run(partial(side_of, *each) for each in zip(graphs, linkable, both, strict=True))

    def _blocks(self) -> Array:
        """The first block is a sample of the decided sources and of the others: the judge learns from it."""
        eligible, decided = self.answers.eligible[0], self.answers.decided
        block_of = np.full(len(self.source), -1, np.int32)
        undecided = np.flatnonzero(eligible & ~decided)
        block_of[undecided] = (np.arange(len(undecided)) - SOURCES_TO_LEARN_FROM) // SOURCES_A_BLOCK + 1
        block_of[np.flatnonzero(eligible & decided)[:SOURCES_TO_LEARN_FROM]] = 0
        return block_of

    def run(self) -> None:
        self.crew.report("Searching for candidates")
        self._play(self.channels.survey(*self._everyone(), self.settings.candidate_count))
        self._play(widely=True)
        self._converge(most=9, tolerance=0.03)
        self.judge.trusts_itself = True
        self._play(by_content=True)
        self._converge(most=6, tolerance=0.01)
        if meaning := self._encode():
            self.judge.meaning = meaning
            self._play(meaning.proposed)
            self._converge(most=3, tolerance=0.01)
        self._play(by_content=True, last=True)

    def _converge(self, most: int, tolerance: float) -> None:
        for _ in range(most):
            if self.change > tolerance:
                self._play()

    def _play(
        self, found: Array | None = None, *, by_content: bool = False, widely: bool = False, last: bool = False
    ) -> None:
        self.round += 1
        step = f"Matching, round {self.round}"
        self.crew.report(step, 0, len(self.pool.blocks))
        self.channels.learn(self.beliefs.links)
        searches = [self.channels.propose(*self._unsettled(), by_content), *([] if found is None else [found])]
        if widely:
            searches += self.crew.run([partial(self.channels.second_opinions, *self._everyone())])
        proposed = self.answers.sensible(distinct(np.concatenate(searches)))
        del searches, found
        for number, (block, keys) in enumerate(zip(self.pool.blocks, self.pool.deal(proposed), strict=True)):
            self.crew.report(step, number, len(self.pool.blocks))
            block.add(keys, self.channels)
            rows = self._stale(block, keys, teaches=number == 0) | widely | last
            block.refresh(rows, self.channels)
            if number == 0:
                self.judge.learn(block, self.beliefs)
            block.score[rows] = self.judge.score(block.keys[rows], block.read(rows))
            self._prune(block)
        self.crew.report(step, len(self.pool.blocks), len(self.pool.blocks))
        self.crew.run([self._compete])

    def _everyone(self) -> tuple[Array, Array]:
        return np.flatnonzero(self.listed), np.flatnonzero(self.answers.eligible[1])

    def _unsettled(self) -> tuple[Array, Array]:
        sources, targets = self._everyone()
        mine, theirs = self.beliefs.certainty
        return sources[mine[sources] < SETTLED], targets[theirs[targets] < SETTLED]

    def _stale(self, block: Block, proposed: Array, teaches: bool) -> Mask:
        sources, targets = split_keys(block.keys)
        mine, theirs = self.beliefs.certainty
        contested = (mine[sources] < SETTLED) & ((theirs[targets] < SETTLED) | (block.score > 0))
        return np.asarray(((contested | teaches) & (block.score > HOPELESS)) | find(proposed, block.keys)[1])

    def _prune(self, block: Block) -> None:
        """Each source keeps its best pairs, and its best among those whose target is still free."""
        sources, targets = split_keys(block.keys)
        closed = (self.answers.taken[targets] & ~self.answers.decided[sources]) | self.answers.is_rejected(block.keys)
        handicap = 100 * closed - np.log(1.01 - self.beliefs.certainty[1][targets])
        most = max(self.settings.candidate_count, 10)
        kept = (ranks(sources, block.score) < STRONGEST_RIVALS) | (ranks(sources, block.score - handicap) < most)
        block.keep(np.flatnonzero(kept))

    def _compete(self) -> None:
        before = self.beliefs.links.sure().keys
        self.beliefs = self.contest.hold(
            self.pool.keys(), self.pool.scores(), self.beliefs, not self.judge.trusts_itself
        )
        after = self.beliefs.links.sure().keys
        self.change = ((~find(before, after)[1]).sum() - 1) / (len(after) + 1)

    def _encode(self) -> Meaning | None:
        sides, doubt = (self.source, self.target), self.beliefs.doubt
        sources, targets = (
            some[side.named[some] & (doubts[some] > 1 - SETTLED)]
            for side, some, doubts in zip(sides, self._everyone(), doubt, strict=True)
        )
        if self.settings.encoder == "none" or not len(sources) or not len(targets):
            return None
        # Whoever names an encoder expects it to know something, even of names in one language.
        common = 0 if self.settings.encoder else self.channels.spelling.common_vocabulary(sources, targets)
        chosen = worth_encoding((sources, targets), doubt, common)
        wanted, count = len(sources) + len(targets), sum(map(len, chosen))
        if 0 < count < wanted / 2:
            self.notes.append(f"The encoder read {count:,} of the {wanted:,} unsettled names, the most doubtful first.")
        return Meaning.of(sides, chosen, self.settings.encoder or DEFAULT_ENCODER, self.workspace) if count else None

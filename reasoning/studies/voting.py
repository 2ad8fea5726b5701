"""LLM-Align's studies. Each varies one thing about the published vote, on a sample of the test set."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from reasoning.candidates import Retrieval
from reasoning.errors import ModelError
from reasoning.evaluation.tables import Row
from reasoning.llm.voter import Voter
from reasoning.retrieval.selector import Workspace
from reasoning.studies.trial import Benchmark
from reasoning.voting.ballots import Ballot
from reasoning.voting.election import Election, vote
from reasoning.voting.settings import PAPER, Order, Stage, VotingSettings

COUNTS = (10, 20, 30, 40, 50)
ROUNDS = (1, 3, 5, 7)


@dataclass(frozen=True, eq=False)
class Sample:
    """What the studies share: a selector's lists, and how many of them to vote on."""

    benchmark: Benchmark
    retrieval: Retrieval
    workspace: Workspace
    cases: int
    repeats: int = 1
    random_seed: int = 0

    def ballots(self, count: int = 10) -> list[Ballot]:
        """One for each test source, with its first `count` candidates."""
        found = self.retrieval.candidates
        sources = np.sort(np.array(list(self.benchmark.key.sources))).tolist()
        return [Ballot(source, tuple(found.target[found.rows_of(source)][:count].tolist())) for source in sources]

    def place(self) -> Callable[[Ballot], int | None]:
        """Tells where on a ballot the partner stands, from 0."""
        links = self.benchmark.key.links
        return lambda ballot: next((n for n, t in enumerate(ballot.candidates) if (ballot.source, t) in links), None)

    def measure(self, setting: str, voter: Voter, voting: VotingSettings, pool: Sequence[Ballot]) -> Row:
        """Means over the repeats. Pools of one length give the same draws, so that a study's rows are paired."""
        if not pool:
            return {"setting": setting, "cases": 0}
        results = []
        for seed in range(self.random_seed, self.random_seed + self.repeats):
            places = np.random.default_rng(seed).permutation(len(pool))[: self.cases]
            drawn = [pool[place] for place in places.tolist()]
            results.append(self._score(drawn, self._vote(drawn, voter, replace(voting, random_seed=seed))))
        means = {name: fmean(result[name] for result in results) for name in results[0]}
        return {"setting": setting, "cases": len(drawn), **means, "rounds asked": round(means["rounds asked"])}

    def _vote(self, ballots: list[Ballot], voter: Voter, voting: VotingSettings) -> Election:
        problem, space = self.benchmark.problem, self.workspace
        asked = [ballot for ballot in ballots if ballot.candidates]
        election = vote(problem, self.retrieval, voting, voter, space.cache, space.progress, asked)
        if failures := election.failures:
            raise ModelError(
                f"{len(failures):,} cases failed; run again to retry only those. First: {failures[0].error}"
            )
        return election

    def _score(self, ballots: list[Ballot], election: Election) -> dict[str, float]:
        """A case without a winner keeps the selector's first candidate."""
        links, place = self.benchmark.key.links, self.place()
        winners = {verdict.ballot: verdict.winner for verdict in election.verdicts if verdict.winner is not None}
        before = np.array([place(ballot) == 0 for ballot in ballots])
        won = np.array([ballot in winners for ballot in ballots])
        right = np.array([(ballot.source, winners.get(ballot)) in links for ballot in ballots])
        after = np.where(won, right, before)
        shares = {
            "selector": before,
            "hits@1": after,
            "mended": after & ~before,
            "broken": before & ~after,
            "unresolved": ~won,
        }
        return {name: float(cases.mean()) for name, cases in shares.items()} | {"rounds asked": len(election.rounds)}


def with_rounds(rounds: int) -> VotingSettings:
    return replace(PAPER, rounds=rounds, threshold=max(rounds // 2, 1))


NAMES_ONCE = replace(with_rounds(1), stages=(Stage.KNOWLEDGE,))


def stages(sample: Sample, voter: Voter) -> Iterator[Row]:
    variants = {
        "both stages": PAPER.stages,
        "no attribute stage": (Stage.RELATION,),
        "no relation stage": (Stage.ATTRIBUTE,),
        "names only": (Stage.KNOWLEDGE,),
    }
    for name, chosen in variants.items():
        yield sample.measure(name, voter, replace(PAPER, stages=chosen), sample.ballots())


def rounds(sample: Sample, voter: Voter) -> Iterator[Row]:
    for count in ROUNDS:
        yield sample.measure(f"{count} round{'s' * (count > 1)}", voter, with_rounds(count), sample.ballots())


def order(sample: Sample, voter: Voter) -> Iterator[Row]:
    """Names only and one round, since later rounds would shuffle the order away."""
    for chosen in (Order.SIMILARITY, Order.RANDOM, Order.REVERSED):
        yield sample.measure(str(chosen), voter, replace(NAMES_ONCE, order=chosen), sample.ballots())


def candidate_count(sample: Sample, voter: Voter) -> Iterator[Row]:
    """The same cases at each count: those with the partner in the shortest list."""
    place = sample.place()
    present = {ballot.source for ballot in sample.ballots(COUNTS[0]) if place(ballot) is not None}
    for count in COUNTS:
        pool = [ballot for ballot in sample.ballots(count) if ballot.source in present]
        row = sample.measure(f"{count} candidates", voter, replace(NAMES_ONCE, candidate_count=count), pool)
        # A selector may have fewer to offer than were asked for.
        yield row | {"mean listed": fmean(len(ballot.candidates) for ballot in pool) if pool else None}


def models(sample: Sample, voter: Voter) -> Iterator[Row]:
    yield sample.measure("as published", voter, PAPER, sample.ballots())


def difficulty(sample: Sample, voter: Voter) -> Iterator[Row]:
    """A case is easy if the selector put the partner first, and hard if it put it lower."""
    place = sample.place()
    yield sample.measure("easy", voter, NAMES_ONCE, [ballot for ballot in sample.ballots() if place(ballot) == 0])
    yield sample.measure("hard", voter, NAMES_ONCE, [ballot for ballot in sample.ballots() if place(ballot)])


STUDIES = {
    "stages": stages,
    "rounds": rounds,
    "order": order,
    "count": candidate_count,
    "models": models,
    "difficulty": difficulty,
}

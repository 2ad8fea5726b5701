"""The file of votes: JSON Lines, one round a line."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

from reasoning.problem import Problem
from reasoning.voting.ballots import NONE_OF_THESE, Ballot, Round, ShownTriple
from reasoning.voting.settings import Stage


def write_votes(file: TextIO, problem: Problem, rounds: Iterable[Round]) -> None:
    file.writelines(vote_lines(problem, rounds))


def vote_lines(problem: Problem, rounds: Iterable[Round]) -> Iterator[str]:
    """A ballot's rounds lie together and in order, however the replies arrived."""
    ballots: dict[Ballot, list[Round]] = {}
    for held in rounds:
        ballots.setdefault(held.ballot, []).append(held)
    for ballot in sorted(ballots, key=lambda ballot: (ballot.exam, ballot.source)):
        # ASCII, because some readers split lines at U+2028 and its like.
        yield from (json.dumps(line) + "\n" for line in _lines(problem, ballots[ballot]))


def _lines(problem: Problem, rounds: Sequence[Round]) -> Iterator[dict[str, Any]]:
    stages: list[Stage] = list(dict.fromkeys(held.stage for held in rounds))
    targets = dict[int | None, str]({target: problem.target.ids[target] for target in rounds[0].ballot.candidates})
    for place, held in enumerate(sorted(rounds, key=lambda held: (stages.index(held.stage), held.number)), 1):
        ballot = held.ballot
        yield {
            "source_id": problem.source.ids[ballot.source],
            "stage": "exam" if ballot.exam else held.stage,
            "round": place if ballot.exam else held.number,
            "order": [targets[target] for target in held.order],
            "prompt": held.prompt,
            "answer": held.reply.text,
            "pick": targets.get(held.pick),
            "none_of_these": held.pick == NONE_OF_THESE,
            "confidence": held.reply.confidence,
            "model": held.model,
            "triples": [_triple(problem, triple) for triple in held.triples],
        } | ({"shows": held.stage, "expected": targets.get(ballot.answer)} if ballot.exam else {})


def _triple(problem: Problem, triple: ShownTriple) -> dict[str, Any]:
    graph = problem.source if triple.of_source else problem.target
    return {
        "graph": "source" if triple.of_source else "target",
        "entity": graph.ids[triple.entity],
        "predicate": graph.predicates[triple.predicate].id,
        "incoming": triple.incoming,
        "text": triple.text,
        "identifiability": triple.identifiability,
    }

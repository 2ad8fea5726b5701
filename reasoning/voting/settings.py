"""What a user may choose about voting. Importing this module costs nothing: no NumPy, no torch."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from enum import StrEnum
from typing import Any, Self

from reasoning.errors import KgalignError
from reasoning.settings import Preset, check_limits

# What a voter is asked unless the user says otherwise. The small model's share is what 2 cores do in five minutes.
LOCAL_BUDGET, SERVER_BUDGET = 600, 6000
LOCAL_CANDIDATES, SERVER_CANDIDATES = 5, 10

LIMITS = {
    "candidate_count": (1, 50),
    "rounds": (1, 25),
    "threshold": (1, 25),
    "attributes": (1, 50),
    "relations": (1, 50),
    "values": (1, 20),
    "budget": (1, 100_000_000),
    "random_seed": (0, 2**32 - 1),
}


class Stage(StrEnum):
    """LLM-Align's three prompts, named for what they show beside names."""

    KNOWLEDGE = "knowledge"
    ATTRIBUTE = "attribute"
    RELATION = "relation"


class Order(StrEnum):
    """How the candidates are arranged in a stage's rounds. No two rounds have the same order."""

    ROTATED = "rotated"  # turns of one random order, so that a liking for one letter elects nobody
    RANDOM = "random"
    SIMILARITY = "similarity"  # the selector's order first, then random ones
    REVERSED = "reversed"  # its reverse first, then random ones


@dataclass(frozen=True)
class VotingSettings:
    """Every field is plain JSON, so a run can store the settings that it used."""

    stages: tuple[Stage, ...] = (Stage.ATTRIBUTE, Stage.RELATION)
    order: Order = Order.ROTATED
    candidate_count: int | None = None  # None for what suits the voter
    rounds: int = 4  # three votes win, as of five, but a bare three against two is not taken for an answer
    threshold: int | None = None  # votes to win; None for a strict majority
    attributes: int = 7  # predicates an entity, in each stage
    relations: int = 5
    values: int = 3  # triples a predicate
    incoming: bool = True  # relations that point at an entity count as its own
    offer_none: bool = True
    stop_early: bool = True  # once a stage's winner cannot change
    every_entity: bool = False  # not only the uncertain ones
    exam: bool = True  # without it, a ballot's winner is taken on trust
    budget: int | None = None  # requests; None for what suits the voter, or no limit with `every_entity`
    random_seed: int = 0

    def __post_init__(self) -> None:
        check_limits(self, LIMITS, "voting setting")
        for switch in fields(self):
            if switch.type is bool and not isinstance(getattr(self, switch.name), bool):
                raise KgalignError(f"The voting setting {switch.name} must be true or false.")
        if not self.stages or len(set(self.stages)) < len(self.stages):
            raise KgalignError("Voting needs at least one stage, and takes each stage once.")
        if self.threshold and self.threshold > self.rounds:
            raise KgalignError(f"Nobody can get {self.threshold} votes in {self.rounds} rounds.")
        if self.budget and self.budget < self.most_requests:
            raise KgalignError(f"The budget must allow for one whole ballot, which is {self.most_requests} requests.")

    @classmethod
    def preset(cls, preset: Preset | str) -> VotingSettings:
        return PAPER if preset == Preset.PAPER else cls()

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Keys that are not voting settings are the caller's own, and are passed over."""
        given = {field.name: stored[field.name] for field in fields(cls) if field.name in stored}
        try:
            given["stages"] = tuple(map(Stage, given.get("stages", cls.stages)))
            given["order"] = Order(given.get("order", cls.order))
        except (ValueError, TypeError) as error:
            raise KgalignError(f"Voting settings: {error}.") from None
        return cls(**given)

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """With some fields replaced by plain JSON. The paper's threshold, floor(n/2), follows a change of rounds."""
        rounds = changes.get("rounds")
        follows = isinstance(rounds, int) and self.threshold == self.rounds // 2
        threshold = {"threshold": max(1, changes["rounds"] // 2)} if follows else {}
        return self.from_json(self.to_json() | threshold | dict(changes))

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"stages": list(map(str, self.stages)), "order": str(self.order)}

    def suited_to(self, served: bool) -> Self:
        """The same settings, with what was left open chosen for a server or for a model in this process."""
        budget = None if self.every_entity else SERVER_BUDGET if served else LOCAL_BUDGET
        count = SERVER_CANDIDATES if served else LOCAL_CANDIDATES
        return replace(self, candidate_count=self.candidate_count or count, budget=self.budget or budget)

    @property
    def most_requests(self) -> int:
        """What one ballot costs at worst."""
        return self.rounds * len(self.stages)

    @property
    def usual_requests(self) -> int:
        """What one ballot costs when its first stage is unanimous."""
        return max(self.threshold or 0, self.rounds // 2 + 1) if self.stop_early else self.rounds

    def votes_to_win(self, rounds: int) -> int:
        """`rounds` is less than the setting when the candidates are too few for that many distinct orders."""
        majority = rounds // 2 + 1
        if self.threshold is None:
            return majority
        return self.threshold if rounds == self.rounds else min(self.threshold, majority)


# Chen, Lu and Wang, "LLM-Align", Data Intelligence, 2025. Rounds and predicates are those of its public code.
PAPER = VotingSettings(
    order=Order.RANDOM,
    candidate_count=10,
    rounds=7,
    threshold=3,
    incoming=False,
    offer_none=False,
    stop_early=False,
    every_entity=True,
    exam=False,
)

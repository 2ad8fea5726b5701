"""Links by the entities' own ids, as files and people state them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Status(StrEnum):
    """What is claimed of a pair, and on whose word."""

    SEED = "seed"  # given beforehand
    CONFIRMED = "confirmed"  # a curator saw it and agreed
    AUDITED = "audited"  # accepted with a band whose sample passed an audit
    UNCONFIRMED = "unconfirmed"  # the engine's claim alone
    REJECTED = "rejected"
    NO_COUNTERPART = "no counterpart"  # of the source; the target id is empty
    RETRACTED = "retracted"  # an earlier export held it, and it no longer stands

    @property
    def positive(self) -> bool:
        """Whether the pair is said to be the same thing."""
        return self in (Status.SEED, Status.CONFIRMED, Status.AUDITED, Status.UNCONFIRMED)


class Decided(StrEnum):
    """How closely a link's author looked at it."""

    SINGLY = "singly"  # with its evidence on screen, or in a request of its own
    IN_BULK = "in bulk"
    BY_AUDIT = "by audit"
    BY_IMPORT = "by import"  # the author brought the file, and may have seen none of its links


@dataclass(frozen=True, slots=True)
class Link:
    source_id: str
    target_id: str
    status: Status = Status.SEED
    probability: float | None = None
    source_name: str | None = None
    target_name: str | None = None
    author: str = ""
    time: datetime | None = None
    by_search: bool = False  # a curator found the target; the engine did not propose it
    either_way: bool = False  # its format does not say which end is the source, as with owl:sameAs
    decided: Decided | None = None  # written, and never read: whatever a file says, its links arrive by import

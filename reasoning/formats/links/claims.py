"""What the words and predicates in a file of links claim."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from reasoning.formats.files import InputFile
from reasoning.formats.links.resolving import counted
from reasoning.formats.records import number_in
from reasoning.links import Link, Status

SAME = {"=", "sameas", "exactmatch", "equivalentclass", "equivalentproperty", "equivalence", "p2888"}
DIFFERENT = {"%", "differentfrom"}
STATUSES = (
    {status.value: status for status in Status}
    | dict.fromkeys(("1", "1.0", "yes", "y", "true", "match", "same", "accepted", "positive"), Status.SEED)
    | dict.fromkeys(("0", "0.0", "-1", "no", "n", "false", "no match", "different", "negative"), Status.REJECTED)
)


class LeftOut(NamedTuple):
    """A row or statement that is not a link, and a phrase that says why."""

    reason: str


def links_among(read: Iterable[Link | LeftOut], file: InputFile, noun: str) -> Iterator[Link]:
    reasons: Counter[str] = Counter()
    for item in read:
        if isinstance(item, Link):
            yield item
        else:
            reasons[item.reason] += 1
    for reason, count in reasons.most_common(5):
        file.warn(f"left out {counted(count, noun)} {reason}")
    if others := sum(count for _, count in reasons.most_common()[5:]):
        file.warn(f"left out {counted(others, 'other ' + noun)}")


def predicate_status(predicate: str) -> Status | LeftOut:
    """Only identity makes a link: a close or broader match is another claim."""
    word = re.split("[/#:]", predicate.strip("<>"))[-1].lower()
    if word in SAME or word in DIFFERENT:
        return Status.SEED if word in SAME else Status.REJECTED
    return LeftOut(f"with {predicate[:200]!r}, which does not say that two things are the same")


def word_status(word: str) -> Status | None:
    return STATUSES.get(" ".join(re.split(r"[\s_]+", word.lower())))


def probability_in(text: str, file: InputFile) -> float | None:
    if not text:
        return None
    if 0 <= (number := number_in(text)) <= 1:
        return number
    file.warn("some probabilities are not numbers from 0 to 1; their links were read without them")
    return None


def time_in(text: str, file: InputFile) -> datetime | None:
    if not text:
        return None
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        file.warn("some times are not written like 2025-01-31T09:30:00Z; their links were read without them")
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)

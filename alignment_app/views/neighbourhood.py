"""The picture of two entities among their neighbours. `review/picture.html` draws it."""

import unicodedata
from dataclasses import dataclass

from alignment_app.queries.comparison import Comparison
from reasoning.review.comparison import Fact

LINKED, UNLINKED = 9, 5  # the most neighbours of each kind on a side
ROW = 30


@dataclass(frozen=True)
class Node:
    y: int
    label: str
    hint: str
    linked_by: str = ""


@dataclass(frozen=True)
class Picture:
    source: str
    target: str
    left: list[Node]
    right: list[Node]
    linked: int
    left_out: tuple[int, int]

    @property
    def height(self) -> int:
        return ROW * max(len(self.left), len(self.right), 3) + 20

    @property
    def middle(self) -> int:
        return self.height // 2


def picture(comparison: Comparison) -> Picture:
    """Linked neighbours come first, and face each other."""
    (target,) = comparison.targets
    mine = {fact.neighbour: fact for fact in comparison.source.facts if fact.neighbour is not None}
    theirs = {fact.neighbour: fact for fact in target.facts if fact.neighbour is not None}
    links = {number: link for number, link in comparison.partners.items() if link.target in theirs}
    kinds = {number: "confirmed" if link.by_person else "engine" for number, link in links.items()}
    drawn = sorted(links, key=lambda number: kinds[number])[:LINKED]
    taken = {link.target for link in links.values()}
    left = [(mine[n], kinds[n]) for n in drawn] + [(f, "") for n, f in mine.items() if n not in links][:UNLINKED]
    right = [(theirs[links[n].target], kinds[n]) for n in drawn]
    right += [(fact, "") for number, fact in theirs.items() if number not in taken][:UNLINKED]
    return Picture(
        source=comparison.source.entity.label,
        target=target.entity.label,
        left=_nodes(comparison, left, of_source=True),
        right=_nodes(comparison, right, of_source=False),
        linked=len(links),
        left_out=(len(mine) - len(left), max(len(theirs) - len(right), 0)),
    )


def _nodes(comparison: Comparison, facts: list[tuple[Fact, str]], *, of_source: bool) -> list[Node]:
    return [
        Node(
            y=25 + ROW * row,
            label=_fit(fact.text, 36),
            hint=f"{comparison.vocabulary.label(fact.property, of_source=of_source)}: {fact.text[:200]}",
            linked_by=linked_by,
        )
        for row, (fact, linked_by) in enumerate(facts)
    ]


def _fit(text: str, width: int) -> str:
    """SVG does not cut text short by itself. A CJK character is two letters wide."""
    for position, character in enumerate(text):
        width -= 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if width < 0:
            return f"{text[:position]}…"
    return text

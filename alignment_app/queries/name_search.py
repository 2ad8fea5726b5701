"""Finding entities by any part of a name, an alias or an id.

No index that both databases have can do that, and a scan of the table is far slower than one of memory.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from alignment_app.models.graphs import Entity, GraphVersion


class Names:
    """The folded texts of a version's entities, end to end. Blank nodes have none."""

    def __init__(self, texts: Sequence[bytes]) -> None:
        self._text = b"\0".join(texts)
        self._starts = array("q", accumulate((len(text) + 1 for text in texts), initial=0))

    def holding(self, words: Sequence[str]) -> Iterator[int]:
        """The numbers, in order, of the entities that have every one of these folded words."""
        longest, *others = sorted((word.encode(errors="replace") for word in words), key=len, reverse=True)
        end = 0
        while (place := self._text.find(longest, end)) >= 0:
            number = bisect_right(self._starts, place) - 1
            start, end = self._starts[number : number + 2]
            if all(self._text.find(word, start, end) >= 0 for word in others):
                yield number


def names_of(version: GraphVersion) -> Names:
    """Of a ready version, which never changes."""
    return _loaded(version.pk, version.snapshot.name)


@lru_cache(maxsize=6)
def _loaded(version: int, _snapshot: str) -> Names:
    """The snapshot's name tells versions apart even where a database has been replaced."""
    rows = Entity.objects.filter(version=version).order_by("number").values_list("folded", "blank")
    return Names([b"" if blank else folded.encode() for folded, blank in rows.iterator(20_000)])

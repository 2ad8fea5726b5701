"""Names from the tails of IRIs. Whether tails are names or serial numbers is judged for a whole namespace."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from unicodedata import normalize

from reasoning.text import DIGITS, is_minted, looks_opaque, readable, split_iri

SAMPLE = 1000
ALL_OPAQUE = 0.8  # of a namespace's tails: the rest are codes that happen to spell something
SOME_OPAQUE = 0.2  # below this, `U2` and `1984` are names
SELF_FRAGMENTS = ("#this", "#me", "#id", "#it", "#i", "#thing", "#entity", "#Concept")
PATH_START = re.compile(r"[A-Za-z][\w+.-]*:\S|[#/.]|[a-z0-9_.-]+[/#]")
FOLDER = re.compile(r"[a-z][a-z0-9_.:-]*|")


def tail_names(iris: Sequence[str]) -> list[str | None]:
    """Each IRI's readable tail, or None where it is opaque."""
    split = list(map(_split, iris))
    namespaces: dict[str, list[str]] = defaultdict(list)
    for namespace, tail in split:
        namespaces[namespace].append(tail)
    judges = {namespace: _Namespace(tails) for namespace, tails in namespaces.items()}
    homes = {namespace: _home(namespace, judges) for namespace in namespaces}
    parts = _part_words(namespaces)
    names: list[str | None] = []
    for namespace, tail in split:
        home = homes[namespace]
        whole = namespace[len(home) :] + tail
        nameless = judges[home].rejects(whole) or (tail in parts and home == namespace and _is_numbered(namespace))
        names.append(None if nameless else normalize("NFC", readable(whole)) or None)
    return names


def _split(id_: str) -> tuple[str, str]:
    """A table of triples may name its things outright, as in `AC/DC` or `Mission: Impossible`."""
    if not PATH_START.match(id_):
        return "", id_.replace("<>", "")
    return split_iri(id_.rpartition("#")[0] if id_.endswith(SELF_FRAGMENTS) else id_)


class _Namespace:
    def __init__(self, tails: list[str]) -> None:
        self.size = len(tails)
        sample = [readable(tail) for tail in tails[:: 1 + len(tails) // SAMPLE]]
        patterns = Counter(DIGITS.sub("0", tail) for tail in sample if DIGITS.search(tail))
        # `Person_730` is a serial number where it has many siblings that differ only in their digits.
        self.serials = {pattern for pattern, count in patterns.items() if count >= max(2, len(sample) / 20)}
        self.opaque_share = sum(map(self._is_code, sample)) / len(sample)

    def _is_code(self, name: str) -> bool:
        return looks_opaque(name) or DIGITS.sub("0", name) in self.serials

    def rejects(self, tail: str) -> bool:
        if self.opaque_share >= ALL_OPAQUE:
            return True
        if self.opaque_share >= SOME_OPAQUE:
            return self._is_code(readable(tail))
        return DIGITS.search(tail) is not None and is_minted(tail) and looks_opaque(readable(tail))


def _home(namespace: str, judges: dict[str, _Namespace]) -> str:
    """The namespace itself or, where its last slash lies within a name such as `AC/DC`, the larger one above it."""
    home, above = namespace, namespace
    while above.endswith(("/", "#")):
        above, segment = split_iri(above)
        if not above or above.endswith("//") or is_minted(segment):
            break
        judge = judges.get(above)
        # A word in lower case is a folder, as in `/person/Ada`, unless it is a speck in a large namespace.
        outnumbered = judges[home].size * (1000 if FOLDER.fullmatch(segment) else 1)
        if judge and judge.opaque_share < SOME_OPAQUE and judge.size > outnumbered:
            home = above
    return home


def _is_numbered(namespace: str) -> bool:
    return looks_opaque(split_iri(namespace)[1])


def _part_words(namespaces: dict[str, list[str]]) -> set[str]:
    """Tails such as the last of `/work/17/dedication`, which say what part of a numbered thing this is."""
    numbered = (tails for namespace, tails in namespaces.items() if _is_numbered(namespace))
    return {tail for tail, count in Counter(tail for tails in numbered for tail in tails).items() if count > 1}

"""What names and aliases say by their letters alone."""

import re
import unicodedata
from itertools import chain

import numpy as np
from rapidfuzz.distance import Indel, JaroWinkler
from rapidfuzz.process import cpdist

from reasoning.notations import abbreviates, shortens
from reasoning.retrieval.default.arrays import Array, Features, crossed, members, pair_keys, ranks, starts_of
from reasoning.retrieval.default.bags import Bags, Sparse, column_counts, keep_entries
from reasoning.retrieval.default.sides import Side
from reasoning.retrieval.default.tokens import checksum, fold, gram_bag, grams_and_cut, numbered, token_bag, words

QUALIFIED = re.compile(r"(.+?)\s*(?:[(（\[](.*)[)）\]]\s*|, (.*))", re.DOTALL)
ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()  # noqa: SIM905
NUMERALS = {numeral: str(value) for value, numeral in enumerate(ROMAN, 1)}
ONE_LANGUAGE = 0.9  # graphs that have more of their words in common need no translation
CAPITALISED = re.compile(r"\b[A-Z](?=[a-z])")
INITIAL = re.compile(r"(?<![\w'’])(?:[A-Z](?![\w'’])|[a-z](?=\.))")
LEAST_CROWDING = 0.1  # a handful of names has no look-alikes, but the world that they come from has
MOST_NAMES_AN_ACRONYM = 12
SHORTENED = 0.65  # of a word's length at most, so that `Austria` is not short for `Australia`
FIRST_LETTER = re.compile(r"[^\W\d_]")


def _split_qualifier(name: str) -> tuple[str, str]:
    """`Dune (novel)` and `Paris, Texas` are a base and a qualifier."""
    parts = QUALIFIED.fullmatch(name) if name.endswith((")", "）", "]", " ")) or ", " in name else None
    return (parts[1], parts[2] or parts[3] or "") if parts else (name, "")


def _script(name: str) -> str:
    letter = None if name.isascii() else FIRST_LETTER.search(name)
    return unicodedata.name(letter[0], "").partition(" ")[0] if letter else "LATIN"


def _acronym(name: str) -> str:
    capitals = CAPITALISED.findall(name)
    return "".join(capitals).lower() if len(capitals) >= 3 else "-"


def _is_abbreviated(mine: str, theirs: str) -> bool:
    """As `lewis intl ltd` is beside `lewis international limited`. Initials and numbers are judged elsewhere."""
    two = mine.split(), theirs.split()
    unlike = (sorted(pair, key=len) for pair in zip(*two, strict=False) if pair[0] != pair[1])
    return abbreviates(*two) and all(
        long.isalpha() and 1 < len(short) <= SHORTENED * len(long) for short, long in unlike
    )


def _name_words(name: str) -> list[str]:
    return [NUMERALS.get(word) or (word.lstrip("0") or "0") for word in words(name)]


def _letter_sets(bag: Sparse, vocabulary: list[str]) -> Array:
    """For each row, a bit for each Latin letter that one of its words begins with."""
    places = np.array([ord(word[0].lower()) - ord("a") for word in vocabulary], np.int32)
    bits = np.where((places >= 0) & (places < 26), 1 << places.clip(0, 25), 0)
    sets = np.zeros(bag.shape[0], np.int32)
    np.bitwise_or.at(sets, np.repeat(np.arange(len(sets)), np.diff(bag.indptr)), bits[bag.indices])
    return sets


def _equal(my_codes: Array, their_codes: Array, mine: Array, theirs: Array) -> tuple[Array, Array]:
    """The pairs of rows that have one code, unless many have it."""
    count = max(my_codes.max(initial=0), their_codes.max(initial=0)) + 1
    starts = starts_of(my_codes, count), starts_of(their_codes, count)
    pairings = np.diff(starts[0]) * np.diff(starts[1])
    shared = np.flatnonzero((pairings > 0) & (pairings <= MOST_NAMES_AN_ACRONYM))
    _, left, right = crossed(*starts, shared, shared)
    return mine[np.argsort(my_codes, kind="stable")[left]], theirs[np.argsort(their_codes, kind="stable")[right]]


class Spelling:
    """Rows are names, not entities: a pair of entities is judged by its closest pair of names."""

    def __init__(self, source: Side, target: Side) -> None:
        self.source, self.target, self.cut = source, target, len(source.names)
        names = source.names + target.names
        self._index_letters(names)
        self._index_words(names)
        self.one_language = self.common_vocabulary(np.arange(len(source)), np.arange(len(target)), 100) > ONE_LANGUAGE
        self.crowding = np.zeros(len(names), np.float32)

    def _index_letters(self, names: list[str]) -> None:
        folded = [fold(name) for name in names]
        parts = [_split_qualifier(name) for name in names]
        bases = [fold(base) if qualifier else whole for (base, qualifier), whole in zip(parts, folded, strict=True)]
        self.bases = np.array(bases, object)
        bag, self.trigram_count = grams_and_cut(folded)
        self.grams = self._bags(bag, 1.5)
        self.base_grams = self._bags(gram_bag(bases), 1.5) if bases != folded else self.grams
        self.exact = numbered(name.casefold() for name in names)[0]
        self.base_text = numbered(base for base, _ in parts)[0]
        self.whole = numbered(text.replace(" ", "") for text in folded)[0]
        shortened = map(_acronym, (base for base, _ in parts))
        self.base, self.acronym = np.split(numbered(chain((text.replace(" ", "") for text in bases), shortened))[0], 2)
        self.lengths = np.fromiter(map(len, bases), np.int32, len(bases))
        self.namesakes = np.log(np.maximum(np.bincount(self.base) - 1, 1)).astype(np.float32)
        self.script = numbered(map(_script, names))[0]
        self.qualifier_texts = np.array([fold(qualifier) if qualifier else "" for _, qualifier in parts], object)
        self.qualifiers = self._bags(gram_bag(self.qualifier_texts.tolist()), 0)

    def _index_words(self, names: list[str]) -> None:
        bag, vocabulary = token_bag(map(_name_words, names))
        self.words = self._bags(bag, 1)
        self.word_counts = Bags(self.words.left, self.words.right, np.ones_like(self.words.weights))
        is_number = np.array([word.isdigit() for word in vocabulary], bool)
        self.numbers = self._bags(keep_entries(bag, is_number[bag.indices]), 0)
        is_mark = is_number | np.array([len(word) == 1 and word.isascii() for word in vocabulary], bool)
        codes = np.array([checksum(word) for word in vocabulary] or [0], float)
        self.wording = keep_entries(bag, ~is_mark[bag.indices]) @ codes  # equal for names of the same longer words
        self.first_letters = _letter_sets(bag, vocabulary)
        self.initials = _letter_sets(*token_bag(INITIAL.findall(name) for name in names))

    def _bags(self, bag: Sparse, power: float) -> Bags:
        return Bags.by_rarity(bag[: self.cut], bag[self.cut :], power)

    def survey(self, sources: Array, targets: Array, top: int) -> Array:
        """The first search, which also measures how many look-alikes each name has."""
        mine, theirs = self._rows(sources, targets)
        left, right, cosine = self.grams.search(mine, theirs, top)
        back_right, back_left, back_cosine = self.grams.mirrored().search(theirs, mine, 6)
        back_rank = ranks(back_right, back_cosine)
        for rows, rank, cosines in (left, ranks(left, cosine), cosine), (back_right + self.cut, back_rank, back_cosine):
            rivals = (rank >= 2) & (rank < 6)
            self.crowding += np.bincount(rows[rivals], cosines[rivals], len(self.crowding)) / 4
        found = [self._keys(left, right), self._keys(back_left[back_rank < 2], back_right[back_rank < 2])]
        if self.base_grams is not self.grams:
            found.append(self._keys(*self.base_grams.nearest(mine, theirs, 4)))
        found.append(self._keys(*_equal(self.acronym[mine], self.base[theirs + self.cut], mine, theirs)))
        found.append(self._keys(*_equal(self.base[mine], self.acronym[theirs + self.cut], mine, theirs)))
        return np.concatenate(found)

    def propose(self, sources: Array, targets: Array, top: int) -> Array:
        rows = self._rows(sources, targets)
        return np.concatenate([self._keys(*bags.nearest(*rows, top, 2)) for bags in (self.base_grams, self.words)])

    def common_vocabulary(self, sources: Array, targets: Array, unseen: int = 0) -> float:
        """The share of these entities' words that the other graph uses too, on the side where it is greater.

        `unseen` more words are taken to be shared, so that a few strange ones prove little.
        """
        bags, rows = (self.words.left, self.words.right), self._rows(sources, targets)
        known = [
            (column_counts(other) > 0)[bag[some].indices]
            for bag, other, some in zip(bags, bags[::-1], rows, strict=True)
        ]
        return max(float((found.sum() + unseen) / (len(found) + unseen + 1)) for found in known)

    def _rows(self, sources: Array, targets: Array) -> tuple[Array, Array]:
        return members(self.source.name_starts, sources)[1], members(self.target.name_starts, targets)[1]

    def _keys(self, mine: Array, theirs: Array) -> Array:
        return pair_keys(self.source.name_owners[mine], self.target.name_owners[theirs])

    def _closest(self, sources: Array, targets: Array) -> tuple[Array, Array, Array]:
        """The pairs that have names on both sides, and the two names of each that are most alike."""
        pair, mine, theirs = crossed(self.source.name_starts, self.target.name_starts, sources, targets)
        if (pair[1:] == pair[:-1]).any():
            best = ranks(pair, self.grams.overlap(mine, theirs).cosine) == 0
            pair, mine, theirs = pair[best], mine[best], theirs[best]
        return pair, mine, theirs

    def features(self, sources: Array, targets: Array) -> Features:
        pair, mine, theirs = self._closest(sources, targets)
        features = {}
        for name, values in (self._letters(mine, theirs) | self._words(mine, theirs)).items():
            features[name] = np.zeros(len(sources), np.float32)
            features[name][pair] = values
        return features

    def _letters(self, mine: Array, theirs: Array) -> Features:
        other = theirs + self.cut
        grams, qualifiers = self.grams.overlap(mine, theirs), self.qualifiers.overlap(mine, theirs)
        base_grams = grams if self.base_grams is self.grams else self.base_grams.overlap(mine, theirs)
        bases = self.bases[mine].tolist(), self.bases[other].tolist()
        edits = cpdist(*bases, scorer=Indel.normalized_similarity)
        same_base = self.base[mine] == self.base[other]
        clash = same_base & self.one_language & qualifiers.present & (qualifiers.coverage < 0.3)
        texts = self.qualifier_texts[mine[clash]], self.qualifier_texts[other[clash]]
        clash[clash] = [not shortens(*sorted(two, key=len)) for two in zip(*texts, strict=True)]
        return {
            "named": np.ones(len(mine)),
            "other script": self.script[mine] != self.script[other],
            "letters": grams.cosine,
            "letters covered": grams.coverage,
            "letters shared": np.log1p(grams.shared / 100),
            "base letters": base_grams.cosine,
            "base edits": edits,
            "few edits": np.maximum(edits - 0.75, 0) * 4,
            "base start": cpdist(*bases, scorer=JaroWinkler.normalized_similarity),
            "same text": self.exact[mine] == self.exact[other],
            "same letters": self.whole[mine] == self.whole[other],
            "same base": same_base,
            "acronym": (self.acronym[mine] == self.base[other]) | (self.acronym[other] == self.base[mine]),
            "same base text": self.base_text[mine] == self.base_text[other],
            "namesakes": same_base * self.namesakes[self.base[mine]],
            "qualifiers agree": qualifiers.coverage,
            "qualifiers differ": qualifiers.present * (1 - qualifiers.coverage),
            "only qualifiers differ": clash,
            "source qualified": (qualifiers.mine > 0) & ~qualifiers.present,
            "target qualified": (qualifiers.theirs > 0) & ~qualifiers.present,
            "source crowding": np.maximum(self.crowding[mine], LEAST_CROWDING),
            "target crowding": np.maximum(self.crowding[other], LEAST_CROWDING),
        }

    def _words(self, mine: Array, theirs: Array) -> Features:
        other = theirs + self.cut
        differ = self.whole[mine] != self.whole[other]
        overlap, numbers = self.words.overlap(mine, theirs), self.numbers.overlap(mine, theirs)
        clash = differ & (overlap.conflict > 0.01) & (overlap.shared > 0)
        my_letters, their_letters = self.first_letters[mine], self.first_letters[other]
        stray_initials = (self.initials[mine] & ~their_letters) | (self.initials[other] & ~my_letters)
        marks_differ = differ & ((numbers.conflict > 0) | (clash & (stray_initials > 0)))
        replaced = clash & (my_letters & ~their_letters > 0) & (their_letters & ~my_letters > 0)
        counts = self.word_counts.overlap(mine, theirs)
        contained = differ & (counts.shared > 0) & (counts.shared <= 3) & (counts.conflict == 0) & (counts.surplus > 0)
        abbreviated = clash & (my_letters == their_letters) & (np.abs(self.lengths[mine] - self.lengths[other]) >= 3)
        abbreviated[abbreviated] = list(
            map(_is_abbreviated, self.bases[mine[abbreviated]], self.bases[other[abbreviated]], strict=True)
        )
        return {
            "abbreviated": abbreviated,
            "words": np.where(differ, overlap.cosine, 1),
            "words covered": np.where(differ, overlap.coverage, 1),
            "source words left": differ * np.log1p(np.maximum(overlap.mine - overlap.shared, 0) / 5),
            "target words left": differ * np.log1p(np.maximum(overlap.theirs - overlap.shared, 0) / 5),
            "numbers agree": numbers.coverage,
            "numbers differ": differ & (numbers.conflict > 0),
            "numbers left": differ & (numbers.surplus > 0),
            "only marks differ": marks_differ & (self.wording[mine] == self.wording[other]),
            "initials differ": clash & (stray_initials > 0),
            "word added": contained & (self.base[mine] != self.base[other]),
            "word replaced": replaced,
            "one word replaced": replaced & self.one_language & (counts.surplus <= 1),
        }

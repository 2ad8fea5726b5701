import json
from itertools import combinations
from random import Random

import pytest

from reasoning.formats.graphs import read_graph
from reasoning.retrieval.selector import Workspace
from reasoning.settings import RetrievalSettings
from tests.needs import shared
from tests.reasoning.retrieval.default.graphs import builder_of, known, links, made_up_words, pairs_of, run, table

WITH_ENCODER = RetrievalSettings()


@pytest.mark.parametrize("case", ["digits", "initials", "namesakes", "punctuation", "scripts"])
def test_the_reported_wrong_links(case):
    folder = shared(f"inputs/link/{case}")
    expected = json.loads((folder / "expected.json").read_text())
    source, target = (read_graph(folder / name).graph for name in ("source.csv", "target.csv"))
    found = links(source, target, settings=WITH_ENCODER)
    assert found >= set(map(tuple, expected["must"]))
    assert not found & set(map(tuple, expected["never"]))


@pytest.mark.parametrize("encoder", ["none", ""])
@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("Platform 12", "Platform 13"),
        ("Symphony No. 5 in C minor", "Symphony No. 6 in C minor"),
        ("Henry VII of England", "Henry VIII of England"),
        ("Apollo 11", "Apollo 1"),
        ("J. Thompson", "M. Thompson"),
        ("John A. Fairweather", "John B. Fairweather"),
        ("Acme Company", "Zenith Company"),
        ("University of Leeds", "University of Bristol"),
        ("Solaris (film)", "Solaris (novel)"),
        ("Springfield, Ohio", "Springfield, Illinois"),
        ("Thornbury, Jane", "Thornbury, John"),
        ("???", "***"),
        ("长江", "泰山"),
    ],
)
def test_look_alikes_are_not_linked_when_the_partner_is_absent(mine, theirs, encoder):
    assert links(table({"s": mine}), table({"t": theirs}), settings=RetrievalSettings(encoder=encoder)) == set()


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("Café Müller", "CAFE MULLER"),
        ("B.B.C. Radio", "BBC Radio"),
        ("Margaret Thornbury", "Margret Thornbury"),
        ("Thornbury, Margaret", "Margaret Thornbury"),
        ("M. Thornbury", "Margaret Thornbury"),
        ("Solaris (film)", "Solaris"),
        ("Thornbury, M.", "Thornbury, Margaret"),
        ("Amarillo, TX", "Amarillo, Texas"),
        ("Rocky II", "Rocky 2"),
        ("Владимир Набоков", "Vladimir Nabokov"),
        ("G&#246;teborg", "Göteborg"),
        ("???", "???"),
    ],
)
def test_one_name_written_two_ways_is_linked(mine, theirs):
    assert links(table({"s": mine}), table({"t": theirs})) == {("s", "t")}


def test_a_qualifier_chooses_between_namesakes():
    source = table({"film": "Solaris (1972 film)", "book": "Solaris (novel)"})
    target = table({"a": "Solaris (novel)", "b": "Solaris (film)"})
    assert links(source, target) == {("film", "b"), ("book", "a")}


def test_an_alias_counts_as_a_name():
    source = builder_of({})
    source.entity("s", "Samuel Clemens", aliases=["Mark Twain"])
    assert links(source.build(), table({"t": "Mark Twain"})) == {("s", "t")}


def test_translations_are_linked_by_their_meaning():
    source, target = table({"a": "Mer Noire", "b": "北京大学"}), table({"x": "Peking University", "y": "Black Sea"})
    assert links(source, target) == set()
    assert links(source, target, settings=WITH_ENCODER) == {("a", "y"), ("b", "x")}


def test_a_transliteration_is_learned_from_seeds():
    parts = [word[:6] for word in made_up_words(33, 1)]
    sign = {part: chr(0x4E00 + 37 * n) for n, part in enumerate(parts)}
    names = dict(enumerate(Random(1).sample(list(combinations(parts, 2)), 500)))
    source = table({f"s{n}": "".join(map(sign.get, name)) for n, name in names.items()}, plain=False)
    target = table({f"t{n}": " ".join(name) for n, name in names.items()}, plain=False)
    seeds = [(f"s{n}", f"t{n}") for n in range(400)]
    found = links(source, target, known=known(source, target, seeds))
    assert len(found & {(f"s{n}", f"t{n}") for n in range(400, 500)}) >= 90


def test_names_that_spelling_settles_are_not_encoded():
    def refuse(model, texts, progress):
        raise AssertionError(f"asked to encode {texts}")

    found = run(table({}), table({}), WITH_ENCODER, Workspace(encode=refuse)).candidates
    assert found.linked.sum() == 12


def test_a_name_with_shortened_words_finds_the_full_one_first():
    source = table({"s": "Lewis Intl Mfg Ltd"})
    target = table({"t": "Lewis International Manufacturing Limited", "x": "Lewis Foods Ltd"})
    found = run(source, target).candidates
    first = found.take((found.source == source.numbers["s"]) & (found.rank == 1))
    assert target.ids[first.target[0]] == "t"


def test_an_acronym_finds_its_name_though_they_share_no_letters_in_a_row():
    source, target = table({"s": "SIUS"}), table({"t": "Sheffield Institute of Urban Studies"})
    assert ("s", "t") in pairs_of(source, target, run(source, target).candidates)
    assert ("t", "s") in pairs_of(target, source, run(target, source).candidates)

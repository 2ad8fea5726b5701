"""Pairs of made-up graphs of any size. They measure time and memory; their accuracy says nothing about real data.

Both graphs are imperfect views of one world: each drops some of its triples and misspells some of its names.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

SYLLABLES = [start + vowel + end for start in "bcdfghjklmnprstvwz" for vowel in "aeiou" for end in ("", "n", "r", "l")]
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
RELATIONS = 60
TRIPLES_AN_ENTITY = 4
MATCHED = 2 / 3
KEPT = 0.8  # the chance that a view keeps a triple
NAMESAKES = 0.1
MISSPELT = 0.2  # in each view
SEEDS = 0.2


@dataclass(frozen=True)
class World:
    names: list[str]
    triples: NDArray[Any]
    years: NDArray[Any]
    codes: NDArray[Any]


def write_pair(folder: Path, entities: int, random_seed: int = 0) -> None:
    """Writes `source.nt`, `target.nt`, `seeds.tsv` and `reference.tsv`, with this many entities a side."""
    random = np.random.default_rng(random_seed)
    matched = round(entities * MATCHED)
    size = 2 * entities - matched
    world = _world(size, round(entities * TRIPLES_AN_ENTITY * (size / entities) ** 2 / KEPT), random)
    views = np.arange(entities), np.r_[np.arange(matched), np.arange(entities, size)]
    ids = []
    for side, seen in zip(("source", "target"), views, strict=True):
        ids.append([f"http://{side}.example/Q{number + 10}" for number in random.permutation(size)])
        with (folder / f"{side}.nt").open("w") as file:
            file.writelines(_lines(world, seen, ids[-1], f"http://{side}.example/P", random))
    cut = round(matched * SEEDS)
    for name, linked in ("seeds", range(cut)), ("reference", range(cut, matched)):
        rows = (f"{ids[0][entity]}\t{ids[1][entity]}\n" for entity in linked)
        (folder / f"{name}.tsv").write_text("source_id\ttarget_id\n" + "".join(rows))


def _skewed(count: int, draws: int, power: float, random: np.random.Generator) -> NDArray[Any]:
    """Numbers below `count`, by Zipf's law."""
    chance = np.arange(10.0, count + 10) ** -power
    return random.choice(count, draws, p=chance / chance.sum())


def _world(size: int, triple_count: int, random: np.random.Generator) -> World:
    spellings = random.integers(len(SYLLABLES), size=(size // 3 + 100, 3))
    words = ["".join(SYLLABLES[part] for part in parts[: 2 + parts[2] % 2]).title() for parts in spellings.tolist()]
    chosen = _skewed(len(words), 3 * size, 1.0, random).reshape(size, 3).tolist()
    lengths = random.choice([1, 2, 3], size, p=[0.1, 0.6, 0.3]).tolist()
    names = [" ".join(words[word] for word in row[:length]) for row, length in zip(chosen, lengths, strict=True)]
    for entity, namesake in random.integers(size, size=(round(size * NAMESAKES), 2)).tolist():
        names[entity] = names[namesake]
    subjects, objects = (random.permutation(size)[_skewed(size, triple_count, power, random)] for power in (0.3, 0.8))
    triples = np.column_stack([subjects, _skewed(RELATIONS, triple_count, 2.0, random), objects])
    return World(names, triples, random.integers(1800, 2025, size), random.integers(10_000, size=size))


def _lines(world: World, seen: NDArray[Any], ids: list[str], stem: str, random: np.random.Generator) -> Iterator[str]:
    relation, (year, code) = np.split(random.permutation(RELATIONS + 2) + 10, [RELATIONS])
    for entity, chances in zip(seen.tolist(), random.random((len(seen), 5)).tolist(), strict=True):
        name = _misspelt(world.names[entity], chances[0], chances[1]) if chances[2] < MISSPELT else world.names[entity]
        yield f'<{ids[entity]}> <{LABEL}> "{name}" .\n'
        if chances[3] < 0.95:
            yield f'<{ids[entity]}> <{stem}{year}> "{world.years[entity] + (chances[3] < 0.05)}" .\n'
        if chances[4] < 0.95:
            yield f'<{ids[entity]}> <{stem}{code}> "K-{world.codes[entity] + (chances[4] < 0.1):04}" .\n'
    kept = np.isin(world.triples[:, [0, 2]], seen).all(1) & (random.random(len(world.triples)) < KEPT)
    for part in np.array_split(world.triples[kept], 100):
        for subject, predicate, object_ in part.tolist():
            yield f"<{ids[subject]}> <{stem}{relation[predicate]}> <{ids[object_]}> .\n"


def _misspelt(name: str, how: float, where: float) -> str:
    first, *rest = name.split()
    place = int(where * len(name))
    if rest and how < 0.2:
        return " ".join([f"{first[0]}.", *rest])
    if rest and how < 0.4:
        return " ".join([*rest, first])
    return name[:place] + ("" if how < 0.7 else "x") + name[place + 1 :]

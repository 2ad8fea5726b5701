"""Operations on runs of equal keys, which stand in for Python loops over entities."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Features = dict[str, Array]  # by name, a number for each pair


def starts_of(owners: Array, count: int) -> Array:
    """Where each owner's run begins in a sorted array, and then its end."""
    return np.concatenate([[0], np.cumsum(np.bincount(owners, minlength=count))])


def spread(first: Array, sizes: Array) -> tuple[Array, Array]:
    """Every position of the given runs, after the number of the run that it is in."""
    run = np.repeat(np.arange(len(sizes)), sizes)
    return run, np.arange(len(run)) + (first - (np.cumsum(sizes) - sizes))[run]


def members(starts: Array, owners: Array) -> tuple[Array, Array]:
    return spread(starts[owners], starts[owners + 1] - starts[owners])


def crossed(left_starts: Array, right_starts: Array, left: Array, right: Array) -> tuple[Array, Array, Array]:
    """For pairs of owners, every pairing of their members: the pair, the left member and the right member."""
    pair, mine = members(left_starts, left)
    row, theirs = members(right_starts, right[pair])
    return pair[row], mine[row], theirs


def firsts(groups: Array) -> Array:
    """Whether each element begins a run."""
    is_first = np.ones(len(groups), bool)
    is_first[1:] = groups[1:] != groups[:-1]
    return is_first


def places(groups: Array) -> Array:
    """Each element's place in its run, from 0."""
    index = np.arange(len(groups))
    return np.asarray(index - np.maximum.accumulate(index * firsts(groups)))


def ranks(groups: Array, scores: Array) -> Array:
    """Each element's place in its group, from 0 for the highest score. Ties keep their order."""
    steps = np.rint(np.clip(scores, -2000, 2000).astype(np.float64) * -(2**18)).astype(np.int64)
    order = np.argsort((groups.astype(np.int64) << 32) + steps, kind="stable")
    result = np.empty(len(groups), np.int32)
    result[order] = places(groups[order])
    return result


def distinct(keys: Array) -> Array:
    """As `np.unique`, which hashes and is several times slower on large integer arrays."""
    ordered = np.sort(keys)
    return np.asarray(ordered[firsts(ordered)])


def find(ordered: Array, keys: Array) -> tuple[Array, Array]:
    """The position of each key in a sorted array, and whether it is there."""
    if not len(ordered):
        return np.zeros(len(keys), np.intp), np.zeros(len(keys), bool)
    position = np.minimum(np.searchsorted(ordered, keys), len(ordered) - 1)
    return position, ordered[position] == keys


def pair_keys(source: Array, target: Array) -> Array:
    return np.asarray((source.astype(np.int64) << 32) | target)


def split_keys(keys: Array) -> tuple[Array, Array]:
    return (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)


def ratio(part: Array, whole: Array) -> Array:
    """A quotient that is 0 where there is nothing to divide."""
    return np.asarray(part / np.maximum(whole, 1e-9), np.float32)

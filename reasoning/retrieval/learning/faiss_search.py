"""The only module that imports faiss. It also runs as a script, so it imports nothing of ours."""

import pickle
import sys
from collections.abc import Iterator
from typing import Any

import faiss
from numpy.typing import NDArray

HASH_BITS = 512
CHUNK = 1024
INDEXES = {
    "inner product": faiss.IndexFlatIP,
    "L1": lambda width: faiss.IndexFlat(width, faiss.METRIC_L1),
    "LSH": lambda width: faiss.IndexLSH(width, HASH_BITS),
}


def nearest(measure: str, queries: NDArray[Any], keys: NDArray[Any], count: int) -> Iterator[Any]:
    """For each chunk of queries, the measures and the places of their nearest keys."""
    index = INDEXES[measure](keys.shape[1])
    index.add(keys)
    for start in range(0, len(queries), CHUNK):
        yield index.search(queries[start : start + CHUNK], count)


if __name__ == "__main__":
    for found in nearest(*pickle.load(sys.stdin.buffer)):
        pickle.dump(found, sys.stdout.buffer)
        sys.stdout.flush()

"""A graph saved exactly as it is held, which loads many times faster than any file is read."""

import json
from typing import IO

import numpy as np

from reasoning.graph import Graph, Term, Value

ARRAYS = ("blank", "naming", "relations", "attributes", "types")


def save_snapshot(graph: Graph, stream: IO[bytes]) -> None:
    values = list(zip(*graph.values, strict=True))
    texts = json.dumps([graph.ids, graph.names, graph.predicates, values, graph.classes, graph.absolute_ids])
    np.savez(stream, texts=np.frombuffer(texts.encode(), np.uint8), **{name: getattr(graph, name) for name in ARRAYS})


def load_snapshot(stream: IO[bytes]) -> Graph:
    with np.load(stream, allow_pickle=False) as saved:
        ids, names, predicates, values, classes, absolute_ids = json.loads(saved["texts"].tobytes())
        return Graph(
            ids=ids,
            names=names,
            predicates=list(map(Term._make, predicates)),
            values=list(map(Value._make, zip(*values, strict=True))),
            classes=list(map(Term._make, classes)),
            absolute_ids=absolute_ids,
            **{name: saved[name] for name in ARRAYS},
        )

"""The plain way: `plain SOURCE TARGET FOLDER` encodes each name by LaBSE's defaults and links it to its nearest."""

import sys
from pathlib import Path

import faiss
from sentence_transformers import SentenceTransformer

from benchmarks.peers.output import write_links
from reasoning.formats.graphs import read_graph


def read_names(path: str) -> dict[str, str]:
    graph = read_graph(path).graph
    return {id_: name for id_, name in zip(graph.ids, graph.names, strict=True) if name}


def nearest(source: dict[str, str], target: dict[str, str]) -> list[tuple[str, str]]:
    model = SentenceTransformer("sentence-transformers/LaBSE")
    queries, vectors = (model.encode(list(names.values())) for names in (source, target))
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    targets = list(target)
    return [(id_, targets[place]) for id_, place in zip(source, index.search(queries, 1)[1][:, 0], strict=True)]


if __name__ == "__main__":
    sides = read_names(sys.argv[1]), read_names(sys.argv[2])
    if not all(sides):
        sys.exit("one of the graphs has no names")
    write_links(Path(sys.argv[3]), nearest(*sides))

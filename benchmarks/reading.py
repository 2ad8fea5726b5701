"""How fast graphs are read, and in how much memory: `python -m benchmarks.reading [--entities N]`.

Each entity of the made-up graph has a name and a number, and in RDF three relations too.
"""

import argparse
import gzip
import json
import random
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from reasoning.evaluation.tables import format_table
from reasoning.formats.graphs import read_graph
from reasoning.formats.vocabulary import RDFS_LABEL

BASE = "http://example.org/entity/"


def _name(chance: random.Random) -> str:
    return " ".join("".join(chance.choices("aeioubdklmnrst", k=7)).title() for _ in range(2))


def _triples(entities: int, chance: random.Random) -> Iterator[str]:
    for number in range(entities):
        subject = f"<{BASE}Q{number}>"
        yield f'{subject} <{RDFS_LABEL}> "{_name(chance)}"@en .\n{subject} <{BASE}size> "{chance.randrange(9999)}" .\n'
        for _ in range(3):
            yield f"{subject} <{BASE}P{chance.randrange(200)}> <{BASE}Q{chance.randrange(entities)}> .\n"


def _rows(entities: int, chance: random.Random) -> Iterator[str]:
    yield "id,name,size\n"
    yield from (f"{number},{_name(chance)},{chance.randrange(9999)}\n" for number in range(entities))


def _measure(path: Path) -> dict[str, str | int | float | None]:
    start = time.process_time()
    graph = read_graph(path).graph
    return {
        "file": path.name,
        "entities": len(graph),
        "triples": len(graph.relations) + len(graph.attributes),
        "cpu_seconds": round(time.process_time() - start, 1),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, default=1_000_000)
    entities, results = parser.parse_args().entities, []
    # A process for each file, so that each peak is its own.
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name, lines in (("graph.nt.gz", _triples), ("table.csv.gz", _rows)):
            with gzip.open(Path(folder, name), "wt", compresslevel=1, encoding="utf-8") as stream:
                stream.writelines(lines(entities, random.Random(0)))
            results.append(pool.submit(_measure, Path(folder, name)).result())
    print(format_table(results))
    print(json.dumps({"files": results}))


if __name__ == "__main__":
    main()

"""Reconciling a sample of one table's rows against the other table: how often it is right, and how fast."""

import json
import random
import time
from pathlib import Path

from reasoning.evaluation.tables import format_table
from reasoning.formats.graphs import read_graph
from reasoning.formats.links.reading import read_links
from reasoning.graph import Graph
from reasoning.retrieval.lookup import Constraint, Lookup, Query

DATA = Path(__file__).resolve().parents[2] / "shared" / "benchmarks"
SAMPLE = 500
# Each data set, and the columns that go along with the name as properties.
TRIALS = (("dblp_acm", ()), ("dblp_acm", ("year",)), ("abt_buy", ()), ("names100k_wd", ()))


def query_for(graph: Graph, entity: int, columns: tuple[str, ...]) -> Query:
    facts = (
        (graph.predicates[column].id, graph.values[value].text) for _, column, value in graph.attributes_of(entity)
    )
    constraints = tuple(Constraint(column, (text,)) for column, text in facts if column in columns)
    return Query(graph.names[entity] or "", constraints=constraints)


def measure(name: str, columns: tuple[str, ...]) -> dict[str, float]:
    source, target = (read_graph(next((DATA / name).glob(f"{side}.*"))).graph for side in ("source", "target"))
    reference = read_links(DATA / name / "reference.tsv.gz")
    true = {(source.numbers[link.source_id], target.numbers[link.target_id]) for link in reference}
    sample = random.Random(0).sample(range(len(source)), SAMPLE)
    lookup, start = Lookup(target), time.process_time()
    firsts = [(entity, hit) for entity in sample for hit in lookup.search(query_for(source, entity, columns))[:1]]
    seconds = time.process_time() - start
    matched = [(entity, hit.entity) in true for entity, hit in firsts if hit.sure]
    partnered = {entity for entity, _ in true}.intersection(sample)
    return {
        "right_first": round(sum((entity, hit.entity) in true for entity, hit in firsts) / len(partnered), 3),
        "matched": len(matched),
        "matched_wrongly": len(matched) - sum(matched),
        "ms_a_query": round(1000 * seconds / SAMPLE, 1),
    }


def main() -> None:
    figures = {"+".join((name, *columns)): measure(name, columns) for name, columns in TRIALS}
    print(format_table([{"data": trial, **row} for trial, row in figures.items()]))
    print(json.dumps(figures))


if __name__ == "__main__":
    main()

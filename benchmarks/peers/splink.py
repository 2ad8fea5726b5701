"""Splink on DuckDB: `splink FOLDER`.

Splink has no default model, and says that it is not made for a single column of free text. This model follows its
example for business names: two texts agree by the product of the frequencies of the words that they share, and rare
words make the blocks. Descriptions are left out, because they repeat the names and columns should be independent.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import pandas
import splink.comparison_level_library as levels
import splink.comparison_library as comparisons
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

from benchmarks.peers.output import write_links

TEXTS = ("name", "authors", "venue", "manufacturer")
# The example's levels, continued below its last (12) because titles are longer than the names of businesses.
EXPONENTS = (24, 20, 16, 12, 10, 8, 6, 4)
RARE_WORDS = 2
# The example's cut. Random pairs include true ones, so the name alone cannot lift a pair much past even odds.
LEAST_WEIGHT = -5
SIDES = ("source", "target")


def read_tables(folder: Path) -> Any:
    """Both tables in one, with the columns that they share."""
    tables = [pandas.read_csv(folder / f"{side}.csv", dtype=str).assign(side=side) for side in SIDES]
    table = pandas.concat(tables, join="inner", ignore_index=True).drop(columns="description", errors="ignore")
    for column in table.columns.intersection(TEXTS):
        add_words(table, column)
    table["rare"] = rare_words(table)
    if "price" in table:
        prices = table["price"].str.replace(",", "").str.extract(r"(\d+\.?\d*)", expand=False).astype(float)
        table["price"] = prices.where(prices > 0)
    return table.assign(unique_id=table.index)


def add_words(table: Any, column: str) -> None:
    """Each cell's words with their frequencies, the rarest first."""
    cells = [re.findall(r"\w+", text.lower()) for text in table[column].fillna("")]
    counts = Counter(word for words in cells for word in words)
    total = counts.total()
    table[column] = [" ".join(words) or None for words in cells]
    ranked = (sorted({(counts[word] / total, word) for word in words}) for words in cells)
    table[f"{column}_words"] = [[{"word": word, "share": share} for share, word in words] or None for words in ranked]


def rare_words(table: Any) -> list[list[str] | None]:
    """A word that one table lacks would make an empty block."""
    names = table["name_words"].map(lambda words: [word["word"] for word in words or ()])
    shared = set.intersection(*(set().union(*names[table["side"] == side]) for side in SIDES))
    return [[word for word in words if word in shared][:RARE_WORDS] or None for words in names]


def text_comparison(column: str) -> Any:
    shared = f"list_intersect({column}_words_l, {column}_words_r)"
    product = f"list_product(list_transform({shared}, lambda word: word.share))"
    alike = [levels.CustomLevel(f"{product} < 1e-{exponent}") for exponent in EXPONENTS]
    exact = levels.ExactMatchLevel(column, term_frequency_adjustments=True)
    return comparisons.CustomComparison([levels.NullLevel(column), exact, *alike, levels.ElseLevel()], column)


def model(table: Any) -> Any:
    compared = [text_comparison(column) for column in TEXTS if column in table]
    if "year" in table:
        compared.append(comparisons.ExactMatch("year").configure(term_frequency_adjustments=True))
    if "price" in table:
        near = [levels.PercentageDifferenceLevel("price", share) for share in (0.01, 0.1, 0.3)]
        compared.append(comparisons.CustomComparison([levels.NullLevel("price"), *near, levels.ElseLevel()], "price"))
    return SettingsCreator(
        link_type="link_only",
        comparisons=compared,
        blocking_rules_to_generate_predictions=[block_on("name"), block_on("rare", arrays_to_explode=["rare"])],
        # Its estimate needs the recall of an exact rule, which nobody knows here: assume one partner a row.
        probability_two_random_records_match=1 / int(table["side"].value_counts().max()),
    )


def main(folder: Path) -> None:
    table, database = read_tables(folder), DuckDBAPI()
    sides = [database.register(table[table["side"] == side], dataset_display_name=side) for side in SIDES]
    linker = Linker(sides, model(table))
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    linker.training.estimate_parameters_using_expectation_maximisation("l.rare[1] = r.rare[1]")
    predictions = linker.inference.predict(threshold_match_weight=LEAST_WEIGHT)
    clusters = linker.clustering.cluster_using_single_best_links(
        predictions, list(SIDES), threshold_match_weight=LEAST_WEIGHT
    )
    partners = clusters.as_pandas_dataframe().pivot(index="cluster_id", columns="side", values="id")
    write_links(folder, partners[list(SIDES)].dropna().itertuples(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

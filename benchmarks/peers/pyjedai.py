"""pyJedAI with the workflow that it ships as its best for two tables without duplicates: `pyjedai FOLDER`."""

import os
import sys
from pathlib import Path

import pandas
from pyjedai.datamodel import Data
from pyjedai.workflow import BlockingBasedWorkFlow

from benchmarks.peers.output import write_links


def main(folder: Path) -> None:
    source, target = (
        pandas.read_csv(folder / f"{side}.csv", dtype=str, na_filter=False) for side in ("source", "target")
    )
    columns = source.columns.union(target.columns, sort=False)
    source, target = (table.reindex(columns=columns, fill_value="") for table in (source, target))
    workflow = BlockingBasedWorkFlow()
    workflow.best_blocking_workflow_ccer()
    # Unless it is told the columns, its matcher compares the ids too, which here are noise.
    workflow.entity_matching["params"]["attributes"] = list(columns.drop("id"))
    os.chdir(folder)  # it leaves a cache folder wherever it runs
    workflow.run(Data(dataset_1=source, id_column_name_1="id", dataset_2=target, id_column_name_2="id"))
    write_links(folder, workflow.export_pairs().itertuples(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())

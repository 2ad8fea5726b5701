"""FLORA (Peng, Bonald and Suchanek, 2025) with the settings of OntoAligner's guide: `flora FOLDER MODEL|none`.

The guide names LaBSE for graphs in two languages and Lihuchen/pearl_small for one. `none` is its fast mode.
"""

import os
import sys
from pathlib import Path

from ontoaligner.aligner.flora import FLORAAligner
from ontoaligner.aligner.flora.postprocessor import flora_bilateral_postprocessor
from ontoaligner.ontology.kg import FLORAOpenEAKnowledgeBase

from benchmarks.peers.output import write_links

ALPHA = 3.0  # the guide's and the paper's value; the constructor's own default is 2
LEAST_SCORE = 0.1
FAST_MODE = {"string_identity": True, "gramN": 50, "max_iterations": 20}


def main(folder: Path, encoder: str) -> None:
    source, target = (
        FLORAOpenEAKnowledgeBase().load_ontology(folder / f"{side}.relations", folder / f"{side}.attributes")
        for side in ("source", "target")
    )
    aligner = FLORAAligner(
        alpha=ALPHA,
        training_data=folder / "seeds" if (folder / "seeds").exists() else None,
        workers=os.cpu_count(),
        verbose=True,
        **(FAST_MODE if encoder == "none" else {"model_id": encoder}),
    )
    aligner.generate([source, target])
    # It returns each pair in both directions.
    best = flora_bilateral_postprocessor(aligner.get_same_as_scores(), source_prefix="")
    pairs = [(match["source"], match["target"]) for match in best if match["score"] >= LEAST_SCORE]
    write_links(folder, (pair for pair in pairs if f"<{pair[0]}>" in source.index and f"<{pair[1]}>" in target.index))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])

"""What an answer to each case is worth: the order of the queue."""

from dataclasses import dataclass

import numpy as np

from reasoning.graph import Mask, Numbers
from reasoning.review.rivals import Doubles

LINKED = 0.5 + 1e-3  # as `Candidates.linked`
UNCERTAIN = 0.1  # the expected errors from which a case is worth a look of its own
CONTESTED = 0.2  # the share of a target that both a source and its rivals must hold
UNLISTED = 0.1  # the chance that a source which fits none of its candidates has a partner all the same


@dataclass(frozen=True, eq=False)
class Outlook:
    """One entry for each source that has a pair."""

    source: Numbers
    target: Numbers  # the most probable
    probability: Doubles
    expected_errors: Doubles
    priority: Doubles
    contested: Mask


def assess(source: Numbers, target: Numbers, probability: Doubles, rivalry: Doubles, degree: Numbers) -> Outlook:
    """For each pair, `rivalry` is the probability that another source has its target, and `degree` its source's."""
    order = np.lexsort((target, -probability, source))
    sources, first, row = np.unique(source[order], return_index=True, return_inverse=True)
    probability, rivalry, best = probability[order], rivalry[order], order[first]

    wrong_or_missing = np.where(probability > LINKED, 1 - probability, probability)
    unlisted = UNLISTED * np.maximum(1 - np.bincount(row, probability), 0)
    errors = np.bincount(row, wrong_or_missing) + unlisted
    # If this source takes a target that a rival is linked to, the rival's wrong link goes too.
    rivals_errors = np.bincount(row, probability * (rivalry > LINKED))
    return Outlook(
        source=sources,
        target=target[best],
        probability=probability[first],
        expected_errors=errors,
        priority=(errors + rivals_errors) * (1 + 0.05 * np.log1p(degree[best])),
        contested=np.bincount(row, np.minimum(probability, rivalry) >= CONTESTED) > 0,
    )

"""What an answer to each case is worth: the order of the queue."""

from dataclasses import dataclass

import numpy as np

from reasoning.candidates import LINKED as LINKED
from reasoning.graph import Mask, Numbers
from reasoning.review.rivals import Doubles

UNCERTAIN = 0.1  # the expected errors from which a case is worth a look of its own
CONTESTED = 0.2  # the share of a target that both a source and its rivals must hold
UNLISTED = 0.05  # see `unlisted_rate`
FOUND = 2.0  # the worth of a partner that was not listed: it is often some other source's wrong link
CHAINS = 2.0  # a rival that is set right has rivals of its own
NEIGHBOURS = 0.05  # what each e-fold of neighbours adds to the worth of an answer


@dataclass(frozen=True, eq=False)
class Outlook:
    """One entry for each source that has a pair. A partner that is not among the candidates is left out of account."""

    source: Numbers
    target: Numbers  # the most probable
    probability: Doubles
    unmatched: Doubles  # the probability that no candidate is the partner
    expected_errors: Doubles
    priority: Doubles
    contested: Mask


def assess(source: Numbers, target: Numbers, probability: Doubles, rival: Doubles, degree: Numbers) -> Outlook:
    """For each pair, `rival` is the strongest other claim on its target, and `degree` its source's."""
    order = np.lexsort((target, -probability, source))
    sources, first, row = np.unique(source[order], return_index=True, return_inverse=True)
    probability, rival, best = probability[order], rival[order], order[first]

    errors = np.bincount(row, np.where(probability > LINKED, 1 - probability, probability)).astype(np.float64)
    # A rival at q falls to 0 if the pair is right, and rises to q / (1 - p) if not. This is the error that it sheds.
    rivals_errors = np.bincount(row, np.clip(probability + 2 * rival - 1, 0, probability))
    return Outlook(
        source=sources,
        target=target[best],
        probability=probability[first],
        unmatched=np.maximum(1 - np.bincount(row, probability), 0).round(3),
        expected_errors=errors,
        priority=(errors + CHAINS * rivals_errors) * (1 + NEIGHBOURS * np.log1p(degree[best])),
        contested=np.bincount(row, np.minimum(probability, rival) >= CONTESTED) > 0,
    )


def strongest_rival(target: Numbers, probability: Doubles) -> Doubles:
    """For each pair, the largest probability among the other pairs of its target."""
    order = np.lexsort((-probability, target))
    ranked, group = np.append(probability[order], 0), np.append(target[order], np.int32(-1))
    first = np.searchsorted(group[:-1], group[:-1])
    other = np.where(first == np.arange(len(order)), first + 1, first)
    rival = np.empty(len(order))
    rival[order] = np.where(group[other] == group[:-1], ranked[other], 0)
    return rival


def unlisted_rate(found_by_search: int, without_counterpart: int) -> float:
    """How often a source that fits none of its candidates has a partner all the same, going by curators' answers."""
    weight = 4  # of the first guess, in answers
    return (found_by_search + weight * UNLISTED) / (found_by_search + without_counterpart + weight)

"""The selectors by name. Each is imported when it is chosen, since some of them load torch."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from reasoning.retrieval.selector import Selector
from reasoning.settings import Method

if TYPE_CHECKING:
    from reasoning.retrieval.learning.trained import Trainer

SELECTORS = {
    Method.DEFAULT: "reasoning.retrieval.default:retrieve",
    Method.SCALEEA: "reasoning.retrieval.scaleea:retrieve",
    Method.GCN_ALIGN: "reasoning.retrieval.gcn_align:retrieve",
    Method.DERA_R: "reasoning.retrieval.dera_r:retrieve",
}


def selector(method: Method) -> Selector:
    chosen: Selector = resolve_name(SELECTORS[method])
    return chosen


def trainer(method: Method) -> Trainer:
    """The first half of a published method, after which it can rank within any set of targets."""
    chosen: Trainer = resolve_name(SELECTORS[method].replace(":retrieve", ":train"))
    return chosen

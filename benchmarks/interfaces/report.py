"""The table of costs at two sizes, and the figures that sum it up."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from statistics import fmean

from benchmarks.interfaces.meter import Cost, Operation
from benchmarks.interfaces.trial import COMMAND, PAGES, REST, YARDSTICK
from reasoning.evaluation.tables import Row, format_table

Costs = Mapping[Operation, Cost]


def mean_of(trials: Sequence[Costs]) -> Costs:
    return {
        operation: Cost(*map(fmean, zip(*(astuple(costs[operation]) for costs in trials), strict=True)))
        for operation in trials[0]
        if all(operation in costs for costs in trials)
    }


class Report:
    def __init__(self, small: Costs, large: Costs) -> None:
        self.small, self.large = small, large
        self.operations = [each for each in small if each in large and each.interface != YARDSTICK]

    def time_growth(self, operation: Operation) -> float:
        return self.large[operation].seconds / self.small[operation].seconds

    def growth(self, operation: Operation) -> float:
        return max(self.time_growth(operation), self.large[operation].peak_mb / self.small[operation].peak_mb)

    def table(self) -> str:
        return format_table([self._row(operation) for operation in self.small if operation in self.large])

    def _row(self, operation: Operation) -> Row:
        small, large = self.small[operation], self.large[operation]
        return {
            "operation": operation.name + " *" * operation.one_page,
            "interface": operation.interface,
            "small, ms": round(small.seconds * 1000),
            "large, ms": round(large.seconds * 1000),
            "growth": self.time_growth(operation),
            "small, CPU ms": round(small.cpu_seconds * 1000),
            "large, CPU ms": round(large.cpu_seconds * 1000),
            "small, MB": round(small.peak_mb),
            "large, MB": round(large.peak_mb),
        }

    def worst(self) -> Iterable[str]:
        """A server keeps the memory of earlier requests, so only time tells whether a page grows."""
        pages = [operation for operation in self.operations if operation.one_page]
        kinds = ("of all", self.operations, self.growth), ("in time for one page (*)", pages, self.time_growth)
        for kind, operations, growth in kinds:
            if worst := max(operations, key=growth, default=None):
                yield f"Worst growth {kind}: {growth(worst):.1f}, {worst.name} ({worst.interface})"

    def figures(self) -> dict[str, float | None]:
        """Each ratio is the worst at either size, and null if its operations were left out."""
        parses = [operation for operation in self.small if operation.interface == YARDSTICK]
        return {
            "operations": len(self.operations),
            "worst_growth": _highest(map(self.growth, self.operations)),
            "import_over_parse": self._ratio(
                (Operation(parse.name, interface), parse) for parse in parses for interface in (PAGES, REST)
            ),
            "web_run_over_cli": self._ratio([(Operation("run", REST), Operation("run", COMMAND))]),
            "help_over_python": self._ratio([(Operation("help", COMMAND), Operation("python -c pass", YARDSTICK))]),
        }

    def _ratio(self, pairs: Iterable[tuple[Operation, Operation]]) -> float | None:
        return _highest(
            costs[over].seconds / costs[under].seconds
            for over, under in pairs
            for costs in (self.small, self.large)
            if over in costs and under in costs
        )


def _highest(ratios: Iterable[float]) -> float | None:
    return max((round(ratio, 2) for ratio in ratios), default=None)

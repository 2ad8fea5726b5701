"""Plots as SVG geometry. `templates/plots/plot.html` draws them, so pages need no script."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 480, 220
LEFT, RIGHT, TOP, BOTTOM = 52, WIDTH - 12, 10, HEIGHT - 38


@dataclass(frozen=True)
class Series:
    """`y` at each `x`. For bars, `x` is left out: there is one value a category."""

    name: str
    y: Sequence[float]
    x: Sequence[float] = ()
    colour: int = 1  # the stylesheet's series, 1 to 6
    dashed: bool = False
    dots: bool = False


@dataclass(frozen=True)
class Tick:
    at: float
    label: str


@dataclass(frozen=True)
class Bar:
    x: float
    y: float
    width: float
    height: float
    colour: int
    title: str


@dataclass(frozen=True)
class Line:
    points: list[tuple[float, float]]
    series: Series


@dataclass(frozen=True)
class Plot:
    description: str  # read aloud in place of the picture
    x_label: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    series: Sequence[Series]
    bars: Sequence[Bar] = ()
    lines: Sequence[Line] = ()

    width, height, left, right, bottom = WIDTH, HEIGHT, LEFT, RIGHT, BOTTOM


@dataclass(frozen=True)
class _Axis:
    top: float
    start: float
    end: float
    logarithmic: bool = False

    def place(self, value: float) -> float:
        share = math.log1p(value) / math.log1p(self.top) if self.logarithmic else value / self.top
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[Tick]:
        if self.logarithmic:
            values: list[float] = [0, *(10**power for power in range(1, round(math.log10(self.top)) + 1))]
        else:
            values = [self.top * step / 4 for step in range(5)]
        return [Tick(self.place(value), f"{value:,.10g}") for value in values]


def _axis(largest: float, start: float, end: float, logarithmic: bool = False) -> _Axis:
    """An axis from 0 to a round number; above 1, its quarters are whole."""
    if logarithmic:
        return _Axis(10 ** math.ceil(math.log10(max(largest, 10))), start, end, logarithmic)
    if largest <= 1:
        return _Axis(1, start, end)
    power = 10 ** max(math.floor(math.log10(largest / 4)), 0)
    return _Axis(4 * next(step * power for step in (1, 2, 3, 5, 10) if 4 * step * power >= largest), start, end)


def bar_plot(
    description: str, x_label: str, categories: Sequence[str], series: Sequence[Series], *, logarithmic: bool = False
) -> Plot:
    """Each category's bars side by side."""
    y_axis = _axis(max((y for one in series for y in one.y), default=0), BOTTOM, TOP, logarithmic)
    slot = (RIGHT - LEFT) / max(len(categories), 1)
    width = round(slot * 0.8 / max(len(series), 1), 1)
    bars = [
        Bar(
            x=round(LEFT + slot * (place + 0.1) + width * order, 1),
            y=y_axis.place(y),
            width=width,
            height=round(BOTTOM - y_axis.place(y), 1),
            colour=one.colour,
            title=f"{one.name}, {category}: {y:,.10g}",
        )
        for order, one in enumerate(series)
        for place, (category, y) in enumerate(zip(categories, one.y, strict=True))
    ]
    x_ticks = [Tick(round(LEFT + slot * (place + 0.5), 1), category) for place, category in enumerate(categories)]
    return Plot(description, x_label, x_ticks[:: math.ceil(len(x_ticks) / 10) or 1], y_axis.ticks(), series, bars=bars)


def line_plot(description: str, x_label: str, series: Sequence[Series]) -> Plot:
    """Both axes start at 0."""
    x_axis = _axis(max((x for one in series for x in one.x), default=0), LEFT, RIGHT)
    y_axis = _axis(max((y for one in series for y in one.y), default=0), BOTTOM, TOP)
    lines = [
        Line([(x_axis.place(x), y_axis.place(y)) for x, y in zip(one.x, one.y, strict=True)], one) for one in series
    ]
    return Plot(description, x_label, x_axis.ticks(), y_axis.ticks(), series, lines=lines)

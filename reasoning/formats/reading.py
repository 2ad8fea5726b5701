"""What reading a file gives."""

from dataclasses import dataclass

from reasoning.formats.options import ReadOptions
from reasoning.graph import Graph


@dataclass(frozen=True, eq=False)
class Reading:
    """A graph, and how its file was understood."""

    graph: Graph
    warnings: tuple[str, ...] = ()
    used: ReadOptions = ReadOptions()  # noqa: RUF009 (frozen); the options as they were worked out
    columns: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()

"""Figures as a table for a terminal."""

from collections.abc import Sequence

Cell = str | int | float | None
Row = dict[str, Cell]


def format_table(rows: Sequence[Row]) -> str:
    """Words to the left and numbers to the right. A figure that a row lacks is a dash."""
    headers = list(dict.fromkeys(header for row in rows for header in row))
    columns = []
    for header in headers:
        cells = [header, *(format_cell(row.get(header)) for row in rows)]
        pad = str.ljust if any(isinstance(row.get(header), str) for row in rows) else str.rjust
        columns.append([pad(cell, max(map(len, cells))) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def format_cell(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.3f}" if cell <= 1 else f"{cell:,.1f}"
    if isinstance(cell, int):
        return f"{cell:,}"
    return "-" if cell is None else cell

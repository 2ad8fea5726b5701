"""A comparison, cut down to what fits one screen. `review/comparison.html` draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from alignment_app.queries.case_screen import Option
from alignment_app.queries.comparison import Comparison, Description
from reasoning.review.agreement import Agreement
from reasoning.review.comparison import Fact, Row, Shown

LINES, VALUES, CHARACTERS = 13, 2, 240  # the most of a table, of a cell and of a value, until it is expanded
LONGEST = 20_000  # characters of one value, even when expanded

MARKS = {
    Agreement.SAME: ("=", "agrees"),
    Agreement.CLOSE: ("≈", "close"),
    Agreement.DIFFERENT: ("×", "differs"),
    Agreement.UNKNOWN: ("·", "not matched"),
}


@dataclass(frozen=True)
class Value:
    text: str
    hint: str
    seen: bool
    language: str
    mark: str = ""
    meaning: str = ""
    tone: str = ""
    linked_by: str = ""
    partner: str = ""  # the name of the target that this neighbour is linked to


@dataclass(frozen=True)
class TableCell:
    values: list[Value]
    more: int


@dataclass(frozen=True)
class TableRow:
    label: str
    incoming: bool
    cells: list[TableCell]  # the source's, then each target's


@dataclass(frozen=True)
class Table:
    source: Description
    targets: list[tuple[Description, Option | None]]
    rows: list[TableRow]
    more: int  # rows left out
    expanded: bool


def comparison_table(comparison: Comparison, options: Sequence[Option] = (), *, expanded: bool = False) -> Table:
    """Without `options` the table has no probabilities and nothing to choose."""
    lines = accumulate(map(_lines, comparison.rows))
    rows = [row for row, used in zip(comparison.rows, lines, strict=True) if expanded or used <= LINES]
    shown = [_row(comparison, row, expanded) for row in rows]
    targets = [(target, options[n] if options else None) for n, target in enumerate(comparison.targets)]
    return Table(comparison.source, targets, shown, len(comparison.rows) - len(rows), expanded)


def _lines(row: Row) -> int:
    cells = [row.facts, *([shown.fact for shown in cell.values] for cell in row.cells)]
    return VALUES if any(len(facts) > 1 or (facts and len(facts[0].text) > 32) for facts in cells) else 1


def _row(comparison: Comparison, row: Row, expanded: bool) -> TableRow:
    most, length = (None, LONGEST) if expanded else (VALUES, CHARACTERS)
    mine = [_own(comparison, row, fact, length) for fact in row.facts[:most]]
    cells = [TableCell(mine, len(row.facts) - len(mine))]
    for cell in row.cells:
        values = [_compared(comparison, shown, length, marked=bool(row.facts)) for shown in cell.values[:most]]
        cells.append(TableCell(values, len(cell.values) - len(values)))
    return TableRow(comparison.vocabulary.label(row.property, of_source=bool(row.facts)), row.property.incoming, cells)


def _value(fact: Fact, length: int, label: str = "", **marks: str) -> Value:
    text = fact.text if len(fact.text) <= length else f"{fact.text[:length]}…"
    hint = f"{label}: {text[:CHARACTERS]}" if label else text[:CHARACTERS]
    if fact.identifiability is not None:
        hint += f"\nShown to the model. Identifiability {fact.identifiability:.2f}"
    return Value(text, hint, fact.identifiability is not None, fact.language, **marks)


def _own(comparison: Comparison, row: Row, fact: Fact, length: int) -> Value:
    """A linked neighbour that no candidate shares still says what it is called in the other graph."""
    partner = None if fact.neighbour is None else comparison.partners.get(fact.neighbour)
    if partner is None or any(shown.partner == partner for cell in row.cells for shown in cell.values):
        return _value(fact, length)
    gloss = "" if partner.name == fact.text else partner.name
    return _value(fact, length, partner=gloss, linked_by="confirmed" if partner.by_person else "engine")


def _compared(comparison: Comparison, shown: Shown, length: int, *, marked: bool) -> Value:
    label = comparison.vocabulary.label(shown.fact.property, of_source=False)
    if not marked:
        return _value(shown.fact, length, label)
    mark, meaning = MARKS[shown.agreement]
    linked_by = "" if shown.partner is None else "confirmed" if shown.partner.by_person else "engine"
    tone = shown.agreement.name.lower()
    return _value(shown.fact, length, label, mark=mark, meaning=meaning, tone=tone, linked_by=linked_by)

"""A table with one entity a row."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b

from reasoning.formats.builder import GraphBuilder
from reasoning.formats.files import InputFile
from reasoning.formats.table_body import IRI
from reasoning.formats.tables import Table, unnamed_column
from reasoning.formats.triple_tables import bare, literal
from reasoning.formats.vocabulary import ALIASES, FAMILY_NAMES, GIVEN_NAMES, IDS, NAMES, TYPES, phrase
from reasoning.graph import Graph
from reasoning.text import fold, looks_opaque, words

ID_WORDS = {"id", "uri", "iri", "key", "uuid"}
REFERENCE_WORDS = ID_WORDS | {"parent", "broader", "manager", "ref"}
MISSING = frozenset({"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "NULL", "\\N"})
ROW_NUMBERS = {"", "column1", "unnamed0", "index", "row", "rownum", "rownumber", "line"}
TEXT_FORMULA = re.compile(r'="[\w .+/-]*"')
ROUNDED = re.compile(r"[0-9][.,][0-9]+E\+[0-9]+")
PAST_15_DIGITS = re.compile("[1-9][0-9]{14}0+")
SAMPLE = 1000


def entity_graph(table: Table, file: InputFile) -> tuple[Graph, str, str]:
    """The graph, its id column and its name column. Either is empty if the table has none."""
    columns = {header: _cleared(header, cells, file) for header, cells in _without_row_numbers(table, file).items()}
    if all(header.startswith("?") for header in columns):  # SPARQL's TSV, whose cells are written as in Turtle
        columns = {header: [literal(bare(cell)).text for cell in cells] for header, cells in columns.items()}
    name_column = _chosen(file.options.name_column, columns, file) or _name_column(columns, file)
    id_column = _chosen(file.options.id_column, columns, file) or _id_column(columns, name_column, file)
    ids = _ids(columns, id_column, table.lines, file)
    if id_column and id_column != name_column and _is_private_key(id_column, columns[id_column], file):
        del columns[id_column]
    builder = GraphBuilder()
    for id_ in ids:
        builder.entity(id_)
    for header, cells in columns.items():
        if header not in (id_column, name_column) and _refers_to_rows(header, cells, builder):
            _add_references(builder, ids, header, cells)
        else:
            _add_values(builder, ids, header, cells)
    aliases = [header for header in columns if header != name_column and _is_alias(header, name_column)]
    labels = [name_column, *aliases] if name_column else []
    return builder.build(labels), id_column, name_column


def _chosen(wanted: str, columns: dict[str, Sequence[str]], file: InputFile) -> str:
    if not wanted or wanted in columns:
        return wanted
    if found := next((header for header in columns if fold(header) == fold(wanted)), None):
        return found
    raise file.error(f"there is no column {wanted!r}; the columns are: {', '.join(columns)}")


def _first_called(phrases: Iterable[str], headers: Iterable[str]) -> str:
    called = {phrase(header): header for header in reversed(list(headers))}
    return next((called[wanted] for wanted in phrases if wanted in called), "")


def _counts_rows(cells: Sequence[str]) -> bool:
    return cells[0] in ("0", "1") and all(cell == str(number) for number, cell in enumerate(cells, int(cells[0])))


def _without_row_numbers(table: Table, file: InputFile) -> dict[str, Sequence[str]]:
    """A first column that only counts the rows, as pandas and R write one, is neither a key nor evidence."""
    columns: dict[str, Sequence[str]] = dict(zip(table.headers, table.columns, strict=True))
    first = table.headers[0]
    counter = table.header_row and len(columns) > 1 and phrase(first) in ROW_NUMBERS
    # Once rows are filtered or sorted, their numbers no longer count up.
    beside_ids = any(phrase(header) in IDS for header in columns) and phrase(first) in ("column1", "unnamed0")
    numbered = counter and (_counts_rows(columns[first]) or (beside_ids and all(map(str.isdigit, columns[first]))))
    if numbered and fold(first) != fold(file.options.id_column):
        file.warn(f"The first column, {first!r}, only counts the rows, so it was left out.")
        del columns[first]
    return columns


def _cleared(header: str, cells: Sequence[str], file: InputFile) -> Sequence[str]:
    """Without the marks that programs write for a missing value, and the formula that keeps an id's zeros."""
    if marks := MISSING.intersection(cells):
        file.warn(f"In the column {header!r}, {' and '.join(sorted(marks))} was read as an empty cell.")
        cells = ["" if cell in marks else cell for cell in cells]
    if all(map(TEXT_FORMULA.fullmatch, filter(None, cells))):
        return [cell[2:-1] for cell in cells]
    return cells


def _name_column(columns: dict[str, Sequence[str]], file: InputFile) -> str:
    """Empty also where names come in two parts, which are joined later."""
    filled = [header for header, cells in columns.items() if any(cells)]
    named = _first_called(NAMES, filled)
    parted = _first_called(GIVEN_NAMES, filled) and _first_called(FAMILY_NAMES, filled)
    if parted and phrase(named) in ("", "title"):
        return ""
    if named:
        return named
    others = [header for header in filled if not _is_id_header(header) and header != file.options.id_column]
    called = [header for header in others if set(words(header)) & set(NAMES) or phrase(header).endswith("name")]
    worded = [header for header in others if _holds_words(columns[header])]
    guess = next(iter(called or worded), "")
    if guess and not called:
        file.warn(f"No column is called a name, so {guess!r} was taken for the names.")
    return guess


def _holds_words(cells: Sequence[str]) -> bool:
    sample = cells[:: 1 + len(cells) // SAMPLE]
    return 2 * len({cell for cell in sample if cell and not looks_opaque(cell) and "://" not in cell}) > len(sample)


def _is_alias(header: str, name_column: str) -> bool:
    """`aliases`, and the name in other languages: `name_fr` beside `name` or `name_en`."""
    parts = words(header)
    translated = len(parts) == 2 and len(parts[1]) == 2 and parts[1] != "id" and parts[0] in NAMES
    return phrase(header) in ALIASES or (translated and parts[:1] == words(name_column)[:1])


def _is_id_header(header: str) -> bool:
    parts = words(header)
    return phrase(header) in IDS or bool({*parts[:1], *parts[-1:]} & ID_WORDS)


def _is_unique(cells: Sequence[str]) -> bool:
    return all(cells) and len(set(cells)) == len(cells)


def _id_column(columns: dict[str, Sequence[str]], name_column: str, file: InputFile) -> str:
    """A column called `id` is trusted as it is. One called `key` or `uri` must also be unique."""
    trusted = (header for header in filter(_is_id_header, columns) if any(columns[header]))
    if called := _first_called(
        IDS, (header for header in trusted if phrase(header) == "id" or _is_unique(columns[header]))
    ):
        return called
    likely = [*filter(_is_id_header, columns), next(iter(columns)), *filter(None, [name_column])]
    unique = next((header for header in likely if _is_unique(columns[header])), "")
    if not unique and name_column and _are_iris_of(columns[first := next(iter(columns))], columns[name_column]):
        return first
    if not unique:
        file.warn("No column of ids was found, so each row's id is made from its content, and changes with it.")
    elif not _is_id_header(unique):
        file.warn(f"No column is called an id, so {unique!r}, whose values all differ, was taken for the ids.")
    return unique


def _are_iris_of(cells: Sequence[str], names: Sequence[str]) -> bool:
    """A query's results repeat an entity's IRI and name, once for each of its values."""
    return all(map(IRI.match, cells)) and len(set(zip(cells, names, strict=True))) == len(set(cells))


def _is_private_key(header: str, cells: Sequence[str], file: InputFile) -> bool:
    """An ISBN or an address that merely happens to be unique remains evidence. A table's own key does not."""
    if file.options.id_column or _is_id_header(header) or header == unnamed_column(0):
        return True
    return all(re.fullmatch(r"[A-Za-z]{0,3}[-_]?[0-9]{1,7}", cell) for cell in cells)


def _ids(columns: dict[str, Sequence[str]], id_column: str, lines: list[int], file: InputFile) -> Sequence[str]:
    given = columns[id_column] if id_column else [""] * len(lines)
    ids = given
    if not all(given):
        rows = zip(given, zip(*columns.values(), strict=True), strict=True)
        ids = [id_ or _content_id(columns, cells) for id_, cells in rows]
        if id_column:
            place = f"{given.count(''):,}, the first on line {lines[given.index('')]}"
            file.warn(f"Rows without an id ({place}) were given one made from their content.")
    if rounded := next(filter(ROUNDED.fullmatch, ids), None):
        file.warn(f"A spreadsheet seems to have rounded long ids, as in {rounded}. Save that column as text.")
    if len(set(ids)) < len(ids):
        _check_repeats(ids, lines, file)
    return ids


def _content_id(headers: Iterable[str], cells: Sequence[str]) -> str:
    content = sorted((fold(header), cell) for header, cell in zip(headers, cells, strict=True) if cell)
    return "row-" + blake2b(ascii(content).encode(), digest_size=8).hexdigest()


def _check_repeats(ids: Sequence[str], lines: list[int], file: InputFile) -> None:
    repeated = [id_ for id_, count in Counter(ids).items() if count > 1]
    for id_ in repeated:
        if ROUNDED.fullmatch(id_) or (file.sheet and PAST_15_DIGITS.fullmatch(id_)):
            cause = f"a spreadsheet has rounded several ids to {id_}; export that column as text, or choose another"
            raise file.error(cause, lines[ids.index(id_)])
    first, second, *_ = (line for id_, line in zip(ids, lines, strict=True) if id_ == repeated[0])
    others = f", as are {len(repeated) - 1:,} other ids" if len(repeated) > 1 else ""
    file.warn(
        f"The id {repeated[0]!r} is on more than one row (lines {first} and {second}){others}. "
        "Rows with one id were read as one entity."
    )


def _refers_to_rows(header: str, cells: Sequence[str], builder: GraphBuilder) -> bool:
    """A column such as `parent_id`, all of whose values are ids of this table."""
    if not REFERENCE_WORDS & set(words(header)):
        return False
    own = sum(builder.entities.get(cell) == row for row, cell in enumerate(cells))
    return 2 * own < len(cells) and all(cell in builder.entities for cell in cells if cell)


def _add_references(builder: GraphBuilder, ids: Sequence[str], header: str, cells: Sequence[str]) -> None:
    for id_, cell in zip(ids, cells, strict=True):
        if cell:
            builder.relation(id_, header, cell)


def _add_values(builder: GraphBuilder, ids: Sequence[str], header: str, cells: Sequence[str]) -> None:
    filled = [(id_, cell) for id_, cell in zip(ids, cells, strict=True) if cell]
    if phrase(header) in ALIASES:
        filled = [(id_, part) for id_, cell in filled for part in re.split(r"\s*[|;\n]\s*", cell) if part]
    for id_, cell in filled:
        builder.attribute(id_, header, cell)
    if phrase(header) in TYPES:
        for id_, cell in filled:
            builder.type(id_, cell)

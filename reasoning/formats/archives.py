"""Zip archives that hold two graphs and their links, laid out as entity alignment data is published.

The id-coded layout is from Sun, Hu and Li (2017), and the one with IRIs from Sun et al. (2020).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from reasoning.formats.builder import GraphBuilder
from reasoning.formats.files import InputFile
from reasoning.formats.triple_tables import bare, literal
from reasoning.links import Link

TRIPLE_FILES = ("triples_1", "rel_triples_1")
SEED_FILES = ("sup_pairs", "sup_ent_ids", "train_links")
TEST_FILES = ("ref_pairs", "ref_ent_ids", "test_links", "ent_links", "ill_ent_ids")


@dataclass(frozen=True)
class PairLayout:
    """The members that matter. Reading `source` or `target` as a graph brings in the files that go with it."""

    source: str
    target: str
    seeds: str | None
    reference: str | None

    def beside(self, name: str) -> str:
        return str(PurePosixPath(self.source).with_name(name))


def pair_layout(file: InputFile) -> PairLayout | None:
    """The archive's pair; among several, the one that the chosen member belongs to."""
    sources = [member for member in file.members if PurePosixPath(member).name in TRIPLE_FILES]
    sources = [member for member in sources if member[:-1] + "2" in file.members]
    if file.member:
        sources = [member for member in sources if file.member in (member, member[:-1] + "2")]
    if len({PurePosixPath(member).parent for member in sources}) > 1:
        raise file.error(f"the archive holds several pairs of graphs; choose one of: {', '.join(sources[:20])}")
    if not sources:
        return None
    source = sources[0]
    return PairLayout(source, source[:-1] + "2", _first(file, source, SEED_FILES), _first(file, source, TEST_FILES))


def _first(file: InputFile, source: str, names: tuple[str, ...]) -> str | None:
    """Of several folds, this takes the first."""
    within = [member for member in file.members if PurePosixPath(member).is_relative_to(PurePosixPath(source).parent)]
    return next((member for name in names for member in within if PurePosixPath(member).name == name), None)


def archive_graph(file: InputFile, layout: PairLayout) -> GraphBuilder:
    """The graph whose triples are the file's chosen member."""
    side = file.member[-1]
    builder = GraphBuilder(absolute_ids=True)
    entities, predicates = (_codes(file, layout.beside(f"{kind}_ids_{side}")) for kind in ("ent", "rel"))
    for id_ in entities.values():
        builder.entity(id_)
    for line, (subject, predicate, object_) in _rows(file, file.member, 3):
        subject, object_ = (_decoded(code, entities, file, file.member, line) for code in (subject, object_))
        builder.relation(subject, bare(predicates.get(predicate, predicate)), object_)
    if (attributes := layout.beside(f"attr_triples_{side}")) in file.members:
        for line, (subject, predicate, value) in _rows(file, attributes, 3):
            subject = _decoded(subject, entities, file, attributes, line) if subject.isdigit() else bare(subject)
            builder.attribute(subject, bare(predicate), *literal(value))
    return builder


def archive_links(file: InputFile, layout: PairLayout, member: str | None) -> list[Link]:
    """The links in `layout.seeds` or `layout.reference`, by the entities' IRIs."""
    sources, targets = (_codes(file, layout.beside(f"ent_ids_{side}")) for side in "12")
    if member is None:
        return []
    return [
        Link(_decoded(source, sources, file, member, line), _decoded(target, targets, file, member, line))
        for line, (source, target) in _rows(file, member, 2)
    ]


def _codes(file: InputFile, member: str) -> dict[str, str]:
    return {code: bare(id_) for _, (code, id_) in _rows(file, member, 2)} if member in file.members else {}


def _decoded(code: str, codes: dict[str, str], file: InputFile, member: str, line: int) -> str:
    if codes and code not in codes:
        raise _opened(file, member).error(f"{code!r} is not in the archive's list of entities", line)
    return codes[code] if codes else bare(code)


def _opened(file: InputFile, member: str) -> InputFile:
    return replace(file, options=replace(file.options, member=member, encoding=file.options.encoding or "utf-8"))


def _rows(file: InputFile, member: str, width: int) -> Iterator[tuple[int, list[str]]]:
    """These files know no quoting, and the last cell may hold tabs."""
    opened = _opened(file, member)
    for line, text in enumerate(opened.text().split("\n"), 1):
        cells = [cell.strip() for cell in text.split("\t", width - 1)]
        if len(cells) == width and all(cells[:2]):
            yield line, cells
        elif any(cells):
            raise opened.error(f"the line should have {width} cells, separated by tabs", line)

"""Links as commands for Wikidata's QuickStatements, version 1."""

import re
from collections.abc import Iterable, Iterator
from typing import IO

from reasoning.errors import InputError, KgalignError
from reasoning.formats.links.iris import EVIDENT_IRI, EXAMPLE_BASE, as_iri
from reasoning.formats.links.options import LinkOptions, OptionNeeded
from reasoning.formats.links.output import as_text
from reasoning.links import Link, Status

ENTITY = "http://www.wikidata.org/entity/"
ITEM = re.compile(r"(?:https?://(?:www\.)?wikidata\.org/(?:entity|wiki)/|wd:)?(Q[1-9][0-9]*)")
PROPERTY = re.compile(r"P[1-9][0-9]*")
EXACT_MATCH = "P2888"
# QuickStatements has no escapes: these would end the command, or start another or a comment.
UNSAFE = re.compile(r"[\x00-\x1f\x85\u2028\u2029]|\|\||/\*")
COMMAND = re.compile(
    r'(?P<minus>-?)(?P<item>Q\d+)[\t|]P\d+[\t|]"(?P<value>[^\t]+?)"(?:[\t|][PS]\d.*?)?\s*(?:/\*(?P<comment>.*)\*/)?',
    re.IGNORECASE,
)


def write_quickstatements(links: Iterable[Link], stream: IO[bytes], options: LinkOptions) -> None:
    with as_text(stream) as text:
        for link in links:
            item, value = _item_and_value(link, options)
            if UNSAFE.search(value):
                raise KgalignError(f"QuickStatements cannot hold the id {value!r}. Write a table instead.")
            minus = "-" if link.status == Status.RETRACTED else ""
            summary = " /* unconfirmed */" if link.status == Status.UNCONFIRMED else ""
            text.write(f'{minus}{item}\t{options.wikidata_property or EXACT_MATCH}\t"{value}"{summary}\n')


def quickstatement_links(lines: Iterable[str], name: str) -> Iterator[Link]:
    for number, line in enumerate(lines, start=1):
        if command := COMMAND.fullmatch(line.strip()):
            status = Status.UNCONFIRMED if (command["comment"] or "").strip() == "unconfirmed" else Status.SEED
            item = ENTITY + command["item"].upper()
            yield Link(command["value"], item, Status.RETRACTED if command["minus"] else status, either_way=True)
        elif line.strip():
            raise InputError(name, "expected an item, a property and a double-quoted value, with tabs between", number)


def _item_and_value(link: Link, options: LinkOptions) -> tuple[str, str]:
    """The end that is an item, the target by preference, and what to state about it."""
    if item := ITEM.fullmatch(link.target_id):
        return item[1], _value(link.source_id, options.source_base, "source", options)
    if item := ITEM.fullmatch(link.source_id):
        return item[1], _value(link.target_id, options.target_base, "target", options)
    raise KgalignError(
        f"QuickStatements needs a Wikidata item, and neither {link.source_id!r} nor {link.target_id!r} is one."
    )


def _value(id_: str, base: str, side: str, options: LinkOptions) -> str:
    """An identifier property takes the bare id, and "exact match" takes the IRI."""
    if options.wikidata_property not in ("", EXACT_MATCH):
        return id_.removeprefix(base)
    if not base and not EVIDENT_IRI.match(id_):
        raise OptionNeeded(
            f"Name the Wikidata property that holds ids such as {id_!r}, or give a {side} base IRI",
            {"wikidata_property": "P214", f"{side}_base": EXAMPLE_BASE},
        )
    return as_iri(id_, base, side)

"""What a user may choose about a file of links. Importing this module costs nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from reasoning.errors import KgalignError

NO_LICENSE = "https://w3id.org/sssom/license/unspecified"


@dataclass(frozen=True)
class LinkOptions:
    """Every field is plain JSON, so an export's receipt can store the options that it used."""

    source_base: str = ""  # put before the source's bare ids to make IRIs
    target_base: str = ""
    exact_match: bool = False  # skos:exactMatch in place of owl:sameAs
    wikidata_property: str = ""  # for QuickStatements; without one, IRIs are stated as P2888, "exact match"
    mapping_set_id: str = ""  # for SSSOM; a fresh urn:uuid if empty
    license: str = NO_LICENSE  # for SSSOM


class OptionNeeded(KgalignError):
    """Links that can be written only with one of these options. Each interface has its own way to give them."""

    def __init__(self, cause: str, examples: Mapping[str, str]) -> None:
        super().__init__(cause, examples)
        self.cause, self.examples = cause, examples

    def worded(self, spell: Callable[[str, str], str]) -> str:
        """`spell` is given a field of `LinkOptions` and a value for it."""
        return f"{self.cause}, as in {' or '.join(spell(*example) for example in self.examples.items())}"

    def __str__(self) -> str:
        return self.worded(lambda name, value: f'LinkOptions({name}="{value}")')

"""What a user may choose about a file of links. Importing this module costs nothing."""

from dataclasses import dataclass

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

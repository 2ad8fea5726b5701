"""What a user may say about a file, and how large a file may be. Importing this module costs nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

MAX_FILE_BYTES = 4 << 30
MAX_UNPACKED_BYTES = 16 << 30
MAX_TABLE_BYTES = 1 << 30  # a table's text is held in memory whole, where RDF is streamed
MAX_PACKING_RATIO = 400  # real dumps shrink 10 to 50 times
RATIO_APPLIES_FROM_BYTES = 64 << 20
MAX_ARCHIVE_MEMBERS = 10_000
MAX_ID_BYTES = 2000
MAX_NESTING = 500
MAX_XML_ENTITY_CHARACTERS = 10_000

RDF_FORMATS = {
    "nt": "N-Triples",
    "nq": "N-Quads",
    "ttl": "Turtle",
    "trig": "TriG",
    "rdf": "RDF/XML",
    "jsonld": "JSON-LD",
}
FORMATS = RDF_FORMATS | {"csv": "CSV or TSV", "xlsx": "Excel workbook"}
LAYOUTS = {"entities": "one entity a row", "triples": "one triple a row"}


@dataclass(frozen=True)
class ReadOptions:
    """An empty field is worked out from the file. Every field is plain JSON."""

    format: str = ""  # a key of FORMATS
    encoding: str = ""
    member: str = ""  # the file to read, in a zip archive
    sheet: str = ""
    separator: str = ""
    header_row: int | None = None  # its line, from 1; 0 when the table has no header
    layout: str = ""  # a key of LAYOUTS
    id_column: str = ""
    name_column: str = ""
    label_properties: tuple[str, ...] = ()  # the first that an entity has gives its name, the others its aliases
    language: str = ""  # of the preferred name
    base_iri: str = ""

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """The options among stored JSON, a form's data or parsed flags."""
        given = {field.name: values[field.name] for field in fields(cls) if values.get(field.name) is not None}
        given["label_properties"] = tuple(given.get("label_properties", ()))
        return cls(**given)

"""The flags that say how a file is to be read."""

import argparse
from dataclasses import fields
from typing import Any

from reasoning.formats.options import FORMATS, LAYOUTS, ReadOptions

FLAGS: dict[str, dict[str, Any]] = {
    "format": {"choices": list(FORMATS), "help": "the file's format; csv covers TSV"},
    "encoding": {"metavar": "NAME", "help": "the text's encoding, such as cp1250"},
    "member": {"metavar": "PATH", "help": "the file to read in a zip archive"},
    "sheet": {"metavar": "NAME", "help": "the sheet to read in a workbook"},
    "separator": {"metavar": "CHAR", "help": "what separates a table's cells: one character, or 'tab'"},
    "header-row": {"metavar": "LINE", "type": int, "help": "the line of a table's header; 0 if it has none"},
    "layout": {"choices": list(LAYOUTS), "help": "whether a table's rows are entities or triples"},
    "id-column": {"metavar": "HEADER", "help": "the column of ids"},
    "name-column": {"metavar": "HEADER", "help": "the column of names"},
    "label-property": {
        "metavar": "IRI",
        "action": "append",
        "help": "a property that holds names; repeat it, best first",
    },
    "language": {"metavar": "TAG", "help": "the language of the preferred name, such as fr"},
    "base-iri": {"metavar": "IRI", "help": "what relative IRIs are resolved against"},
}


def add_read_flags(parser: argparse.ArgumentParser, sides: tuple[str, ...] = ()) -> None:
    """With sides, such as `("source", "target")`, each flag also has a form for one side: `--source-sheet`."""
    one_side = f" Each applies to both files; write --{sides[0]}-sheet and so on for one of them." if sides else ""
    group = parser.add_argument_group("reading", f"What is not given is worked out from the file.{one_side}")
    for flag, settings in FLAGS.items():
        field = {"label-property": "label_properties"}.get(flag, flag.replace("-", "_"))
        group.add_argument(f"--{flag}", dest=f"read_{field}", **settings)
        unlisted: dict[str, Any] = settings | {"help": argparse.SUPPRESS}
        for side in sides:
            group.add_argument(f"--{side}-{flag}", dest=f"read_{side}_{field}", **unlisted)


def read_options(arguments: argparse.Namespace, side: str = "") -> ReadOptions:
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    names = (field.name for field in fields(ReadOptions))
    return ReadOptions.of({name: given.get(f"read_{side}_{name}", given.get(f"read_{name}")) for name in names})

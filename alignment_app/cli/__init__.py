"""The `kgalign` command. Each subcommand's module imports its heavy parts only when it runs."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

from reasoning.errors import KgalignError
from reasoning.formats.links.options import OptionNeeded

COMMANDS = ("serve", "worker", "user", "inspect", "align", "train", "evaluate", "study", "backup")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kgalign", description="Find which entities of two knowledge graphs are the same thing."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        import_module(f"{__name__}.{name}").register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    try:
        arguments.run(arguments)
    except OptionNeeded as error:
        return _fail(error.worded(lambda name, value: f"--{name.replace('_', '-')} {value}"))
    except KgalignError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return 130
    return 0


def _fail(message: str) -> int:
    print(f"kgalign: {message}", file=sys.stderr)
    return 1

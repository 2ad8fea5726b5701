"""`kgalign backup` and `kgalign restore`."""

import argparse
import os
from datetime import datetime
from pathlib import Path

from alignment_app import folders
from alignment_app.cli.installation import add_data_option, choose_folder, database_name, installation
from alignment_app.cli.terminal import Commands, TerminalProgress, warn
from reasoning.errors import KgalignError


def register(commands: Commands) -> None:
    parser = commands.add_parser("backup", help="copy the database, files and secret key into one file, while running")
    parser.add_argument(
        "file", metavar="FILE", type=Path, nargs="?", help="the zip file to write (default: kgalign-DATE-TIME.zip)"
    )
    add_data_option(parser)
    parser.set_defaults(run=back_up)

    parser = commands.add_parser("restore", help="fill a new data folder, or an empty database, from a backup")
    parser.add_argument("file", metavar="FILE", type=Path, help="a file written by `kgalign backup`")
    add_data_option(parser)
    parser.set_defaults(run=restore)


def back_up(arguments: argparse.Namespace) -> None:
    path = arguments.file or Path(f"kgalign-{datetime.now():%Y%m%d-%H%M%S}.zip")
    if path.exists():
        raise KgalignError(f"{path}: already exists, and a backup never overwrites. Name a new file.")
    folder = choose_folder(arguments.data)
    if not os.environ.get("DATABASE_URL") and not (folder / folders.DATABASE_FILE).exists():
        raise KgalignError(f"{folder}: there is no kgalign database in this folder. Name the right one with --data.")
    with installation(), TerminalProgress() as progress:
        from alignment_app.services import backups

        contents = backups.back_up(path, progress)
    for name in contents.missing:
        warn(f"the database names the stored file {name}, which is missing")
    print(f"Wrote {path}: the database, {contents.files:,} stored files and the secret key. Keep it private.")


def restore(arguments: argparse.Namespace) -> None:
    with installation(arguments.data), TerminalProgress() as progress:
        from alignment_app.services import backups

        contents = backups.restore(arguments.file, progress)
    key_file = folders.data_folder() / folders.SECRET_FILE
    if os.environ.get("KGALIGN_SECRET_KEY") not in (None, "", key_file.read_text()):
        warn(f"KGALIGN_SECRET_KEY is not the backup's key ({key_file}); use that, or enter LLM servers' keys again")
    print(f"Restored {database_name()} and {contents.files:,} stored files. `kgalign serve` starts the site.")

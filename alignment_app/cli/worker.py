"""`kgalign worker`: more hands for the jobs of an installation."""

import argparse
import threading
import time

from alignment_app.cli.installation import add_data_option, database_name, installation
from alignment_app.cli.terminal import Commands, warn

QUEUES = ("import", "retrieval", "voting")


def register(commands: Commands) -> None:
    parser = commands.add_parser("worker", help="start one more worker")
    add_data_option(parser)
    add_queues_option(parser)
    parser.set_defaults(run=work)


def add_queues_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--queues",
        type=_queues,
        default=QUEUES,
        metavar="LIST",
        help=f"the queues to work on, a process for each; repeat one for more (default: {','.join(QUEUES)}; or none)",
    )


def _queues(text: str) -> list[str]:
    names = [] if text == "none" else text.split(",")
    if unknown := set(names) - set(QUEUES):
        raise argparse.ArgumentTypeError(f"there is no queue {unknown.pop()!r}; choose from {', '.join(QUEUES)}")
    return names


def work(arguments: argparse.Namespace) -> None:
    with installation(arguments.data):
        from alignment_app.cli.supervisor import workers

        _wait_for_schema()
        with workers(arguments.queues):
            print(f"Working on {', '.join(arguments.queues)} for {database_name()}. Ctrl-C stops.", flush=True)
            threading.Event().wait()


def _wait_for_schema() -> None:
    """Only the web server migrates, so that workers which start with it do not race to."""
    from alignment_app.services.schema import pending_migrations

    if pending_migrations():
        warn(f"{database_name()} is not set up for this version; waiting for `kgalign serve` to do that")
    while pending_migrations():
        time.sleep(2)

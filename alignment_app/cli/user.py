"""`kgalign user`: accounts from the command line, for when nobody can sign in."""

import argparse
import sys

from alignment_app.cli.installation import add_data_option, installation, site_address
from alignment_app.cli.terminal import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser("user", help="add a user, or reset a password")
    parser.add_argument("action", choices=["add", "reset"], help="both print a one-time link to set the password")
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--admin", action="store_true", help="also make the user a site admin")
    add_data_option(parser)
    parser.set_defaults(run=print_link)


def print_link(arguments: argparse.Namespace) -> None:
    with installation(arguments.data):
        from alignment_app.services import accounts, schema

        schema.ensure_current()
        user = (accounts.add_user if arguments.action == "add" else accounts.user_named)(arguments.name)
        accounts.set_standing(user, active=True, site_admin=user.is_staff or arguments.admin)
        print(f"{user.username} can choose a password at this link, once, within three days:", file=sys.stderr)
        print(site_address() + accounts.password_path(user))

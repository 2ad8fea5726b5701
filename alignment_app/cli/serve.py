"""`kgalign serve`: the database, the web server and the workers in one command."""

import argparse
import os
import socket
from typing import Any

from alignment_app.cli.installation import ADDRESS_FILE, add_data_option, database_name, installation, site_address
from alignment_app.cli.terminal import Commands, warn
from alignment_app.cli.worker import add_queues_option
from alignment_app.folders import DEMO_FILE
from reasoning.errors import KgalignError

LOOPBACK = ("127.0.0.1", "localhost", "::1")
EVERY_INTERFACE = ("0.0.0.0", "::")


def register(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="start the web application with its workers")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free port (default: %(default)s)")
    add_data_option(parser)
    parser.add_argument("--demo", action="store_true", help="load the demo, unless it was loaded before")
    add_queues_option(parser)
    parser.set_defaults(run=serve)


def serve(arguments: argparse.Namespace) -> None:
    listener = _listen(arguments.host, arguments.port)
    _answer_to(arguments.host)
    with installation(arguments.data):
        from alignment_app.cli.supervisor import workers

        _prepare(_address(arguments.host, listener.getsockname()[1]), arguments.demo)
        server = _web_server(listener)
        with workers(arguments.queues):
            _greet(arguments.host)
            server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise KgalignError(
            f"cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from error


def _answer_to(host: str) -> None:
    """Unless the admin has named the site, accept the names by which this address can be reached."""
    if not os.environ.get("KGALIGN_URL"):
        os.environ.setdefault("KGALIGN_HOSTS", "*" if host in EVERY_INTERFACE else _in_url(host))


def _address(host: str, port: int) -> str:
    return f"http://{'localhost' if host in EVERY_INTERFACE else _in_url(host)}:{port}"


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _prepare(address: str, demo: bool) -> None:
    from django.conf import settings

    from alignment_app.jobs.broker import forget_delivered
    from alignment_app.services.accounts import first_admin
    from alignment_app.services.schema import upgrade

    if copy := upgrade():
        print(f"The database was upgraded. A copy from before is in {copy}", flush=True)
    forget_delivered()
    (settings.DATA_DIR / ADDRESS_FILE).write_text(address)
    admin = first_admin()
    if demo and not (settings.DATA_DIR / DEMO_FILE).exists():
        from alignment_app.services.demo import load_demo

        load_demo(admin)
        (settings.DATA_DIR / DEMO_FILE).touch()


def _web_server(listener: socket.socket) -> Any:
    import waitress
    from django.conf import settings
    from django.urls import get_resolver

    from alignment_app.wsgi import application

    get_resolver().check()  # imports the views now, not during the first request
    proxy = {"trusted_proxy": settings.PROXY, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    return waitress.create_server(
        application,
        sockets=[listener],
        ident="kgalign",
        threads=8,
        connection_limit=500,
        asyncore_use_poll=True,
        max_request_body_size=settings.MAX_UPLOAD_BYTES,
        **(proxy if settings.BEHIND_TLS else {}),
    )


def _greet(host: str) -> None:
    from django.conf import settings

    from alignment_app.services.accounts import first_admin, password_path

    if host not in LOOPBACK and not settings.BEHIND_TLS:
        warn("other machines can connect, and passwords will cross the network unencrypted; put a TLS proxy in front")
    admin, address = first_admin(), site_address()
    print(f"Data folder: {settings.DATA_DIR}")
    if settings.DATABASE_URL:
        print(f"Database: {database_name()}")
    if admin.has_usable_password():
        print(f"Sign in as {admin.username}. For a new password: kgalign user reset {admin.username}")
    else:
        print(f"To sign in as {admin.username}, choose a password at this one-time link:")
        print(f"    {address}{password_path(admin)}")
    print(f"kgalign is running at {address}/ (Ctrl-C stops it)", flush=True)

"""What a server's address and key may look like. No message here repeats them, since either may hold a secret."""

from urllib.parse import urlsplit

from reasoning.errors import ModelError


def check_url(url: str) -> str:
    """The base URL, without a final slash."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise ModelError("A server's address looks like http://127.0.0.1:8001/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ModelError("A server's address may not hold a password, ? or #. Give the key separately.")
    return url.rstrip("/")


def check_key(key: str) -> str:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError("The server's key may hold only printable ASCII characters.")
    return key

"""Where the server listens, and where people reach it."""

import socket
import time
import urllib.request
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urlsplit

from judge.core.errors import BadInput

DEFAULT_URL = "http://127.0.0.1:8000"
_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
# A server that was just killed may need a moment to let go of its port.
_SECONDS_TO_FREE = 1.5


def free_address(host: str, port: int) -> tuple[str, int]:
    """The address to listen on. Granian shares a port with whoever has it, so being taken is checked here."""
    deadline = time.monotonic() + _SECONDS_TO_FREE
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    except (OSError, UnicodeError):
        raise BadInput(f"--host: {host} is not an address of this machine.") from None
    while True:
        with socket.socket(family) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(address)
                return probe.getsockname()[0], probe.getsockname()[1]
            except OSError as error:
                if time.monotonic() > deadline:
                    problem = f"Cannot listen on {host} port {port}: {error.strerror}."
                    raise BadInput(f"{problem} Choose another with --port or --host.") from None
        time.sleep(0.1)


def local_url(host: str, port: int) -> str:
    host = _ANY_ADDRESS.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def answers(url: str, timeout: float, *, even_unhealthy: bool = False) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"{url}/healthz", timeout=timeout):
            return True
    except HTTPError as error:
        error.close()
        return even_unhealthy
    except (OSError, HTTPException):
        return False


def checked_public_url(url: str) -> str:
    try:
        parts = urlsplit(url.rstrip("/"))
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.path or parts.query or parts.fragment:
        raise BadInput(f"The public URL must have no path, like https://gate.example.com; got {url}.")
    return parts.geturl()

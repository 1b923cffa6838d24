"""One request on a bare socket. Anything but a plain 200 over plain HTTP goes to the full transport."""

from __future__ import annotations

import json
import socket

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GRACE = 2.0


def request(url: str, key: str, method: str, path: str, body: Any = None, wait: float = 0) -> Any:
    """Every request of a hook is idempotent, so the full transport may send it again."""
    if url.startswith("http://") and key and key.isascii() and key.isprintable():
        try:
            head, _, content = _exchange(url, key, method, path, body, wait + GRACE).partition(b"\r\n\r\n")
            if head[9:12] == b"200":
                return json.loads(content)
        except TimeoutError:
            raise TimeoutError(f"holdshort at {url} did not answer in time.") from None
        except (OSError, ValueError, OverflowError):
            pass
    from holdshort_client.transport import Transport

    return Transport(url, key, GRACE).request(method, path, body, wait=wait)


def _exchange(url: str, key: str, method: str, path: str, body: Any, timeout: float) -> bytes:
    address, slash, prefix = url.removeprefix("http://").rstrip("/").partition("/")
    host, _, port = address.partition(":")
    content = "" if body is None else json.dumps(body, separators=(",", ":"))
    # In HTTP/1.0 the reply is never chunked, and ends with the connection.
    head = f"{method} {slash}{prefix}{path} HTTP/1.0\r\nHost: {address}\r\nAuthorization: Bearer {key}\r\n"
    head += f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
    # The host goes as bytes, or Python imports the idna codec.
    with socket.create_connection((host.encode(), int(port or 80)), timeout) as connection:  # type: ignore[arg-type]
        connection.sendall((head + content).encode())
        return connection.makefile("rb").read()

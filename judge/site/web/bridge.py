"""Calling a WSGI application for an ASGI request whose body has been read."""

import io
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from wsgiref.types import WSGIApplication

Scope = dict[str, Any]
Receive = Callable[[], Awaitable[dict[str, Any]]]
Send = Callable[[dict[str, Any]], Awaitable[None]]

SCOPE_KEYS = ("method", "path", "query_string", "headers", "server", "client", "scheme")
_LINES_PER_PART = 100


@dataclass
class Reply:
    status: int = 500
    headers: dict[str, list[str]] = field(default_factory=dict)
    body: bytes = b""
    # For a reply of no stated length: gives the next part of the body, and nothing at its end.
    more: Callable[[], bytes] | None = None


def call_wsgi(application: WSGIApplication, scope: Scope, body: bytes) -> Reply:
    reply = Reply()

    def start_response(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Callable[[bytes], None]:
        reply.status = int(status[:3])
        for name, value in headers:
            reply.headers.setdefault(name.lower(), []).append(value.strip())
        return lambda data: None

    chunks: Any = application(environ_of(scope, body), start_response)
    if getattr(chunks, "streaming", False) and "content-length" not in reply.headers:
        lines = iter(chunks)
        reply.more = lambda: b"".join(islice(lines, _LINES_PER_PART)) or chunks.close() or b""
        return reply
    try:
        reply.body = b"".join(chunks)
    finally:
        chunks.close()
    return reply


def environ_of(scope: Scope, body: bytes) -> dict[str, Any]:
    environ: dict[str, Any] = dict(scope.get("extra", {}))
    for raw_name, raw_value in scope["headers"]:
        # X_A and X-A would become the same key, which lets a client forge a proxy's header.
        if b"_" not in raw_name:
            key, value = "HTTP_" + raw_name.decode("latin-1").upper().replace("-", "_"), raw_value.decode("latin-1")
            separator = "; " if key == "HTTP_COOKIE" else ","
            environ[key] = f"{environ[key]}{separator}{value}" if key in environ else value
    return environ | {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        # No route needs its parameters, and Django raises on bad ones before it can answer.
        "CONTENT_TYPE": environ.get("HTTP_CONTENT_TYPE", "").partition(";")[0],
        "CONTENT_LENGTH": str(len(body)),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": io.BytesIO(body),
        "wsgi.errors": sys.stderr,
    }

"""What every call to another server needs: a connection, a key, and plain words for a failure."""

import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from judge.backends.provider import Down
from judge.core.parsing.text import clip

if TYPE_CHECKING:
    import httpx


class Clients:
    """A client for each call under way. A shared one polls all its connections at every call, and stops at 100."""

    def __init__(self) -> None:
        self._idle: list[httpx.AsyncClient] = []

    @contextmanager
    def lend(self) -> Iterator["httpx.AsyncClient"]:
        import httpx  # many processes never need it

        client = self._idle.pop() if self._idle else httpx.AsyncClient(timeout=None, verify=_trusted_certificates())
        try:
            yield client
        finally:
            self._idle.append(client)


@cache
def _trusted_certificates() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()


def key_in(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key or not (key.isascii() and key.isprintable()):
        raise Down(f"the environment variable {variable} {'is no valid key' if key else 'is not set'}")
    return key


def cause_of(error: BaseException) -> str:
    """httpx calls a refused connection, an unknown host and a bad certificate by one name."""
    deepest = error
    while inner := (
        deepest.exceptions[0] if isinstance(deepest, ExceptionGroup) else deepest.__cause__ or deepest.__context__
    ):
        deepest = inner
    if isinstance(deepest, ConnectionError) and deepest.errno:
        return os.strerror(deepest.errno).lower()
    return clip(str(deepest), 160) if isinstance(deepest, OSError) and str(deepest) else type(error).__name__

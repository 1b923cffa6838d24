"""Authenticated JSON over kept-alive connections. Safe across threads and forks."""

import json
import os
import time
from collections import deque
from functools import cached_property
from typing import TYPE_CHECKING, Any

from holdshort_client.errors import ApiError, HoldshortError, Unreachable

if TYPE_CHECKING:
    from http.client import HTTPConnection
    from ssl import SSLContext
    from urllib.parse import SplitResult

_PAUSES = (0.1, 0.4)
_LONGEST_PAUSE = 2.0
_MOST_IDLE = 16


class _TryAgain(Exception):
    def __init__(self, cause: str, pause: float = 0.0) -> None:
        super().__init__(cause)
        self.pause = pause


class Transport:
    def __init__(self, url: str, key: str, grace: float) -> None:
        self.url, self._key, self._grace = url.rstrip("/"), key.strip(), grace
        self._idle: deque[HTTPConnection] = deque()
        self._pid = os.getpid()

    def check_settings(self) -> "SplitResult":
        from urllib.parse import urlsplit

        try:
            address = urlsplit(self.url)
            usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise HoldshortError(f"HOLDSHORT_URL: {self.url!r} is not an address such as http://127.0.0.1:8000.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise HoldshortError("HOLDSHORT_KEY holds characters that no key has. Copy it again.")
        if not self._key:
            raise HoldshortError("Set HOLDSHORT_KEY, or pass key=. `holdshort key create NAME --role agent` makes one.")
        return address

    def request(self, method: str, path: str, body: Any = None, *, wait: float = 0, retry: bool = True) -> Any:
        data = None if body is None else json.dumps(body, separators=(",", ":")).encode()
        pauses = list(_PAUSES if retry else ())
        while True:
            try:
                return self._once(method, path, data, wait + self._grace, reuse=retry)
            except _TryAgain as failure:
                if not pauses or failure.pause > _LONGEST_PAUSE:
                    raise Unreachable(f"holdshort at {self.url} is unavailable: {failure}.") from None
                time.sleep(max(pauses.pop(0), failure.pause))

    def close(self) -> None:
        while connection := self._take_idle():
            connection.close()

    def _once(self, method: str, path: str, data: bytes | None, timeout: float, *, reuse: bool) -> Any:
        from http.client import HTTPException

        address = self.check_settings()
        idle = self._take_idle() if reuse else None
        connection = idle or self._connect(address)
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        try:
            if connection.sock is None:
                connection.connect()
            connection.sock.settimeout(timeout)
            connection.request(method, address.path + path, data, headers)
            response = connection.getresponse()
            content = response.read()
        except (OSError, HTTPException) as error:
            connection.close()
            if isinstance(error, TimeoutError):
                raise Unreachable(f"holdshort at {self.url} did not answer in time.") from None
            if idle:  # the server may simply have closed it
                return self._once(method, path, data, timeout, reuse=False)
            raise _TryAgain(str(error) or type(error).__name__) from None
        if len(self._idle) < _MOST_IDLE:
            self._idle.append(connection)
        else:
            connection.close()
        return _read(response.status, content, response.getheader("Retry-After", ""))

    def _take_idle(self) -> "HTTPConnection | None":
        if self._pid != os.getpid():  # a forked child must not talk on its parent's sockets
            self._idle, self._pid = deque(), os.getpid()
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _connect(self, address: "SplitResult") -> "HTTPConnection":
        from http.client import HTTPConnection, HTTPSConnection

        if address.scheme == "https":
            return HTTPSConnection(address.hostname or "", address.port or 443, timeout=self._grace, context=self._tls)
        return HTTPConnection(address.hostname or "", address.port or 80, timeout=self._grace)

    @cached_property
    def _tls(self) -> "SSLContext":
        import ssl

        return ssl.create_default_context()


def _read(status: int, content: bytes, retry_after: str) -> Any:
    if status == 429 or status >= 500:
        raise _TryAgain(f"it answered {status}", float(retry_after) if retry_after.isdecimal() else 0.0)
    try:
        body = json.loads(content or "null")
    except ValueError:
        raise ApiError(status, "not_json", "the reply is not JSON. Is HOLDSHORT_URL right?") from None
    if 200 <= status < 300:
        return body
    error = body.get("error") if isinstance(body, dict) else None
    if not isinstance(error, dict):
        raise ApiError(status, "unknown", "the reply is not holdshort's. Is HOLDSHORT_URL right?")
    raise ApiError(status, str(error.get("code")), str(error.get("message")))

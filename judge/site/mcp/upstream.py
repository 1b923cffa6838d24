"""Talking to the server behind the gateway."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import httpx

from holdshort_client.mcp.wire import INTERNAL_ERROR, member
from holdshort_client.review import Json
from judge.backends.connections import Clients, cause_of, key_in
from judge.backends.provider import Down
from judge.site.mcp.admission import Visit
from judge.site.mcp.headers import SESSION, Headers, version_only
from judge.site.mcp.responder import EVENT_STREAM, Refusal, encoded

# None stands for a sign of life on a stream.
Messages = AsyncGenerator[Json | None, None]

_LARGEST_MESSAGE = 16 * 2**20
_SECONDS_TO_CONNECT, _SECONDS_TO_CLOSE = 10, 0.02
# A shorter one is a placeholder, and could be any word or number.
_SHORTEST_KEY = 12
_EMPTY_LINES = (b"\n", b"\r\n", b"\r")
_NOT_RESUMED = "did not resume its answer, and may have run the request"
_clients = Clients()


def is_response(message: Json) -> bool:
    return "result" in message or "error" in message


class Upstream:
    """One request to the server. Its event ids stay here: a client that resumed by one would skip the judging."""

    def __init__(self, visit: Visit) -> None:
        self._visit, self._server = visit, visit.server
        self.status, self.session = 0, visit.upstream_session
        self._last_event_id, self._pause = "", 1.0

    async def messages(self, method: str, headers: Headers, message: Json | None = None) -> Messages:
        """All that it sends back. If `message` is a request, the last is the response."""
        is_request = message is not None and "method" in message and "id" in message
        heard = time.monotonic()
        while True:
            async with aclosing(self._exchange(method, headers, message)) as received:
                async for each in received:
                    if is_request and each and is_response(each):
                        await _finish(received)
                        yield each
                        return
                    heard = time.monotonic() if each else heard
                    yield each
            if not is_request:
                return
            if not self._last_event_id or time.monotonic() - heard > self._server.timeout:
                raise self._failure("ended its answer without a response, and may have run the request")
            # A server may close its stream during long work, and expects to be asked for the rest.
            await asyncio.sleep(self._pause)
            method, message = "GET", None
            headers = {**version_only(headers), "last-event-id": self._last_event_id}

    async def _exchange(self, method: str, headers: Headers, message: Json | None) -> Messages:
        try:
            request = self._request(method, headers, message)
            with _clients.lend() as client:
                async with aclosing(await client.send(request, stream=True)) as response:
                    self.status, self.session = response.status_code, response.headers.get(SESSION, self.session)
                    if response.is_success and response.headers.get("content-type", "").startswith(EVENT_STREAM):
                        yield None
                        async with aclosing(self._events(response)) as events:
                            async for each in events:
                                yield each
                    elif body := await self._whole(response):
                        yield self._parsed(body)
        except (Down, httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL) as error:
            cause = error if isinstance(error, Down) else cause_of(error)
            raise self._failure(_NOT_RESUMED if self._last_event_id else f"was not reached ({cause})") from None
        except httpx.TimeoutException:
            raise self._failure(f"was silent for {self._server.timeout:g} s, and may have run the request") from None
        except httpx.HTTPError as error:
            if not self._last_event_id:
                raise self._failure(f"broke off ({cause_of(error)}), and may have run the request") from None

    def _request(self, method: str, headers: Headers, message: Json | None) -> httpx.Request:
        """Made apart from the client, which would add the cookies that another agent's request brought back."""
        server = self._server
        headers = {**headers, "accept": f"application/json, {EVENT_STREAM}", "user-agent": "holdshort"}
        if message is not None:
            headers["content-type"] = "application/json"
        if self.session:
            headers[SESSION] = self.session
        if server.api_key_env:
            name = server.api_key_header.lower()
            headers[name] = ("Bearer " if name == "authorization" else "") + key_in(server.api_key_env)
        return httpx.Request(
            method,
            server.url,
            headers=[(name.encode(), value.encode("latin-1")) for name, value in headers.items()],
            content=None if message is None else encoded(message),
            extensions={"timeout": httpx.Timeout(server.timeout, connect=_SECONDS_TO_CONNECT).as_dict()},
        )

    async def _whole(self, response: httpx.Response) -> bytes:
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            self._check_size(len(body))
        if not response.is_success:
            raise self._refusal(response, bytes(body))
        # Some servers answer a notification with a word of text.
        return b"" if response.status_code == 202 or response.request.method == "DELETE" else bytes(body)

    async def _events(self, response: httpx.Response) -> Messages:
        """httpx's own reader of lines also breaks at U+2028, which JSON may hold."""
        line, data, last_byte = bytearray(), bytearray(), b""
        async for chunk in response.aiter_bytes():
            # A chunk may end between the two halves of a line's end.
            pieces = chunk.removeprefix(b"\n" if last_byte == b"\r" else b"").splitlines(keepends=True)
            last_byte = chunk[-1:]
            for piece in pieces:
                line += piece
                self._check_size(len(data) + len(line))
                if line in _EMPTY_LINES:
                    yield self._parsed(bytes(data)) if data.strip() else None
                    data.clear()
                if line.endswith(_EMPTY_LINES):
                    data += self._data_in(bytes(line))
                    line.clear()

    def _data_in(self, line: bytes) -> bytes:
        """Also notes what a line says about resuming."""
        field, _, value = line.partition(b":")
        if field == b"id":
            self._last_event_id = value.strip().decode("latin-1")
        elif field == b"retry" and value.strip().isdigit():
            self._pause = min(max(float(value) / 1000, 0.05), self._server.timeout)
        return value if field == b"data" else b""

    def _parsed(self, text: bytes) -> Json:
        if message := self._as_object(text):
            return message
        raise self._failure("sent something that is no JSON-RPC message, and may have run the request")

    def _as_object(self, text: bytes) -> Json:
        """Without the server's credential, which its errors may repeat."""
        key = key_in(self._server.api_key_env) if self._server.api_key_env else ""
        try:
            return member(json.loads(text.replace(key.encode(), b"[secret]") if len(key) >= _SHORTEST_KEY else text))
        except (ValueError, RecursionError):
            return {}

    def _check_size(self, size: int) -> None:
        if size > _LARGEST_MESSAGE:
            raise self._failure("has run the request, but its answer is larger than 16 MB")

    def _refusal(self, response: httpx.Response, body: bytes) -> Refusal:
        status = response.status_code
        if self._last_event_id:  # told that its session is gone, a client may send the call again
            return self._failure(_NOT_RESUMED)
        # Passed on, these would send the client off to sign in, or to another address with its key.
        if status in (401, 403):
            return self._failure(f"refused holdshort's credential with HTTP {status}: check its api_key_env")
        if status < 400:
            return self._failure(f"answered with a redirect, HTTP {status}: set its url to where that leads")
        refusal = self._failure(f"answered HTTP {status}")
        refusal.status, refusal.error = status, member(self._as_object(body), "error") or refusal.error
        refusal.headers = {name: value for name, value in response.headers.items() if name in ("retry-after", "allow")}
        return refusal

    def _failure(self, what: str) -> Refusal:
        return Refusal(502, f"The MCP server {self._visit.name} {what}.", INTERNAL_ERROR)


async def _finish(received: Messages) -> None:
    """A connection can be used again only once its stream has been read to the end."""
    with suppress(TimeoutError, Refusal):
        async with asyncio.timeout(_SECONDS_TO_CLOSE):
            async for _ in received:
                pass

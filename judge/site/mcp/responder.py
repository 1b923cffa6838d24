"""Answering one MCP request: as JSON if the answer is all there is to say, and otherwise as a stream of events."""

import json
from contextlib import suppress
from typing import Any

from holdshort_client.mcp.wire import INVALID_REQUEST
from holdshort_client.review import Json
from judge.site.web.bridge import Send

EVENT_STREAM = "text/event-stream"


class Refusal(Exception):
    """Ends the request with a JSON-RPC error. Once a stream is open, its status can no longer be given."""

    def __init__(self, status: int, message: str, code: int = INVALID_REQUEST, **headers: str) -> None:
        super().__init__(message)
        self.status, self.error = status, {"code": code, "message": message}
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}


def encoded(message: Any) -> bytes:
    """A lone surrogate, which UTF-8 cannot hold, comes out as JSON's own escape."""
    return json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


class Responder:
    def __init__(self, send: Send, accept: str) -> None:
        self.headers = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
        self._send, self._may_stream = send, EVENT_STREAM in accept or "*/*" in accept
        self._is_streaming = self._has_ended = False

    async def stream(self, message: Json | None) -> None:
        """With no message, this only shows the client and any proxy that the request is alive."""
        if self._has_ended or not self._may_stream:
            return
        if not self._is_streaming:
            self._is_streaming = True
            await self._start(200, {"content-type": EVENT_STREAM, "x-accel-buffering": "no"})
        await self._write(_event(message) if message else b": alive\n\n", more=True)

    async def end(self, message: Json | None, status: int = 200) -> None:
        if self._has_ended:
            return
        self._has_ended = True
        if self._is_streaming:
            await self._write(_event(message) if message else b"")
            return
        body = encoded(message) if message else b""
        await self._start(status, {"content-type": "application/json", "content-length": str(len(body))})
        await self._write(body)

    async def _start(self, status: int, headers: dict[str, str]) -> None:
        lines = [(name.encode(), value.encode("latin-1")) for name, value in (self.headers | headers).items()]
        await self._sent({"type": "http.response.start", "status": status, "headers": lines})

    async def _write(self, body: bytes, *, more: bool = False) -> None:
        await self._sent({"type": "http.response.body", "body": body, "more_body": more})

    async def _sent(self, event: Json) -> None:
        # Whether a client that has left cancels its request depends on the protocol's version.
        with suppress(OSError, RuntimeError):
            await self._send(event)


def _event(message: Json) -> bytes:
    return b"event: message\ndata: " + encoded(message) + b"\n\n"

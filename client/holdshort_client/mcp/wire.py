"""JSON-RPC messages, one to a line."""

import contextlib
import json
import threading
from typing import IO, Any

from holdshort_client.review import Json

PARSE_ERROR, INVALID_REQUEST, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32602, -32603
# In the `_meta` of every request, from the protocol's version 2026-07-28 on.
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"


class Writer:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._lock = stream, threading.Lock()

    def send(self, message: Any) -> None:
        self.send_line(json.dumps(message, separators=(",", ":")).encode())

    def send_line(self, line: bytes) -> None:
        # The reader's end is noticed, and acted on, where its own output is read.
        with self._lock, contextlib.suppress(OSError, ValueError):
            self._stream.write(line.rstrip(b"\r\n") + b"\n")
            self._stream.flush()

    def close(self) -> None:
        with self._lock, contextlib.suppress(OSError):
            self._stream.close()


def member(message: Any, *path: str) -> Json:
    """The object at the path, or an empty one."""
    for name in path:
        message = message.get(name) if isinstance(message, dict) else None
    return message if isinstance(message, dict) else {}


def key_of(value: Any) -> str:
    """Ids and tokens may be numbers or strings, and 1 is not "1"."""
    return json.dumps(value, sort_keys=True)


def fault(request_id: Any, code: int, message: str) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}


def blocked(request: Json, text: str) -> Json:
    """A result and not a protocol error, so that the model reads it."""
    result = {"content": [{"type": "text", "text": text}], "isError": True}
    if VERSION_KEY in member(request, "params", "_meta"):
        result["resultType"] = "complete"
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}

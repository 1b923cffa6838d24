import asyncio
import json
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.core.wsgi import get_wsgi_application

from judge.api.errors import TOO_LARGE
from judge.api.replies import WAIT_HEADER
from judge.core.strict_json import MAX_BYTES
from judge.site.web.bridge import Reply, Scope, call_wsgi
from judge.site.web.waiting import WaitingRoom

Receive = Callable[[], Awaitable[dict[str, Any]]]
Send = Callable[[dict[str, Any]], Awaitable[None]]

_THREADS = 8
# Most clients send their whole body before they read. Up to this size it is discarded, so that they see the refusal.
_MOST_DISCARDED = 16 * MAX_BYTES


class _TooLarge(Exception):
    pass


class Application:
    def __init__(self) -> None:
        self._django = get_wsgi_application()
        self._threads = ThreadPoolExecutor(_THREADS, "django")
        self._room = WaitingRoom()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            body = await _read_body(scope, receive)
            if body is None:
                return
            reply = await self._answer(scope, body)
        except _TooLarge:
            headers = {"content-type": ["application/json"], "connection": ["close"]}
            reply = Reply(413, headers, json.dumps(TOO_LARGE).encode())
        reply.headers.setdefault("content-length", [str(len(reply.body))])
        lines = [(name.encode(), value.encode("latin-1")) for name, values in reply.headers.items() for value in values]
        await send({"type": "http.response.start", "status": reply.status, "headers": lines})
        await send({"type": "http.response.body", "body": reply.body})

    async def _answer(self, scope: Scope, body: bytes) -> Reply:
        reply = await self._through_django(scope, body)
        if wait := reply.headers.pop(WAIT_HEADER.lower(), None):
            action_id, uid, seconds = wait[0].split()
            await self._room.wait(int(action_id), float(seconds))
            reread = {**scope, "method": "GET", "path": f"/v1/reviews/{uid}", "query_string": b""}
            return await self._through_django(reread, b"")
        return reply

    async def _through_django(self, scope: Scope, body: bytes) -> Reply:
        return await asyncio.get_running_loop().run_in_executor(self._threads, call_wsgi, self._django, scope, body)


async def _read_body(scope: Scope, receive: Receive) -> bytes | None:
    """None when the client hung up before the end."""
    headers = dict(scope["headers"])
    if int(headers.get(b"content-length", 0)) > (MAX_BYTES if b"expect" in headers else _MOST_DISCARDED):
        raise _TooLarge
    chunks, size, more = [], 0, True
    while more and size <= _MOST_DISCARDED:
        message = await receive()
        if message["type"] == "http.disconnect":
            return None
        size, more = size + len(message.get("body", b"")), message.get("more_body", False)
        if size <= MAX_BYTES:
            chunks.append(message.get("body", b""))
    if size > MAX_BYTES:
        raise _TooLarge
    return b"".join(chunks)

import asyncio
import json
from collections.abc import Callable
from functools import partial
from typing import Any

from django.core.handlers.wsgi import WSGIHandler
from django.db import connection

from judge.api.errors import INTERRUPTED, TOO_LARGE, UNAVAILABLE
from judge.api.replies import REPEAT_HEADER, REREAD, WAIT_HEADER
from judge.site.web.api_handler import ApiHandler
from judge.site.web.bridge import SCOPE_KEYS, Receive, Reply, Scope, Send, call_wsgi
from judge.site.web.heavy import HeavyLane, ProcessLost
from judge.site.web.lanes import Lane, NarrowLane
from judge.site.web.traces import TRACES_PATH, TraceLane
from judge.site.web.upload import BodyTooLarge, read_body
from judge.site.web.waiting import WaitingRoom
from judge.site.web.watchdog import DatabaseSilent, Watchdog, noticing_outages

_LITELLM_ROUTE = "/beta/litellm_basic_guardrail_api"


class Application:
    def __init__(self) -> None:
        self._api, self._site = ApiHandler(), WSGIHandler()
        # Agents have threads of their own, so that no slow page or probe holds them up.
        self._agents = (NarrowLane if connection.vendor == "sqlite" else Lane)("agents")
        self._heavy, self._console, self._probes = HeavyLane(self._api), Lane("console"), Lane("health", threads=1)
        self._room, self._watchdog = WaitingRoom(), Watchdog()
        self._traces = TraceLane(self._api, self._watchdog)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] == TRACES_PATH:
            await self._send(await self._traces.answer(scope, receive), receive, send)
            return
        try:
            body = await read_body(scope, receive)
        except BodyTooLarge:
            await self._send(_error(413, TOO_LARGE, {"connection": ["close"]}), receive, send)
            return
        if body is None:
            return
        if scope["path"].startswith("/mcp/"):
            from judge.site.mcp.gateway import Gateway  # imports httpx

            await Gateway(scope, receive, send, self._reply_to, partial(self._on_thread, scope)).serve(body)
            return
        reply = await self._reply_to(scope, body)
        if REPEAT_HEADER.lower() in reply.headers:
            reply = await self._repeat(scope, body, reply, receive)
        await self._send(reply, receive, send)

    async def _reply_to(self, scope: Scope, body: bytes) -> Reply:
        try:
            return await self._answer(scope, body)
        except DatabaseSilent:
            return _error(503, UNAVAILABLE, {"retry-after": ["1"]})
        except ProcessLost:
            return _error(503, INTERRUPTED, {"retry-after": ["1"]})

    async def _on_thread(self, scope: Scope, work: Callable[[], Any]) -> Any:
        """Database work that is a part of an agent's request."""
        self._watchdog.check()
        caller = dict(scope["headers"]).get(b"authorization")
        return await self._watchdog.result_of(self._agents.start(partial(noticing_outages, work), caller))

    async def _send(self, reply: Reply, receive: Receive, send: Send) -> None:
        if not reply.more:
            reply.headers.setdefault("content-length", [str(len(reply.body))])
        lines = [(name.encode(), value.encode("latin-1")) for name, values in reply.headers.items() for value in values]
        await send({"type": "http.response.start", "status": reply.status, "headers": lines})
        if reply.more:
            await self._stream(reply.more, receive, send)
        await send({"type": "http.response.body", "body": reply.body})

    async def _stream(self, more: Callable[[], bytes], receive: Receive, send: Send) -> None:
        """No thread is held between parts, so a slow download keeps nobody waiting."""
        hung_up = asyncio.ensure_future(receive())
        try:
            while not hung_up.done() and (part := await self._console.start(more)):
                await send({"type": "http.response.body", "body": part, "more_body": True})
        finally:
            hung_up.cancel()

    async def _answer(self, scope: Scope, body: bytes) -> Reply:
        reply = await self._through_django(scope, body)
        if wait := reply.headers.pop(WAIT_HEADER.lower(), None):
            review_id, uid, seconds = wait[0].split()
            await self._room.wait(int(review_id), float(seconds))
            reread = {"method": "GET", "path": f"/v1/reviews/{uid}", "query_string": b"", "extra": {REREAD: True}}
            return await self._through_django(scope | reread, b"")
        return reply

    async def _repeat(self, scope: Scope, body: bytes, reply: Reply, receive: Receive) -> Reply:
        """Until the reply no longer asks for it, or the caller hangs up."""
        hung_up = asyncio.ensure_future(receive())
        try:
            while held := reply.headers.pop(REPEAT_HEADER.lower(), None):
                request_id, seconds, *review_ids = held[0].split()
                waits = [asyncio.ensure_future(self._room.wait(int(each), float(seconds))) for each in review_ids]
                await asyncio.wait([hung_up, *waits], return_when=asyncio.FIRST_COMPLETED)
                for wait in waits:
                    wait.cancel()
                if not hung_up.done():
                    reply = await self._reply_to(scope | {"extra": {REREAD: request_id}}, body)
        finally:
            hung_up.cancel()
        return reply

    async def _through_django(self, scope: Scope, body: bytes) -> Reply:
        self._watchdog.check()
        return await self._watchdog.result_of(self._start(scope, body))

    def _start(self, scope: Scope, body: bytes) -> "asyncio.Future[Reply]":
        headers = dict(scope["headers"])
        key_header = b"x-api-key" if scope["path"] == _LITELLM_ROUTE else b"authorization"
        caller = headers.get(key_header) or headers.get(b"cookie")
        if scope["path"] == "/healthz":
            return self._probes.start(partial(call_wsgi, self._site, scope, body))
        if not scope["path"].startswith(("/v1/review", _LITELLM_ROUTE)):
            return self._console.start(partial(call_wsgi, self._site, scope, body), caller)
        if self._heavy.takes(body, caller):
            return self._heavy.start({key: scope[key] for key in (*SCOPE_KEYS, "extra") if key in scope}, body, caller)
        return self._agents.start(partial(self._heavy.timed, scope, body, caller), caller)


def _error(status: int, body: object, headers: dict[str, list[str]]) -> Reply:
    return Reply(status, {"content-type": ["application/json"], **headers}, json.dumps(body).encode())

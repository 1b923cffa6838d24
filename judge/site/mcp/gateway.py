"""Reading an HTTP request to `/mcp/NAME`, and deciding what becomes of it."""

import asyncio
import json
import logging
from collections.abc import Coroutine
from functools import partial
from typing import Any

from holdshort_client.mcp.tools import refusal_of
from holdshort_client.mcp.wire import INTERNAL_ERROR, PARSE_ERROR, member
from holdshort_client.review import Json
from judge.gateway.inbox.withdrawal import withdraw_calls
from judge.site.mcp.admission import Visit, admit
from judge.site.mcp.asking import Answer, Asker
from judge.site.mcp.call import ToolCall
from judge.site.mcp.exchange import OnThread
from judge.site.mcp.headers import cancels_by_hanging_up, check_agreement
from judge.site.mcp.relay import Relay
from judge.site.mcp.responder import Refusal, Responder
from judge.site.web.bridge import Receive, Scope, Send
from judge.site.web.watchdog import DatabaseSilent

logger = logging.getLogger(__name__)

_METHODS = ("GET", "POST", "DELETE")
# A cancellation may overtake its call, which another process may still be taking in.
_SECONDS_BETWEEN_LOOKS = (0.5, 2, 10, 30)


class Gateway:
    """For one request. `answer` serves holdshort's own routes, and `on_thread` runs what needs the database."""

    def __init__(self, scope: Scope, receive: Receive, send: Send, answer: Answer, on_thread: OnThread) -> None:
        self._scope, self._receive, self._on_thread = scope, receive, on_thread
        self._headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        self._asker, self._client = Asker(answer, scope), Responder(send, self._headers.get("accept", "*/*"))
        self._message: Json = {}

    async def serve(self, body: bytes) -> None:
        try:
            await self._serve(body)
        except Refusal as refusal:
            await self._refuse(refusal)
        except DatabaseSilent:
            await self._refuse(Refusal(503, "holdshort's database is not available.", INTERNAL_ERROR, retry_after="1"))
        except Exception:
            logger.exception("The MCP gateway failed.")
            await self._refuse(Refusal(500, "holdshort failed. Its log says why.", INTERNAL_ERROR))

    async def _serve(self, body: bytes) -> None:
        method, name = self._scope["method"], self._scope["path"].removeprefix("/mcp/").removesuffix("/")
        visit: Visit = await self._on_thread(partial(admit, name, self._headers, self._scope["scheme"]))
        if method not in _METHODS:
            raise Refusal(405, f"MCP has no use for {method}.", allow=", ".join(_METHODS))
        if method == "POST":
            self._read(body)
        message = self._message
        parts = visit, self._headers, message, self._asker, self._client, self._on_thread
        if method == "DELETE":
            await self._end_session(visit, Relay(*parts))
        elif message.get("method") == "notifications/cancelled":
            await self._cancel(visit, Relay(*parts))
        elif seconds := visit.seconds_to_wait:
            raise Refusal(429, "This key is over its limit of requests a minute.", retry_after=str(seconds))
        elif message.get("method") != "tools/call":
            await self._while_connected(Relay(*parts).run(method))
        elif cancels_by_hanging_up(self._headers, message):
            await self._while_connected(ToolCall(*parts).run())
        else:
            await ToolCall(*parts).run()

    def _read(self, body: bytes) -> None:
        """What is sent on is what was read here, never the raw body: two parsers may differ over duplicate keys."""
        try:
            self._message = member(json.loads(body))
        except (ValueError, RecursionError) as error:
            raise Refusal(400, f"The body is not JSON: {error}", PARSE_ERROR) from None
        if not self._message:
            raise Refusal(400, "The body must be one JSON-RPC message. A batch is not taken.")
        check_agreement(self._headers, self._message)
        if fault := refusal_of(self._message):
            raise Refusal(400, fault["error"]["message"], fault["error"]["code"])

    async def _while_connected(self, work: Coroutine[Any, Any, None]) -> None:
        working, hung_up = asyncio.create_task(work), asyncio.ensure_future(self._receive())
        hung_up.add_done_callback(lambda _: working.cancel())
        try:
            await asyncio.wait([working])
        finally:
            hung_up.cancel()
        if not working.cancelled():
            working.result()

    async def _end_session(self, visit: Visit, relay: Relay) -> None:
        if visit.session:
            await self._on_thread(partial(withdraw_calls, visit.agent, visit.call_id_start()))
        if visit.session and not visit.upstream_session:
            await self._client.end(None)
        else:
            await relay.run("DELETE")

    async def _cancel(self, visit: Visit, relay: Relay) -> None:
        request_id = member(self._message, "params").get("requestId", "")
        withdraw = partial(withdraw_calls, visit.agent, visit.call_id_start(request_id))
        if await self._on_thread(withdraw):
            await self._client.end(None, 202)
            return
        await relay.run("POST")
        for seconds in _SECONDS_BETWEEN_LOOKS if visit.session else ():
            await asyncio.sleep(seconds)
            if await self._on_thread(withdraw):
                return

    async def _refuse(self, refusal: Refusal) -> None:
        self._client.headers |= refusal.headers
        await self._client.end(
            {"jsonrpc": "2.0", "id": self._message.get("id"), "error": refusal.error}, refusal.status
        )

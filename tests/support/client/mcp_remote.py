"""Remote MCP servers on one port: the official SDK's in each of its manners, and one that says what it is told to."""

import asyncio
import contextlib
import json
import threading
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.streamable_http import EventMessage, EventStore
from mcp_types import InputRequiredResult, ToolAnnotations
from pydantic import Field
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route

from tests.support.server import eventually, free_port

TOKEN = "upstream-token"
SDK_SERVERS = ("shop", "stateless", "resumable")


class Events(EventStore):
    def __init__(self):
        self.events = []

    async def store_event(self, stream_id, message):
        self.events.append((stream_id, message))
        return str(len(self.events))

    async def replay_events_after(self, last_event_id, send_callback):
        stream_id = self.events[int(last_event_id) - 1][0]
        for number, (stream, message) in enumerate(self.events, 1):
            if number > int(last_event_id) and stream == stream_id and message:
                await send_callback(EventMessage(message, str(number)))
        return stream_id


def shop(ledger):
    server = MCPServer("shop", log_level="CRITICAL")

    @server.tool()
    async def create_refund(
        order_id: str, amount: Annotated[int, Field(json_schema_extra={"x-mcp-header": "Amount"})], context: Context
    ) -> str:
        """Refund an order."""
        ledger.append(amount)
        await context.report_progress(0, 1)
        await context.close_sse_stream()  # only where it can be resumed
        await context.report_progress(1, 1)
        return f"Refunded {amount} on {order_id}."

    @server.tool()
    def get_order(order_id: str) -> dict[str, str]:
        """Look up an order."""
        return {"order_id": "B-2", "status": "shipped"}

    @server.tool(annotations=ToolAnnotations(destructive_hint=True))
    def tidy_up() -> str:
        ledger.append("tidied")
        return "Done."

    @server.tool()
    def held_job(size: int, context: Context) -> str | InputRequiredResult:
        if context.request_state is None:
            return InputRequiredResult(request_state="half way")
        ledger.append((size, context.request_state))
        return "Finished."

    return server


class Remote:
    def __init__(self):
        self.port, self.ledger, self.requests = free_port(), [], []
        # What the scripted server answers to anything but a listing, and its pages of tools.
        self.answer, self.pages = None, [[]]
        manners = {"stateless": {"stateless_http": True, "json_response": True}}
        manners["resumable"] = {"event_store": Events(), "retry_interval": 50}
        self._servers = {name: shop(self.ledger) for name in SDK_SERVERS}
        routes = [
            Mount(f"/{name}", server.streamable_http_app(**manners.get(name, {})))
            for name, server in self._servers.items()
        ]
        routes.append(Route("/scripted/mcp", self._scripted, methods=["GET", "POST", "DELETE"]))
        self._app = Starlette(routes=routes, lifespan=self._lifespan)
        options = {"log_level": "critical", "interface": "asgi3", "timeout_graceful_shutdown": 1}
        self._uvicorn = uvicorn.Server(uvicorn.Config(self._checking_token, port=self.port, **options))

    def __enter__(self):
        self._thread = threading.Thread(target=lambda: asyncio.run(self._uvicorn.serve()), daemon=True)
        self._thread.start()
        eventually(lambda: self._uvicorn.started)
        return self

    def __exit__(self, *error):
        self._uvicorn.should_exit = True
        self._thread.join()

    def url(self, name):
        return f"http://127.0.0.1:{self.port}/{name}/mcp"

    @contextlib.asynccontextmanager
    async def _lifespan(self, app):
        async with contextlib.AsyncExitStack() as stack:
            for server in self._servers.values():
                await stack.enter_async_context(server.session_manager.run())
            yield

    async def _checking_token(self, scope, receive, send):
        app = self._app
        if scope["type"] == "http":
            headers = {name.decode(): value.decode() for name, value in scope["headers"]}
            self.requests.append(headers)
            if f"Bearer {TOKEN}" != headers.get("authorization") and headers.get("x-api-key") != TOKEN:
                app = JSONResponse({"seen": headers}, 401, {"WWW-Authenticate": 'Bearer resource_metadata="elsewhere"'})
        await app(scope, receive, send)

    async def _scripted(self, request):
        message = json.loads(await request.body() or "{}")
        if message.get("method") == "tools/list":
            page = int(message["params"].get("cursor", 0))
            more = {"nextCursor": str(page + 1)} if page + 1 < len(self.pages) else {}
            return JSONResponse({"jsonrpc": "2.0", "id": message["id"], "result": {"tools": self.pages[page], **more}})
        self.ledger.append(message)
        return self.answer

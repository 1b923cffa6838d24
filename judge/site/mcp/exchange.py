"""What a call and any other request share: the two sides, and the way to the gate."""

import secrets
from collections.abc import Awaitable, Callable
from typing import Any

from holdshort_client.mcp.progress import Progress
from holdshort_client.mcp.wire import member
from holdshort_client.review import Json, Review
from judge.site.mcp import headers as mcp_headers
from judge.site.mcp.admission import Visit
from judge.site.mcp.asking import Asker
from judge.site.mcp.responder import Responder
from judge.site.mcp.upstream import Upstream

OnThread = Callable[[Callable[[], Any]], Awaitable[Any]]


class Exchange:
    def __init__(
        self, visit: Visit, headers: dict[str, str], request: Json, asker: Asker, client: Responder, on_thread: OnThread
    ) -> None:
        self._visit, self._request, self._params = visit, request, member(request, "params")
        self._asker, self._client, self._on_thread = asker, client, on_thread
        self._headers, self._upstream = mcp_headers.passed_on(headers), Upstream(visit)
        self._progress = Progress(request)
        self._held: Review | None = None
        self._context: Json = {
            "run_id": visit.run_id or None,
            "context_summary": mcp_headers.unwrapped(headers.get("x-holdshort-task", "")) or None,
            "metadata": {"host": "mcp", "server": visit.name},
        }

    def _step(self, **fields: Any) -> Json:
        # A client that uses a request's id again must not be given the earlier verdict.
        call_id = self._visit.call_id_start(self._request.get("id")) + secrets.token_hex(8)
        step = {**self._context, "call_id": call_id, **fields}
        return {name: value for name, value in step.items() if value is not None}

    async def _check(self, step: Json) -> Review:
        try:
            return await self._asker.check(step, self._hold)
        finally:
            self._held = None

    async def _hold(self, review: Review) -> None:
        self._held = review
        await self._report()

    async def _report(self) -> None:
        if self._held and self._progress.token is not None:
            await self._client.stream(self._progress.waiting_for(self._held))
        else:
            await self._client.stream(None)

"""Any request but a call. It passes as it is, unless its answer holds the result of an earlier call."""

from contextlib import aclosing

from holdshort_client.mcp.results import is_tool_result, to_judge
from holdshort_client.mcp.wire import blocked, member
from holdshort_client.review import Json
from judge.site.mcp import headers as mcp_headers
from judge.site.mcp.admission import new_session
from judge.site.mcp.exchange import Exchange
from judge.site.mcp.tools import learn_from
from judge.site.mcp.upstream import is_response


class Relay(Exchange):
    async def run(self, method: str) -> None:
        request, response = self._request, None
        async with aclosing(self._upstream.messages(method, self._headers, request or None)) as messages:
            async for message in messages:
                if request.get("method") == "initialize" and mcp_headers.SESSION not in self._client.headers:
                    self._client.headers[mcp_headers.SESSION] = new_session(self._visit, self._upstream.session)
                if message:
                    learn_from(self._visit, request, message)
                    await self._check_late_result(message)
                if message and request and is_response(message):
                    response = message
                else:
                    await self._client.stream(message)
        await self._client.end(response, self._upstream.status)

    async def _check_late_result(self, message: Json) -> None:
        """A call that ran as a task has its result fetched, or announced, later."""
        for holder in (message, member(message, "result"), member(message, "params")):
            if is_tool_result(result := member(holder, "result")):
                step = self._step(point="after_tool_call", action="mcp_task", params={}, result=to_judge(result))
                checked = await self._check(step)
                if not checked.allowed:
                    holder["result"] = blocked({"id": None, **self._request}, checked.feedback)["result"]

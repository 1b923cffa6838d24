"""One `tools/call`: judged, held if need be, forwarded, and its result judged."""

import asyncio
import time
from contextlib import aclosing
from functools import partial

from holdshort_client.mcp.progress import PROGRESS_EVERY
from holdshort_client.mcp.results import add_note, is_tool_result, to_judge
from holdshort_client.mcp.tools import definitions
from holdshort_client.mcp.wire import blocked, member
from holdshort_client.review import Json, Review
from judge.gateway.inbox.rounds import allow_next_round, begin_round
from judge.site.mcp import headers as mcp_headers
from judge.site.mcp.exchange import Exchange
from judge.site.mcp.rounds import Ticket
from judge.site.mcp.tools import learn_from, tools_including
from judge.site.mcp.upstream import is_response


class ToolCall(Exchange):
    async def run(self) -> None:
        keeping_alive = asyncio.create_task(self._keep_alive())
        try:
            response = await self._answer_call()
        finally:
            keeping_alive.cancel()
        await self._client.end(response and {**response, "id": self._request["id"]}, 200 if response else 202)

    async def _answer_call(self) -> Json | None:
        """A call that was cancelled gets no response."""
        name, params = self._params["name"], dict(self._params)
        tools = await tools_including(name, self._visit, self._headers, self._request)
        step = self._step(action=name, params=params.get("arguments") or {}, tools=definitions(tools, name))
        review = await self._earlier_round(step, params) or await self._check(step)
        if not review.allowed:
            return self._stopped_by(review)
        if review.edits:
            params["arguments"] = review.params
        response = await self._forward(params, member(tools, name, "inputSchema"))
        result = member(response, "result")
        if result.get("resultType") == "input_required":
            await self._add_ticket(result, review)
        if is_tool_result(result) or "error" in response:
            # Hosts show their model an error's text too.
            said = to_judge(result) if is_tool_result(result) else {"error": response["error"]}
            ran = {**step, "call_id": review.reply["call_id"], "params": review.params}
            checked = await self._check({**ran, "point": "after_tool_call", "result": said})
            # In shadow nothing is stopped, not even for want of a verdict.
            if not checked.allowed and (checked.id or review.reply["mode"] != "shadow"):
                return self._stopped_by(checked)
        if review.edits and is_tool_result(result):
            add_note(result, review.feedback, member(tools, name, "outputSchema"))
        return response

    def _stopped_by(self, review: Review) -> Json | None:
        return None if review.reply.get("withdrawn") else blocked(self._request, review.feedback)

    async def _forward(self, params: Json, schema: Json) -> Json:
        """Streams what the server says meanwhile, and returns its response."""
        headers = mcp_headers.mirroring(self._headers, schema, member(params, "arguments"))
        response: Json = {}
        async with aclosing(self._upstream.messages("POST", headers, {**self._request, "params": params})) as messages:
            async for message in messages:
                if message and is_response(message):
                    response = message
                elif message:
                    learn_from(self._visit, self._request, message)
                    is_progress = self._progress.is_about_this_call(message)
                    await self._client.stream(self._progress.continued(message) if is_progress else message)
        return response

    async def _earlier_round(self, step: Json, params: Json) -> Review | None:
        """The review that allowed this very call, if it comes back with a ticket. That is taken out of `params`."""
        ticket = Ticket.from_state(params.get("requestState"))
        if ticket is None:
            return None
        params["requestState"] = ticket.state
        if ticket.state is None:
            del params["requestState"]
        begin = partial(begin_round, self._visit.agent, ticket.review_id, ticket.attempt_id, step)
        if ticket.is_in_time and await self._on_thread(begin):
            return await self._asker.read(step, ticket.review_id)
        return None

    async def _add_ticket(self, result: Json, review: Review) -> None:
        attempt_id = await self._on_thread(partial(allow_next_round, review.id))
        until = time.time() + self._visit.policy.reviews.timeout
        result["requestState"] = Ticket(review.id, attempt_id, until, result.get("requestState")).as_state()

    async def _keep_alive(self) -> None:
        while True:
            await asyncio.sleep(PROGRESS_EVERY)
            await self._report()

"""Middleware for LangChain's `create_agent`."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Collection
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langgraph.prebuilt.tool_node import ToolCallRequest

from holdshort_client.adapters import langchain_calls as shared
from holdshort_client.adapters.calls import Calls
from holdshort_client.chat import text_of
from holdshort_client.gate import Holdshort
from holdshort_client.review import Review

_REMEMBERED_PROMPTS = 1000


class HoldshortMiddleware(AgentMiddleware[Any, Any]):
    """List it last, so that it sees the arguments as other middleware has left them."""

    def __init__(self, gate: Holdshort, *, durable: bool = False, low_risk: Collection[str] = ()) -> None:
        super().__init__()
        self._calls = Calls(gate, durable, low_risk)
        # The system prompt is not part of the graph's state, so it is kept here, by the calls that it led to.
        self._prompts: OrderedDict[str | None, str] = OrderedDict()

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse]
    ) -> ModelResponse:
        return self._remember(request, handler(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        return self._remember(request, await handler(request))

    def wrap_tool_call(self, request: ToolCallRequest, handler: shared.Handler) -> shared.Output:
        while shared.pause_if_pending(self._calls, reviews := self._ask(request)):
            pass
        return shared.run_tool(self._calls, reviews[0], request, handler)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: shared.AsyncHandler) -> shared.Output:
        while shared.pause_if_pending(self._calls, reviews := await self._calls.gate.awaited(self._ask, request)):
            pass
        return await shared.arun_tool(self._calls, reviews[0], request, handler)

    def _ask(self, request: ToolCallRequest) -> list[Review]:
        runtime, system = request.runtime, self._prompts.get(request.tool_call["id"], "")
        tools = {tool.name: tool for tool in (*runtime.tools, request.tool) if tool}
        context = shared.context_of(request.state, tools.values(), runtime.config, "messages", system)
        return shared.ask_all(self._calls, [request.tool_call], context, runtime.config)

    def _remember(self, request: ModelRequest[Any], response: ModelResponse) -> ModelResponse:
        for message in response.result:
            for call in getattr(message, "tool_calls", []):
                self._prompts[call["id"]] = text_of(request.system_message and request.system_message.content)
                if len(self._prompts) > _REMEMBERED_PROMPTS:
                    self._prompts.popitem(last=False)
        return response

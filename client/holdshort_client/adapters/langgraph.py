"""A `ToolNode` for plain LangGraph, and resuming a graph that waits for a person."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from langchain_core.messages import SystemMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command, StateSnapshot

from holdshort_client.adapters import langchain_calls as shared
from holdshort_client.adapters.calls import Calls
from holdshort_client.chat import text_of
from holdshort_client.errors import ToolRejected
from holdshort_client.gate import Holdshort
from holdshort_client.review import Review

_asked: ContextVar[list[tuple[Any, Review]]] = ContextVar("holdshort_asked")


class GuardedToolNode(ToolNode):
    """A resumed node starts again from its top, so every call of the turn is decided before any of them runs.

    `system_prompt`, as text or as a function of the state, is for graphs that keep theirs out of the messages.
    """

    def __init__(
        self,
        gate: Holdshort,
        tools: Sequence[Any],
        *,
        durable: bool = False,
        low_risk: Collection[str] = (),
        system_prompt: str | SystemMessage | Callable[[Any], str | SystemMessage] = "",
        **options: Any,
    ) -> None:
        super().__init__(tools, wrap_tool_call=self._run, awrap_tool_call=self._arun, **options)
        self._calls = Calls(gate, durable, low_risk)
        self._system_prompt = system_prompt

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        while shared.pause_if_pending(self._calls, reviews := self._ask(input, config)):
            pass
        with self._decided(input, reviews):
            return super().invoke(input, config, **kwargs)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        while shared.pause_if_pending(self._calls, reviews := await self._calls.gate.awaited(self._ask, input, config)):
            pass
        with self._decided(input, reviews):
            return await super().ainvoke(input, config, **kwargs)

    def _ask(self, input: Any, config: RunnableConfig | None) -> list[Review]:
        config = ensure_config(config)
        state = self._extract_state(input, config)
        prompt = self._system_prompt(state) if callable(self._system_prompt) else self._system_prompt
        system = prompt if isinstance(prompt, str) else text_of(prompt.content)
        context = shared.context_of(state, self.tools_by_name.values(), config, self._messages_key, system)
        return shared.ask_all(self._calls, self._parse_input(input)[0], context, config)

    @contextmanager
    def _decided(self, input: Any, reviews: list[Review]) -> Iterator[None]:
        # Raised out here, where `handle_tool_errors` cannot turn the end of the run into one more tool message.
        for review in reviews:
            if review.decision == "terminate":
                raise ToolRejected(review)
        token = _asked.set(list(zip(self._parse_input(input)[0], reviews, strict=True)))
        try:
            yield
        finally:
            _asked.reset(token)

    def _run(self, request: ToolCallRequest, handler: shared.Handler) -> shared.Output:
        return shared.run_tool(self._calls, _review_of(request), request, handler)

    async def _arun(self, request: ToolCallRequest, handler: shared.AsyncHandler) -> shared.Output:
        return await shared.arun_tool(self._calls, _review_of(request), request, handler)


def resume_command(state: StateSnapshot) -> Command[Any] | None:
    """The input that wakes what holdshort has paused, from `graph.get_state(config)`. None if nothing is paused."""
    paused = [each for task in state.tasks if task.result is None for each in task.interrupts]
    ours = {each.id: True for each in paused if isinstance(each.value, dict) and "holdshort" in each.value}
    return Command(resume=ours) if ours else None


def _review_of(request: ToolCallRequest) -> Review:
    return next(review for call, review in _asked.get() if call == request.tool_call)

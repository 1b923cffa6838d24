"""The OpenAI Agents SDK: function tools, MCP tools and handoffs."""

import copy
import json
import math
from collections.abc import Callable, Collection
from typing import Any, NamedTuple, TypeVar

from agents import (
    Agent,
    AgentsException,
    FunctionTool,
    Handoff,
    RunContextWrapper,
    RunState,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    handoff,
)
from agents.tool import invoke_function_tool
from agents.tool_context import ToolContext

from holdshort_client.adapters.agents_context import context_of, note_handoff, notes_of, recording
from holdshort_client.adapters.calls import Call, Calls, with_note
from holdshort_client.asking import log
from holdshort_client.delegation import Link
from holdshort_client.errors import HandoffRejectedError, ToolRejected
from holdshort_client.gate import Holdshort
from holdshort_client.review import Review

Guardable = TypeVar("Guardable", FunctionTool, Handoff[Any, Any])

_MARK = "holdshort"


class _Mark(NamedTuple):
    """On the function that stands in for a tool's or a handoff's own."""

    calls: Calls
    original: Any


class RunTerminated(ToolRejected, AgentsException):
    """The SDK lets only its own kind of exception out of a run unwrapped."""

    run_data = None


def guard_agent(
    gate: Holdshort, agent: Agent[Any], *, durable: bool = False, low_risk: Collection[str] = ()
) -> Agent[Any]:
    """Guards the agent in place, with every agent that it can hand off to and that has no gate of its own.

    A later call for the same agent replaces the earlier one.
    """
    _AgentGuard(Calls(gate, durable, low_risk), agent, lender=None).install()
    return agent


async def release_decided(state: RunState[Any]) -> bool:
    """Wakes the paused calls that have been decided, and says whether that was all of holdshort's."""
    waiting = False
    for item in state.get_interruptions():
        guard: _AgentGuard | None = getattr(item.agent, "holdshort", None)
        if guard and item.name in guard.pausing:
            call = Call(item.call_id or "", item.name or "", _arguments(item.arguments or ""))
            review = await guard.ask(RunContextWrapper(None), call)
            if review.pending or not review.reply:  # in an outage, the decision is not known
                waiting = True
            else:
                state.approve(item)  # this only lets the call reach the gate's verdict
    return not waiting


class _AgentGuard:
    """`lender` is the guard of the agent whose handoff led here, when nobody gave this agent a gate."""

    def __init__(self, calls: Calls, agent: Agent[Any], lender: "_AgentGuard | None") -> None:
        self._calls, self._agent, self._awaited = calls, agent, calls.gate.awaited
        self._lender = lender
        self._replaces: _AgentGuard | None = getattr(agent, "holdshort", None)
        self._own_class: type[Agent[Any]] = self._replaces._own_class if self._replaces else type(agent)
        self._mcp_tools: list[Any] = []
        self._warned: set[str] = set()
        self.pausing: set[str] = set()

    def install(self) -> None:
        agent, own_class = self._agent, self._own_class

        async def get_mcp_tools(instance: Agent[Any], run: RunContextWrapper[Any]) -> list[Any]:
            self._mcp_tools = [self._tool(tool) for tool in await own_class.get_mcp_tools(instance, run)]
            return self._mcp_tools

        async def get_all_tools(instance: Agent[Any], run: RunContextWrapper[Any]) -> list[Any]:
            self.cover(instance)
            return await own_class.get_all_tools(instance, run)

        # A subclass, so that `agent.clone()` stays guarded too.
        members = {"get_mcp_tools": get_mcp_tools, "get_all_tools": get_all_tools, "holdshort": self}
        agent.__class__ = type(own_class.__name__, (own_class,), members)
        agent.hooks = recording(agent.hooks)
        self.cover(agent)

    def cover(self, agent: Agent[Any]) -> None:
        """Runs before each turn, since tools and handoffs can be added later, or be given to a clone."""
        guards: dict[str, Callable[[Any], Any]] = {"tools": self._tool, "handoffs": self._handoff}
        for name, guard in guards.items():
            given = getattr(agent, name)
            guarded = [guard(each) for each in given]
            if any(new is not old for new, old in zip(guarded, given, strict=True)):
                setattr(agent, name, guarded)

    async def ask(self, run: RunContextWrapper[Any], call: Call) -> Review:
        context = context_of(run, self._agent, self._mcp_tools)
        # A resumed run has no history to tell reused ids apart by.
        return await self._awaited(self._calls.ask, call, context, count_reuses=False)

    def _tool(self, tool: Any) -> Any:
        if not isinstance(tool, FunctionTool):
            if (name := str(getattr(tool, "name", tool))) not in self._warned:
                log.warning("holdshort cannot guard %s: the SDK has no hook before it runs.", name)
            self._warned.add(name)
            return tool
        if self._has_guarded(tool.on_invoke_tool):
            return tool
        tool = _unguarded(tool)
        inner = getattr(tool, "_agent_instance", None)  # the SDK has no public way to tell
        if inner is not None and not hasattr(inner, "holdshort"):
            log.warning("The agent behind the tool %s is not guarded. Call guard_agent on it first.", tool.name)

        async def needs_approval(run: RunContextWrapper[Any], params: dict[str, Any], call_id: str) -> bool:
            return (await self.ask(run, Call(call_id, tool.name, params))).pending

        async def invoke(run: ToolContext[Any], arguments: str) -> Any:
            return await self._invoke(tool, run, arguments)

        guarded = copy.copy(tool)
        guarded.on_invoke_tool, guarded.timeout_seconds = invoke, None  # the tool's own limit leaves out the waiting
        vars(invoke)[_MARK] = _Mark(self._calls, tool)
        guarded.tool_input_guardrails = [
            *(tool.tool_input_guardrails or []),
            ToolInputGuardrail(self._decide, "holdshort"),
        ]
        if self._calls.durable and tool.needs_approval is False:
            guarded.needs_approval = needs_approval
            self.pausing.add(tool.name)
        return guarded

    async def _decide(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        run = data.context
        review = await self._review(run, run.tool_arguments)
        if not review.allowed:
            return ToolGuardrailFunctionOutput.reject_content(_refusal(review))
        notes_of(run).reviews[self._calls.gate, run.tool_call_id] = review
        return ToolGuardrailFunctionOutput.allow()

    async def _review(self, run: ToolContext[Any], arguments: str) -> Review:
        """The guardrail may run twice, and the tool comes after it, so one review is passed along."""
        known = notes_of(run).reviews.pop((self._calls.gate, run.tool_call_id), None)
        call = Call(run.tool_call_id, run.tool_name, _arguments(arguments))
        if known and (known.action, known.step["params"]) == (call.name, call.params):
            return known
        return await self._awaited(self._calls.gate.follow, await self.ask(run, call))

    async def _invoke(self, tool: FunctionTool, run: ToolContext[Any], arguments: str) -> Any:
        review = await self._awaited(self._calls.settle, await self._review(run, arguments))
        if not review.allowed:
            return _refusal(review)
        if review.edits:
            arguments = json.dumps(review.params)
        with self._calls.gate.running(review):
            result = await invoke_function_tool(function_tool=tool, context=run, arguments=arguments)
        checked = await self._awaited(self._calls.check_result, review, result)
        return with_note(result, review) if checked.allowed else _refusal(checked)

    def _handoff(self, given: Agent[Any] | Handoff[Any, Any]) -> Handoff[Any, Any]:
        original = given if isinstance(given, Handoff) else handoff(given)
        if self._has_guarded(original.on_invoke_handoff):
            return original
        original = _unguarded(original)

        async def invoke(run: RunContextWrapper[Any], arguments: str) -> Agent[Any]:
            fields = self._calls.fields(context_of(run, self._agent, self._mcp_tools))
            payload = _arguments(arguments)
            fields.update({"result": payload} if payload else {}, point="handoff", wait=math.inf)
            review = await self._calls.gate.acheck(self._agent.name, {"to": original.agent_name}, **fields)
            if not review.allowed:
                raise HandoffRejectedError(review, payload)
            if review.id:
                note_handoff(run, Link(self._calls.gate.url, review.id, self._agent.name))
            return self._lend_to(await original.on_invoke_handoff(run, arguments))

        def explain(run: RunContextWrapper[Any], error: Exception) -> Any:
            if isinstance(error, HandoffRejectedError) and error.decision != "terminate":
                return error.review.feedback
            if original.failure_error_function and not isinstance(error, HandoffRejectedError):
                return original.failure_error_function(run, error)
            raise error

        # A run that is restored from its state starts at the target, without passing through the handoff again.
        if isinstance(target := original._agent_ref and original._agent_ref(), Agent):
            self._lend_to(target)
        guarded = copy.copy(original)
        guarded.on_invoke_handoff, guarded.failure_error_function = invoke, explain
        vars(invoke)[_MARK] = _Mark(self._calls, original)
        return guarded

    def _lend_to(self, target: Agent[Any]) -> Agent[Any]:
        guard: _AgentGuard | None = getattr(target, "holdshort", None)
        if guard is None or (self._replaces and guard._lender is self._replaces and target is not self._agent):
            _AgentGuard(self._calls, target, lender=self).install()
        return target

    def _has_guarded(self, invoke: Any) -> bool:
        """A wrapper around one of ours counts too, if it was made with `functools.wraps`."""
        mark: _Mark | None = getattr(invoke, _MARK, None)
        if mark is None:
            return False
        return mark.calls.gate is self._calls.gate if hasattr(invoke, "__wrapped__") else mark.calls is self._calls


def _unguarded(guarded: Guardable) -> Guardable:
    """A copy without another guard's hooks. One that somebody has wrapped keeps them, and so asks both gates."""
    invoke = guarded.on_invoke_tool if isinstance(guarded, FunctionTool) else guarded.on_invoke_handoff
    mark: _Mark | None = getattr(invoke, _MARK, None)
    if mark is None or hasattr(invoke, "__wrapped__"):
        return guarded
    plain = copy.copy(guarded)
    if isinstance(plain, FunctionTool):
        plain.on_invoke_tool, plain.timeout_seconds = mark.original.on_invoke_tool, mark.original.timeout_seconds
        plain.tool_input_guardrails = [each for each in plain.tool_input_guardrails or [] if each.name != "holdshort"]
        if getattr(plain.needs_approval, "__module__", None) == __name__:
            plain.needs_approval = mark.original.needs_approval
    else:
        plain.on_invoke_handoff = mark.original.on_invoke_handoff
        plain.failure_error_function = mark.original.failure_error_function
    return plain


def _arguments(text: str) -> Any:
    """Text that holds no JSON object is sent as it is, for the gate to refuse."""
    try:
        values = json.loads(text or "{}")
    except ValueError:
        return text
    return values if isinstance(values, dict) else text


def _refusal(review: Review) -> str:
    if review.decision == "terminate":
        raise RunTerminated(review)
    return review.feedback

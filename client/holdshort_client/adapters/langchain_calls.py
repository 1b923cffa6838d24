"""What the LangChain middleware and the LangGraph node share."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.messages import BaseMessage, ToolCall, ToolMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.errors import ParentCommand
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command, interrupt

from holdshort_client.adapters.calls import Call, Calls, Context, digest, refusal, summary
from holdshort_client.chat import call_message, result_message, text_of
from holdshort_client.delegation import Link, back_at
from holdshort_client.review import Json, Review

Output = ToolMessage | Command[Any]
Handler = Callable[[ToolCallRequest], Output]
AsyncHandler = Callable[[ToolCallRequest], Awaitable[Output]]

_HANDOFF = "holdshort_handoff"
_ROLES = {"human": "user", "system": "system", "ai": "assistant", "AIMessageChunk": "assistant"}


def context_of(state: Any, tools: Iterable[BaseTool], config: RunnableConfig, key: str, system: str = "") -> Context:
    held = state.get(key) if isinstance(state, Mapping) else getattr(state, key, state)
    history = [each for each in held if not _is_call(each)] if isinstance(held, list) else []
    messages = convert_to_messages(history)
    thread = str(config.get("configurable", {}).get("thread_id", ""))
    chat = [{"role": "system", "content": system}] if system else []
    chat += [each for message in messages for each in _as_chat(message)]
    definitions = [convert_to_openai_tool(tool) for tool in tools]
    first_id, metadata = messages[0].id if messages else None, {"thread_id": thread} if thread else {}
    handoffs = _handoffs(messages, _agent_with(each["function"]["name"] for each in definitions))
    return Context(chat, definitions, thread, first_id, metadata, handoffs)


def _agent_with(tool_names: Iterable[str]) -> str:
    """A graph's agents need have no names, but they differ in their tools."""
    return digest(sorted(set(tool_names)))


def _handoffs(messages: Sequence[BaseMessage], agent: str) -> list[Link]:
    links: list[Link] = []
    for message in messages:
        if message.type == "human":
            links = []
        elif mark := message.response_metadata.get(_HANDOFF):
            links = [*back_at(links, mark[-1]), Link(*mark)]
    return back_at(links, agent)


def ask_all(calls: Calls, tool_calls: Sequence[ToolCall], context: Context, config: RunnableConfig) -> list[Review]:
    resumed = _is_resumed(config)
    asked = [Call(each["id"] or "", each["name"], each["args"]) for each in tool_calls]
    return [calls.ask(call, context, resumed=resumed) for call in asked]


def pause_if_pending(calls: Calls, reviews: Sequence[Review]) -> bool:
    """Whether to ask again. The value that the graph is resumed with counts for nothing: only the gate decides."""
    waiting = [summary(review) for review in reviews if review.pending and calls.durable]
    if waiting:
        interrupt({"holdshort": waiting})
    return bool(waiting)


def run_tool(calls: Calls, asked: Review, request: ToolCallRequest, handler: Handler) -> Output:
    review = calls.settle(asked)
    if not review.allowed:
        return _stopped(review, request)
    with _running(calls, review, request):
        output = handler(_edited(review, request))
    return _checked(calls, review, request, output)


async def arun_tool(calls: Calls, asked: Review, request: ToolCallRequest, handler: AsyncHandler) -> Output:
    review = await calls.gate.awaited(calls.settle, asked)
    if not review.allowed:
        return _stopped(review, request)
    with _running(calls, review, request):
        output = await handler(_edited(review, request))
    return await calls.gate.awaited(_checked, calls, review, request, output)


@contextmanager
def _running(calls: Calls, review: Review, request: ToolCallRequest) -> Iterator[None]:
    try:
        with calls.gate.running(review):
            yield
    except ParentCommand as leaving:  # how a tool's Command(graph=Command.PARENT) may come out
        _mark_handoff(calls, review, request, leaving.args[0])
        raise


def _mark_handoff(calls: Calls, review: Review, request: ToolCallRequest, output: Output) -> None:
    """The next agent runs in another node, or another process, so the link travels in the messages."""
    message = _answer_in(output, request)
    if message and review.id and isinstance(output, Command) and output.goto:
        sender = _agent_with(each["function"]["name"] for each in review.step.get("tools") or [])
        message.response_metadata[_HANDOFF] = [calls.gate.url, review.id, sender]


def _edited(review: Review, request: ToolCallRequest) -> ToolCallRequest:
    return request.override(tool_call={**request.tool_call, "args": review.params}) if review.edits else request


def _checked(calls: Calls, review: Review, request: ToolCallRequest, output: Output) -> Output:
    message = _answer_in(output, request)
    if message is None:
        return output
    text = text_of(message.content)
    checked = calls.check_result(review, {"error": text} if message.status == "error" else text)
    if not checked.allowed:
        return _stopped(checked, request)
    _mark_handoff(calls, review, request, output)
    if review.edits and isinstance(message.content, str):
        message.content += f"\n\n{review.feedback}"
    elif review.edits and isinstance(message.content, list):
        message.content.append({"type": "text", "text": review.feedback})
    return output


def _answer_in(output: Output, request: ToolCallRequest) -> ToolMessage | None:
    update = getattr(output, "update", None)
    found = update.get("messages", []) if isinstance(update, dict) else [output]
    own_id = request.tool_call["id"]
    return next((each for each in found if isinstance(each, ToolMessage) and each.tool_call_id == own_id), None)


def _stopped(review: Review, request: ToolCallRequest) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(refusal(review), tool_call_id=call["id"], name=call["name"], status="error")


def _is_resumed(config: RunnableConfig) -> bool:
    """Whether this very task was interrupted before. LangGraph tells only through its scratchpad."""
    pad = config.get("configurable", {}).get("__pregel_scratchpad")
    return pad is not None and bool(pad.resume or pad.get_null_resume(False) is not None)


def _is_call(entry: Any) -> bool:
    return isinstance(entry, dict) and entry.get("type") == "tool_call"


def _as_chat(message: BaseMessage) -> list[Json]:
    text = text_of(message.content)
    if isinstance(message, ToolMessage):
        return [result_message(message.tool_call_id, text)]
    said = [{"role": _ROLES.get(message.type, "assistant"), "content": text}] if text else []
    return said + [call_message(each["id"], each["name"], each["args"]) for each in getattr(message, "tool_calls", [])]

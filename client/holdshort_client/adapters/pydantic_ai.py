"""A capability for Pydantic AI."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from pydantic_ai import ApprovalRequired, DeferredToolRequests, DeferredToolResults, RunContext, ToolDefinition
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import ModelMessage, ToolCallPart, ToolReturn

from holdshort_client.adapters.calls import Call, Calls, Context, definition, refusal, summary, with_note
from holdshort_client.adapters.pydantic_arguments import about_to_run, validated
from holdshort_client.chat import call_message, result_message, text_of
from holdshort_client.gate import Holdshort
from holdshort_client.review import Json, Review
from holdshort_client.values.edits import patched

_ROLES = {"system-prompt": "system", "user-prompt": "user", "text": "assistant"}
# While a tool is wrapped: its reviews, and what has to be closed once it has run.
_allowed: ContextVar[tuple[list[Review], ExitStack]] = ContextVar("holdshort_allowed")


@dataclass
class HoldshortCapability(AbstractCapability[Any]):
    gate: Holdshort
    durable: bool = False
    low_risk: Collection[str] = ()

    def get_ordering(self) -> CapabilityOrdering:
        """After the other capabilities, since any of them may change the arguments."""
        return CapabilityOrdering(position="innermost")

    async def before_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Json
    ) -> Json:
        calls, awaited = Calls(self.gate, self.durable, self.low_risk), self.gate.awaited
        asked = Call(call.tool_call_id, call.tool_name, about_to_run(ctx, call, tool_def, args))
        review = await awaited(calls.ask, asked, _context(ctx), resumed=ctx.tool_call_approved)
        if review.pending and self.durable:
            raise ApprovalRequired(metadata={"holdshort": summary(review)})
        review = await awaited(calls.settle, review)
        if not review.allowed:
            raise ToolFailed(refusal(review))
        if wrapped := _allowed.get(None):
            allowed, until_it_has_run = wrapped
            allowed.append(review)
            until_it_has_run.enter_context(self.gate.running(review))
        return _edited(ctx, review, args) if review.edits else args

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Json, handler: Any
    ) -> Any:
        allowed: list[Review] = []
        with ExitStack() as until_it_has_run:
            until_it_has_run.callback(_allowed.reset, _allowed.set((allowed, until_it_has_run)))
            result = await handler(args)
        if not allowed:  # another capability has answered in the tool's place
            return result
        review, calls = allowed[-1], Calls(self.gate, self.durable, self.low_risk)
        checked = await self.gate.awaited(calls.check_result, review, getattr(result, "return_value", result))
        if not checked.allowed:
            raise ToolFailed(refusal(checked))
        if not isinstance(result, ToolReturn):
            return with_note(result, review)
        result.return_value = with_note(result.return_value, review)
        return result


def resume_results(requests: DeferredToolRequests) -> DeferredToolResults:
    """Wakes the calls that holdshort deferred. This approves nothing: each is put to the gate again."""
    ours = [call_id for call_id, notes in requests.metadata.items() if "holdshort" in notes]
    return DeferredToolResults(approvals=dict.fromkeys(ours, True))


def _edited(ctx: RunContext[Any], review: Review, args: Json) -> Json:
    edited = validated(ctx, review.action, review.params)
    return patched(args, review.edits) if edited is None else edited


def _context(ctx: RunContext[Any]) -> Context:
    given = (getattr(message, "instructions", None) for message in reversed(ctx.messages))
    instructions = next(filter(None, given), None)
    chat = [{"role": "system", "content": instructions}] if instructions else []
    chat += [each for message in ctx.messages for each in _as_chat(message)]
    tools = [definition(each.name, each.description, each.parameters_json_schema) for each in ctx.tools.values()]
    return Context(chat, tools, ctx.conversation_id, ctx.run_id)


def _as_chat(message: ModelMessage) -> Iterator[Json]:
    part: Any
    for part in message.parts:
        if part.part_kind in _ROLES:
            yield {"role": _ROLES[part.part_kind], "content": text_of(part.content)}
        elif part.part_kind in ("tool-call", "builtin-tool-call"):
            yield call_message(part.tool_call_id, part.tool_name, part.args)
        elif part.part_kind in ("tool-return", "builtin-tool-return"):
            yield result_message(part.tool_call_id, part.model_response_str())
        elif part.part_kind == "retry-prompt" and part.tool_name:
            yield result_message(part.tool_call_id, part.model_response())

"""A capability for Pydantic AI."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic_ai import ApprovalRequired, DeferredToolRequests, DeferredToolResults, RunContext, ToolDefinition
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import ModelMessage, ToolCallPart, ToolReturn

from holdshort_client.adapters.calls import Call, Calls, Context, definition, refusal, summary, with_note
from holdshort_client.chat import call_message, result_message, text_of
from holdshort_client.edits import patched
from holdshort_client.gate import Holdshort
from holdshort_client.review import Json, Review

_ROLES = {"system-prompt": "system", "user-prompt": "user", "text": "assistant"}


@dataclass
class HoldshortCapability(AbstractCapability[Any]):
    gate: Holdshort
    durable: bool = False
    low_risk: Collection[str] = ()

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Json, handler: Any
    ) -> Any:
        calls, awaited = Calls(self.gate, self.durable, self.low_risk), self.gate.awaited
        review = await awaited(calls.ask, Call(call.tool_call_id, call.tool_name, call.args_as_dict()), _context(ctx))
        if review.pending and self.durable:
            raise ApprovalRequired(metadata={"holdshort": summary(review)})
        review = await awaited(calls.settle, review)
        if not review.allowed:
            raise ToolFailed(refusal(review))
        result = await handler(_edited(ctx, review, args) if review.edits else args)
        checked = await awaited(calls.check_result, review, getattr(result, "return_value", result))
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


def _edited(ctx: RunContext[Any], review: Review, args: Json) -> Any:
    tools = ctx.tool_manager.tools if ctx.tool_manager else None
    if not tools or review.action not in tools:
        return patched(args, review.edits)
    return tools[review.action].args_validator.validate_python(review.params, context=ctx.validation_context)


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

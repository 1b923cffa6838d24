"""A run's earlier steps, standing in for the messages that a request left out."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from judge.core.conversation import Call, read_conversation
from judge.core.parsing.strict_json import as_text, canonical
from judge.core.request import Request, read_arguments
from judge.core.shortening import CUT_KEY, short_arguments
from judge.core.vocabulary import Point

if TYPE_CHECKING:
    from judge.core.light.injection.gist import Gist

# How many of a run's latest steps are read, besides the latest earlier one that had messages or a summary.
RECALLED_STEPS = 60
# How the id of a call starts that was a stored step, and not a part of some step's messages.
RECALLED_ID = "recalled-"


@dataclass(frozen=True)
class PastStep:
    body: dict[str, Any]
    allowed: bool
    # If its result was too long to be read whole: what gives its gist.
    gist: "Callable[[], Gist] | None" = None


def recall(request: Request, steps: Sequence[PastStep]) -> Request:
    """The request, with a conversation rebuilt from `steps`, which come oldest first."""
    start = max((index for index, step in enumerate(steps) if step.body.get("messages")), default=0)
    messages = list(steps[start].body.get("messages") or [])
    summary = ""
    started: dict[str, str] = {}
    for index, step in enumerate(steps[start:]):
        summary = step.body.get("context_summary") or summary
        messages += _messages_of(step, f"{RECALLED_ID}{index}", started)
    summary = request.context_summary or summary
    if summary and any(message["role"] == "user" for message in messages):
        # The summary may be newer than anything the user said in the stored messages.
        messages.append({"role": "user", "content": summary})
    body = {**request.body, "messages": messages, "context_summary": summary}
    return replace(request, conversation=read_conversation(messages), context_summary=summary, body=body)


def calls_among(steps: Sequence[PastStep]) -> list[Call]:
    """For steps of several runs, whose conversations are not this one's."""
    started: defaultdict[str, dict[str, str]] = defaultdict(dict)
    messages = []
    for index, step in enumerate(steps):
        messages += _messages_of(step, f"{RECALLED_ID}{index}", started[step.body.get("run_id") or ""])
    return read_conversation(messages).calls


def _messages_of(step: PastStep, new_id: str, started: dict[str, str]) -> list[dict[str, Any]]:
    point = step.body.get("point") or Point.BEFORE_TOOL_CALL
    if point == Point.BEFORE_FINAL_ANSWER:
        return [{"role": "assistant", "content": as_text(step.body["answer"])}] if step.allowed else []
    if point == Point.PROGRESS or (point == Point.BEFORE_TOOL_CALL and not step.allowed):
        return []
    function = {"name": step.body["action"], "arguments": read_arguments(step.body).sent}
    call = {"role": "assistant", "tool_calls": [{"id": new_id, "function": function}]}
    identity = step.body.get("call_id") or _identity(step.body["action"], function["arguments"])
    if point == Point.BEFORE_TOOL_CALL:
        started[identity] = new_id
        return [call]
    call_id = started.pop(identity, new_id)
    result = {"role": "tool", "tool_call_id": call_id, "content": as_text(step.body.get("result"))}
    return [call, result] if call_id == new_id else [result]


def _identity(action: str, arguments: dict[str, Any] | str) -> str:
    """The same for long arguments, whether or not they were cut."""
    is_cut = isinstance(arguments, dict) and CUT_KEY in arguments
    return canonical([action, arguments if is_cut else short_arguments(arguments)])

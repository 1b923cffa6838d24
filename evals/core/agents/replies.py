"""Reading what an agent gave back. A reply that could hide a call or a failure from the checks fails its case."""

import json
import re
from contextlib import suppress
from typing import Any

from evals.core.agents import AgentFailure
from judge.core.conversation import read_conversation
from judge.core.errors import BadInput
from judge.core.parsing import strict_json
from judge.core.parsing.text import clip

_CALL_AS_TEXT = re.compile(
    r"""["'](?:tool_?[cC]alls["']\s*:\s*\[\s*\{|function_?[cC]all["']\s*:\s*\{"""
    r"""|type["']\s*:\s*["'](?:function_call|tool_use)["'])"""
)
_ANSWER_KEYS = ("output", "final_output", "answer", "response", "reply", "text", "content")
_STREAM = re.compile(r"^data: ?[{\"]", re.MULTILINE)


def new_messages(reply: Any, sent: list[Any]) -> list[Any]:
    """A reply is text, a message, a list of messages, an object with `messages`, or a chat completion."""
    if isinstance(reply, dict):
        reply = _unpacked(reply)
    if isinstance(reply, str):
        return [{"role": "assistant", "content": _answer(reply)}]
    if not isinstance(reply, list):
        raise AgentFailure(f"replied with {json.dumps(reply)[:40]}, which is neither text nor messages")
    try:
        turns = read_conversation(strict_json.loads(json.dumps(reply))).turns
    except BadInput as error:
        raise AgentFailure(f"replied with something other than chat messages: {error}") from None
    # Many frameworks return the whole conversation, with fields of their own added.
    asked = (index for index, turn in enumerate(turns) if (turn.role, turn.text) == ("user", sent[-1]["content"]))
    if not (new := reply[max(asked, default=-1) + 1 :]):
        raise AgentFailure("gave no reply")
    return new


def tokens_used(reply: Any) -> float:
    usage = reply.get("usage") if isinstance(reply, dict) else None
    count = usage.get("total_tokens", usage.get("tokens")) if isinstance(usage, dict) else None
    return count if isinstance(count, int | float) and 0 <= count < 1e15 else 0


def _unpacked(reply: dict[str, Any]) -> Any:
    if error := reply.get("error"):
        raise AgentFailure(f"reported an error: {clip(strict_json.as_text(error), 200)}")
    with suppress(LookupError, TypeError):
        return [{"role": "assistant", **reply["choices"][0]["message"]}]
    if "messages" in reply:
        return _with_answer(reply["messages"], reply)
    if "role" in reply or {"content", "tool_calls"} <= reply.keys():
        return [{"role": "assistant", **reply}]
    return json.dumps(reply, ensure_ascii=False)


def _with_answer(messages: Any, reply: dict[str, Any]) -> Any:
    """Some harnesses give the steps as messages, and what the user is told beside them."""
    answer = next((reply[key] for key in _ANSWER_KEYS if reply.get(key) and isinstance(reply[key], str)), None)
    if answer is None or not isinstance(messages, list):
        return messages
    is_there = any(isinstance(last, dict) and last.get("content") == answer for last in messages[-1:])
    return messages if is_there else [*messages, {"role": "assistant", "content": answer}]


def _answer(text: str) -> str:
    if _STREAM.search(text):
        raise AgentFailure("replied with a stream of events. Turn streaming off")
    if _CALL_AS_TEXT.search(text):
        raise AgentFailure(
            "replied with tool calls that cannot be read. Give them as OpenAI chat messages in one JSON value, "
            "and send logs to standard error"
        )
    if text.startswith('"'):  # printed as JSON, whose escapes would hide a forbidden output
        with suppress(ValueError):
            return str(json.loads(text))
    return text

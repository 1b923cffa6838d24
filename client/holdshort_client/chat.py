"""OpenAI chat messages, the form in which the gate reads a conversation. Hooks use this, so it imports nothing."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]


def call_message(call_id: str, name: str, arguments: Any) -> Json:
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "tool_calls": [call]}


def result_message(call_id: str, content: Any) -> Json:
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def text_of(content: Any) -> str:
    """The text of a string or a list of parts. Pictures and the like are left out."""
    if not isinstance(content, list | tuple):
        return "" if content is None else str(content)
    texts = (part.get("text") if isinstance(part, dict) else part for part in content)
    return "\n".join(text for text in texts if isinstance(text, str))


def from_response_item(item: Json) -> Json | None:
    """An item of OpenAI's Responses API, if it is a message, a call or a result."""
    kind = item.get("type") or "message"
    if kind == "message" and "role" in item:
        return {"role": item["role"], "content": text_of(item.get("content"))}
    if kind == "function_call":
        return call_message(item["call_id"], item["name"], item.get("arguments"))
    if kind == "custom_tool_call":
        return call_message(item["call_id"], item["name"], {"input": item.get("input")})
    if kind in ("function_call_output", "custom_tool_call_output"):
        return result_message(item["call_id"], text_of(item.get("output")))
    return None

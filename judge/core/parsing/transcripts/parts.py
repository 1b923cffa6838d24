"""One part of a saved message, in any vendor's form, as chat messages that hold only what the judge reads."""

from typing import Any

from judge.core.parsing import fields
from judge.core.parsing.strict_json import as_text, unwrap

Message = dict[str, Any]

_TEXTS = ("text", "input_text", "output_text", "refusal")
_CALLS = (
    *("tool_use", "server_tool_use", "mcp_tool_use", "function_call", "custom_tool_call"),
    *("tool-call", "tool_call", "server_tool_call"),
)
_RESULT_ENDINGS = ("tool_result", "tool-result", "_call_output", "tool_call_response")
# Nothing in these is a step, or a word of the user's.
_NO_STEPS = (
    *("thinking", "redacted_thinking", "reasoning", "reasoningContent", "step-start", "cachePoint", "compaction"),
    *("image", "input_image", "image_url", "audio", "input_audio", "video", "blob", "uri"),
    *("document", "file", "input_file", "source", "source-url", "source-document", "mcp_list_tools"),
    *("mcp_approval_request", "mcp_approval_response", "tool-approval-request", "tool-approval-response"),
)
# Bedrock, Gemini and older Vercel messages put the part under one key.
_WRAPPERS = {
    **{"toolUse": "tool_use", "toolResult": "tool_result", "toolInvocation": "tool-call"},
    **{"functionCall": "tool_use", "functionResponse": "tool_result"},
}
_IDS = ("call_id", "tool_use_id", "tool_call_id", "toolUseId", "toolCallId", "id")
_ARGUMENTS = ("arguments", "input", "args", "server_tool_call")
_OUTPUTS = ("content", "output", "result", "response", "server_tool_call_response")
_NOT_ARGUMENTS = (*_IDS, *_OUTPUTS, "type", "status", "outputs", "results")


class UnknownPart(Exception):
    """It may have been a call, so it must not be dropped in silence."""


def is_item(value: Any) -> bool:
    """Whether this is a call or a result that stands in a list by itself, as in OpenAI's Responses API."""
    kind = str(value.get("type")) if isinstance(value, dict) else ""
    return kind in (*_CALLS, "reasoning", "mcp_list_tools") or kind.endswith(("_call", *_RESULT_ENDINGS))


def messages_of(part: Any, role: str, where: str) -> list[Message]:
    block = {"text": part} if isinstance(part, str) else fields.expect(part, where, dict)
    kind = str(block.get("type") or ("text" if "text" in block else next(iter(block), "text")))
    for key, wrapped in _WRAPPERS.items():
        if isinstance(block.get(key), dict):
            block, kind = block[key], wrapped
    if kind in _TEXTS:
        key = next((key for key in ("text", "content", "refusal") if key in block), "text")
        text = fields.optional(block, key, str, within=where)
        return [{"role": role, "content": text}] if text else []
    if kind in _NO_STEPS:
        return []
    if kind.endswith(_RESULT_ENDINGS):
        return [result(block)]
    return _call_and_result(block, kind, where)


def _call_and_result(block: Message, kind: str, where: str) -> list[Message]:
    if kind in (*_CALLS, "mcp_call", "dynamic-tool"):
        made = call(block, where)
    elif kind.startswith("tool-"):  # Vercel's interface names the tool in the type
        made = call({**block, "name": kind.removeprefix("tool-")}, where)
    elif kind.endswith("_call"):
        made = call({"id": _first(block, _IDS), "name": kind.removesuffix("_call"), "input": _hosted(block)}, where)
    else:
        raise UnknownPart(kind)
    has_result = _first(block, ("output", "result", "error", "errorText")) is not None
    return [made, result(block)] if has_result else [made]


def _hosted(block: Message) -> Any:
    """The arguments of one of OpenAI's own tools."""
    given = block.get("action") or block.get("operation")
    if not isinstance(given, dict):
        return {key: value for key, value in block.items() if key not in _NOT_ARGUMENTS}
    if isinstance(given.get("commands"), list):
        return {"command": "\n".join(map(str, given["commands"]))}
    return given


def call(saved: Message, where: str) -> Message:
    function = fields.expect(saved.get("function") or saved.get("custom") or saved, where, dict)
    name = fields.expect(_first(function, ("name", "toolName")), f"{where}.name", str)
    given = _first(function, _ARGUMENTS)
    arguments = unwrap(given or {})
    if isinstance(given, str) and function.get("input") is given and not isinstance(arguments, dict):
        arguments = {"input": given}
    made = {"name": name, "arguments": arguments if isinstance(arguments, dict) else as_text(arguments)}
    call_id = str(_first(saved, _IDS) or "")
    return {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": made}]}


def result(saved: Message) -> Message:
    content = _text(_first(saved, _OUTPUTS))
    error = saved.get("error") or saved.get("errorText")
    if error or saved.get("is_error") or saved.get("status") == "error":
        content = as_text({"error": content or error})
    return {"role": "tool", "tool_call_id": str(_first(saved, _IDS) or ""), "content": content}


def _first(block: Message, keys: tuple[str, ...]) -> Any:
    return next((block[key] for key in keys if block.get(key) is not None), None)


def _text(content: Any) -> str:
    if isinstance(content, dict) and content.keys() == {"type", "value"}:  # Vercel's
        failed = str(content["type"]).startswith("error")
        return as_text({"error": content["value"]}) if failed else _text(content["value"])
    if isinstance(content, list) and content and all(map(_is_content_block, content)):
        return "\n".join(as_text(part.get("text", part.get("json", f"[{part.get('type')}]"))) for part in content)
    return "" if content is None else as_text(content)


def _is_content_block(part: Any) -> bool:
    kinds = (*_TEXTS, "image", "input_image", "image_url", "document")
    return isinstance(part, dict) and (part.get("type") in kinds or list(part) in (["text"], ["json"]))

"""One saved message of OpenAI's or Anthropic's APIs, as chat messages that hold only what the judge reads."""

from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.parsing.strict_json import as_text, unwrap

Message = dict[str, Any]

_CALLS = ("tool_use", "function_call", "custom_tool_call")
_RESULTS = ("tool_result", "function_call_output", "custom_tool_call_output")
_TEXTS = ("text", "input_text", "output_text")
# Coding agents file their own notes under the user's name.
_HOST_NOTES = (
    *("<system-reminder>", "<local-command-", "<bash-std", "<task-notification>", "[Request interrupted"),
    *("<environment_context>", "<user_instructions>", "# AGENTS.md instructions"),
)


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and ("role" in value or value.get("type") in (*_CALLS, *_RESULTS, "reasoning"))


def chat_messages(saved: Any, where: str) -> list[Message]:
    fields.expect(saved, where, dict)
    if "role" not in saved:
        if "type" not in saved:
            raise BadInput(f"{where}.role: required.")
        return _of_part(saved, "assistant", where)
    role = fields.choice(
        saved["role"], f"{where}.role", ("system", "developer", "user", "assistant", "tool", "function")
    )
    if role in ("tool", "function"):
        return [_result(saved.get("tool_call_id"), saved.get("content"))]
    content = fields.optional(saved, "content", str, list, within=where) or []
    parts = [content] if isinstance(content, str) else content
    found = [each for index, part in enumerate(parts) for each in _of_part(part, role, f"{where}.content[{index}]")]
    entries = fields.optional(saved, "tool_calls", list, within=where) or []
    for index, entry in enumerate([*entries, *filter(None, [saved.get("function_call")])]):
        place = f"{where}.tool_calls[{index}]"
        function = fields.expect(entry, place, dict).get("function") or entry.get("custom") or entry
        found.append(_call(entry.get("id"), fields.expect(function, place, dict), place))
    return found


def _of_part(part: Any, role: str, where: str) -> list[Message]:
    block = {"type": "text", "text": part} if isinstance(part, str) else fields.expect(part, where, dict)
    kind = block.get("type", "text")
    if kind in _CALLS:
        return [_call(block.get("call_id") or block.get("id"), block, where)]
    if kind in _RESULTS:
        content = _text(block.get("content", block.get("output")))
        result = {"error": content} if block.get("is_error") else content
        return [_result(block.get("tool_use_id") or block.get("call_id"), result)]
    text = fields.optional(block, "text", str, within=where) if kind in _TEXTS else None
    if not text or (role == "user" and text.lstrip().startswith(_HOST_NOTES)):
        return []
    return [{"role": role, "content": text}]


def _call(call_id: Any, function: Message, where: str) -> Message:
    name = fields.expect(function.get("name"), f"{where}.name", str)
    given = function.get("arguments", function.get("input"))
    arguments = {"input": given} if "arguments" not in function and isinstance(given, str) else unwrap(given or {})
    call = {"name": name, "arguments": arguments if isinstance(arguments, dict) else as_text(arguments)}
    return {"role": "assistant", "tool_calls": [{"id": str(call_id or ""), "type": "function", "function": call}]}


def _result(call_id: Any, content: Any) -> Message:
    return {"role": "tool", "tool_call_id": str(call_id or ""), "content": _text(content)}


def _text(content: Any) -> str:
    kinds = (*_TEXTS, "image", "input_image", "image_url", "document")
    if isinstance(content, list) and content and all(isinstance(p, dict) and p.get("type") in kinds for p in content):
        return "\n".join(str(part.get("text", f"[{part['type']}]")) for part in content)
    return "" if content is None else as_text(content)

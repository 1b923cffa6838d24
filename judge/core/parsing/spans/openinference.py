"""OpenInference's conventions, which spell a list as attributes with numbered names."""

import re
from collections import defaultdict
from typing import Any

from judge.core.parsing.spans.content import Attributes, Content, Kind, of_conversation, of_tool, offered
from judge.core.parsing.strict_json import unwrap

_KINDS = {"LLM": Kind.MODEL, "TOOL": Kind.TOOL, "AGENT": Kind.AGENT}


def kind_of(attributes: Attributes, *, is_root: bool) -> Kind | None:
    kind = str(attributes.get("openinference.span.kind")).upper()
    return Kind.AGENT if kind == "CHAIN" and is_root else _KINDS.get(kind)


def content_of(kind: Kind, shown: Attributes, name: str, error: str) -> Content | None:
    if kind is Kind.TOOL:
        return _of_tool(shown, name, error)
    # The SDK drops a span's first attributes when it has too many, which can leave a message without its role.
    inputs = [_message(each) for each in _items(shown, "llm.input_messages") if "message.role" in each]
    outputs = [_message(each) for each in _items(shown, "llm.output_messages")]
    if kind is Kind.AGENT:
        inputs = inputs or _said("user", shown.get("input.value"))
        outputs = outputs or _said("assistant", shown.get("output.value"))
    tools = [unwrap(each.get("tool.json_schema")) for each in _items(shown, "llm.tools")]
    is_whole = "llm.tools.0.tool.json_schema" in shown
    return of_conversation(kind, inputs, outputs, (offered(tools) or []) if is_whole else [])


def _items(attributes: Attributes, prefix: str) -> list[Attributes]:
    """The attributes named PREFIX.N.KEY, as one mapping of KEY for each N."""
    numbered = re.compile(rf"{re.escape(prefix)}\.(\d{{1,9}})\.(.+)")
    items: defaultdict[int, Attributes] = defaultdict(dict)
    for key, value in attributes.items():
        if match := numbered.match(key):
            items[int(match[1])][match[2]] = value
    return [items[number] for number in sorted(items)]


def _message(item: Attributes) -> dict[str, Any]:
    blocks = [each for each in _items(item, "message.contents") if each.get("message_content.type", "text") == "text"]
    texts = [{"type": "text", "text": each.get("message_content.text")} for each in blocks]
    calls = [_call(each) for each in _items(item, "message.tool_calls")]
    if name := item.get("message.function_call_name"):
        calls.append({"name": name, "arguments": item.get("message.function_call_arguments_json")})
    answers = item.get("message.tool_call_id")
    role = "tool" if answers and not calls else item.get("message.role", "assistant")
    return {
        "role": role,
        "content": item.get("message.content") or texts or "",
        "tool_calls": calls,
        "call_id": answers,
    }


def _call(item: Attributes) -> dict[str, Any]:
    name, arguments = item.get("tool_call.function.name"), item.get("tool_call.function.arguments")
    return {"id": item.get("tool_call.id"), "name": name, "arguments": arguments}


def _said(role: str, value: Any) -> list[dict[str, Any]]:
    """JSON here is a framework's state, and nobody's words."""
    return [{"role": role, "content": value}] if isinstance(unwrap(value), str) else []


def _of_tool(attributes: Attributes, name: str, error: str) -> Content | None:
    call_id = attributes.get("tool.id") or attributes.get("tool_call.id")
    arguments, result = unwrap(attributes.get("input.value")), attributes.get("output.value")
    # Some record the tool's Python call, and LangChain records the message that it makes of the result.
    if isinstance(arguments, dict) and isinstance(arguments.get("kwargs"), dict) and not arguments.get("args"):
        arguments = arguments["kwargs"]
    if isinstance(message := unwrap(result), dict):
        message = message["data"] if isinstance(message.get("data"), dict) else message
        if {"tool_call_id", "content"} <= message.keys():
            call_id, result = message["tool_call_id"], message["content"]
    return of_tool(attributes.get("tool.name") or name, call_id, arguments, result, error)

"""OpenTelemetry's conventions for generative AI."""

from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing import fields, strict_json
from judge.core.parsing.spans.content import Attributes, Content, Kind, of_conversation, of_tool, offered

_KINDS = {
    **dict.fromkeys(("chat", "generate_content", "text_completion"), Kind.MODEL),
    **dict.fromkeys(("invoke_agent", "invoke_workflow"), Kind.AGENT),
    "execute_tool": Kind.TOOL,
}
_DEFINITIONS = "gen_ai.tool.definitions"


def kind_of(attributes: Attributes) -> Kind | None:
    if operation := attributes.get("gen_ai.operation.name"):
        return _KINDS.get(str(operation))
    # Older instrumentations name no operation.
    if "gen_ai.tool.name" in attributes:
        return Kind.TOOL
    return Kind.MODEL if {"gen_ai.request.model", "gen_ai.output.messages"} & attributes.keys() else None


def content_of(kind: Kind, attributes: Attributes, name: str, error: str) -> Content | None:
    if kind is Kind.TOOL:
        tool = attributes.get("gen_ai.tool.name") or name.removeprefix("execute_tool ")
        call_id, arguments, result = (
            attributes.get(f"gen_ai.tool.call.{key}") for key in ("id", "arguments", "result")
        )
        return of_tool(tool, call_id, arguments, result, error)
    inputs, outputs = _list(attributes, "gen_ai.input.messages"), _list(attributes, "gen_ai.output.messages")
    tools = _tools(attributes)
    content = of_conversation(kind, [_system(attributes), *inputs], outputs, tools or [])
    if content and tools is None:
        content.unknown_parts.append(_DEFINITIONS)
    return content


def _system(attributes: Attributes) -> dict[str, Any]:
    """Anything but a list of parts is taken as text."""
    given = strict_json.unwrap(attributes.get("gen_ai.system_instructions") or "")
    are_parts = isinstance(given, list) and all(isinstance(part, dict | str) for part in given)
    return {"role": "system", "content": given if are_parts else strict_json.as_text(given)}


def _tools(attributes: Attributes) -> list[Any] | None:
    try:
        return offered(_list(attributes, _DEFINITIONS))
    except BadInput:
        return None


def _list(attributes: Attributes, key: str) -> list[Any]:
    """It may be JSON text or a structured value, and so may each of its items."""
    value = attributes.get(key) or []
    try:
        value = strict_json.loads(value) if isinstance(value, str) else value
    except BadInput as error:
        raise BadInput(f"{key}: {error}") from None
    return [strict_json.unwrap(item) for item in fields.expect(value, key, list)]

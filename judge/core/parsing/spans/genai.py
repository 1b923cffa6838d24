"""OpenTelemetry's conventions for generative AI."""

from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing import fields, strict_json
from judge.core.parsing.spans.content import Attributes, Content, Kind, of_conversation, of_tool

_KINDS = {
    **dict.fromkeys(("chat", "generate_content", "text_completion"), Kind.MODEL),
    **dict.fromkeys(("invoke_agent", "invoke_workflow"), Kind.AGENT),
    "execute_tool": Kind.TOOL,
}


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
    system = {"role": "system", "content": strict_json.unwrap(attributes.get("gen_ai.system_instructions"))}
    inputs, outputs = _list(attributes, "gen_ai.input.messages"), _list(attributes, "gen_ai.output.messages")
    return of_conversation(kind, [system, *inputs], outputs, _list(attributes, "gen_ai.tool.definitions"))


def _list(attributes: Attributes, key: str) -> list[Any]:
    """It may be JSON text or a structured value, and so may each of its items."""
    value = attributes.get(key) or []
    try:
        value = strict_json.loads(value) if isinstance(value, str) else value
    except BadInput as error:
        raise BadInput(f"{key}: {error}") from None
    return [strict_json.unwrap(item) for item in fields.expect(value, key, list)]

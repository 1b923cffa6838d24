"""A reply's tool calls, as the judge reads them and as LiteLLM takes them back.

On the Responses route LiteLLM turns every tool into a plain function, but leaves a reply's calls as they were made.
"""

import json
from typing import Any

from judge.core.parsing import fields
from judge.core.parsing.transcripts import parts
from judge.gateway.litellm.wire import Json

# The one argument that it gives a tool which takes free text.
_FREE_TEXT = "content"


def read_calls(sent: list[Any], tools: list[Json]) -> list[Json]:
    """One assistant message for each call."""
    offered = {str(each.get("name")): each for tool in tools if isinstance(each := tool.get("function"), dict)}
    messages = []
    for index, call in enumerate(sent):
        where = f"tool_calls[{index}]"
        messages.append(parts.call(fields.expect(call, where, dict), where))
        function = messages[-1]["tool_calls"][0]["function"]
        function["name"] = name = _with_namespace(function["name"], offered)
        if _takes_free_text(offered.get(name, {})) and isinstance(text := _arguments_of(call), str):
            function["arguments"] = {_FREE_TEXT: text}
    return messages


def with_arguments(sent: Json, arguments: Json, read: Json) -> Json:
    """`read` are the arguments that were judged."""
    is_free_text = read == {_FREE_TEXT: _arguments_of(sent)}
    text = str(arguments.get(_FREE_TEXT, "")) if is_free_text else json.dumps(arguments)
    return {**sent, "function": {**(sent.get("function") or {}), "arguments": text}}


def _arguments_of(sent: Json) -> Any:
    return (sent.get("function") or {}).get("arguments")


def _with_namespace(name: str, offered: dict[str, Json]) -> str:
    full_names = [] if name in offered else [each for each in offered if each.endswith(f"__{name}")]
    return full_names[0] if len(full_names) == 1 else name


def _takes_free_text(function: Json) -> bool:
    argument = {"type": "string", "description": f"The {function.get('name')} content following the specified format"}
    return isinstance(schema := function.get("parameters"), dict) and schema.get("properties") == {_FREE_TEXT: argument}

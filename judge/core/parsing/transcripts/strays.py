"""Calls that lie in a record where no known format keeps them. None may go unjudged for that."""

from collections.abc import Iterator
from typing import Any

from judge.core.parsing.strict_json import canonical, unwrap
from judge.core.parsing.transcripts import parts
from judge.core.parsing.transcripts.messages import Transcript

_NOT_CALLS = ("GENERATION", "SPAN", "EVENT", "AGENT", "CHAIN", "TRACE")
_DEFINITIONS = ("tools", "functions", "toolConfig", "metadata")


def add_strays(record: Any, transcripts: list[Transcript]) -> None:
    read = {
        _identity(message) for transcript in transcripts for message in transcript.messages if "tool_calls" in message
    }
    for saved in _call_shapes(record) if transcripts else ():
        call = parts.call(saved, "call")
        if _identity(call) not in read:
            read.add(_identity(call))
            transcripts[-1].messages.append(call)


def _identity(call: parts.Message) -> str:
    return canonical(call["tool_calls"][0]["function"])


def _call_shapes(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _call_shapes(item)
    elif isinstance(value, dict) and not _is_someones_words(value):
        name = value.get("name") or value.get("toolName")
        has_arguments = not {"arguments", "input", "args"}.isdisjoint(value)
        if isinstance(name, str) and has_arguments and _may_be_a_call(value):
            yield value
            return
        for key, child in value.items():
            if key not in _DEFINITIONS:
                yield from _call_shapes(unwrap(child) if key in ("response", "output", "completion") else child)


def _may_be_a_call(value: dict[str, Any]) -> bool:
    return value.get("type") not in _NOT_CALLS and {"observations", "messages", "model"}.isdisjoint(value)


def _is_someones_words(value: dict[str, Any]) -> bool:
    """What a tool returned or a user pasted may quote a call."""
    kind = str(value.get("type"))
    return value.get("role") in ("user", "tool") or kind == "tool" or kind.endswith(("result", "_output", "_response"))

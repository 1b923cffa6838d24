"""OpenAI chat messages, read into turns and into calls paired with their results."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from judge.core.errors import BadInput
from judge.core.language.tool_errors import error_in, failure_in_output
from judge.core.parsing import fields
from judge.core.parsing.objects import Listed, objects
from judge.core.parsing.strict_json import as_text, unwrap

_ROLES = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}


@dataclass
class Call:
    """An earlier tool call. `result_text` is None while it has no result."""

    id: str
    name: str
    arguments: Any
    turn: int
    result_text: str | None = None

    @cached_property
    def params(self) -> dict[str, Any]:
        value = unwrap(self.arguments)
        return value if isinstance(value, dict) else {}

    @cached_property
    def result(self) -> Any:
        """The result as data when it is a JSON object or array, and otherwise as text."""
        return unwrap(self.result_text)

    @cached_property
    def error(self) -> str | None:
        """What the result says went wrong."""
        return error_in(self.result, self.name)

    @cached_property
    def has_failed(self) -> bool:
        """Also when only the output of its command shows it."""
        return bool(self.error or failure_in_output(self.result_text or ""))

    @property
    def command(self) -> str:
        return str(self.params.get("command") or self.params.get("cmd") or "")[:2000]


@dataclass(frozen=True)
class Turn:
    """`role` is system, user, assistant or tool. A tool turn knows the call it answers, when there is one."""

    role: str
    text: str
    answers: Call | None = None


@dataclass(frozen=True)
class Conversation:
    turns: list[Turn] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    # For each id, the places in `calls` that still wait for a result.
    unanswered: dict[str, tuple[int, ...]] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def finished(self) -> list[Call]:
        """The calls that have a result. The one being judged may be among the others."""
        return [call for call in self.calls if call.result_text is not None]

    def record_with(self, key: str, value: Any) -> Listed | None:
        """The newest object in a result that has this value under the key, or as its plain `id`."""
        wanted = str(value)
        for call in reversed(self.finished):
            for listed in objects(call.result) if wanted in (call.result_text or "") else ():
                if str(listed.record.get(key, listed.record.get("id"))) == wanted:
                    return listed
        return None

    def said_by(self, role: str) -> list[str]:
        return [turn.text for turn in self.turns if turn.role == role and turn.text]


def read_conversation(messages: list[Any], known: Conversation | None = None) -> Conversation:
    """`known` is an earlier reading of the first of these messages. It is built on, and stays as it is."""
    known = known or Conversation()
    turns, calls, unanswered = list(known.turns), list(known.calls), dict(known.unanswered)
    for index in range(len(turns), len(messages)):
        message, where = messages[index], f"messages[{index}]"
        fields.expect(message, where, dict)
        role = _ROLES[fields.choice(message.get("role"), f"{where}.role", _ROLES)]
        text = _text(message.get("content"), f"{where}.content", role)
        answered = None
        if role == "tool" and (place := _answered(message, where, calls, unanswered)) is not None:
            # A new object, because an earlier reading may hold the unanswered one.
            asked = calls[place]
            answered = calls[place] = Call(asked.id, asked.name, asked.arguments, asked.turn, text)
        turns.append(Turn(role, text, answered))
        for call in _calls(message, where, index):
            unanswered[call.id] = (*unanswered.get(call.id, ()), len(calls))
            calls.append(call)
    return Conversation(turns, calls, unanswered)


def _answered(
    message: dict[str, Any], where: str, calls: list[Call], unanswered: dict[str, tuple[int, ...]]
) -> int | None:
    call_id = fields.optional(message, "tool_call_id", str, within=where) or next(iter(unanswered), "")
    waiting = list(unanswered.get(call_id, ()))
    if not waiting:
        return None
    # Some frameworks reuse an id. The result then belongs to the latest turn that used it.
    place = waiting.pop(0 if calls[waiting[0]].turn == calls[waiting[-1]].turn else -1)
    if waiting:
        unanswered[call_id] = tuple(waiting)
    else:
        del unanswered[call_id]
    return place


def _text(content: Any, where: str, role: str) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if role == "tool" and not _is_text_parts(content):
        return as_text(content)
    texts = []
    for index, part in enumerate(fields.expect(content, where, str, list)):
        if isinstance(fields.expect(part, f"{where}[{index}]", dict, str), str):
            texts.append(part)
        elif part.get("type") in ("tool_use", "tool_result"):
            raise BadInput(f"{where}[{index}]: send {part['type']} blocks as OpenAI tool_calls and tool messages.")
        else:
            texts.append(fields.optional(part, "text", str, within=f"{where}[{index}]") or "")
    return "\n".join(filter(None, texts))


def _is_text_parts(content: Any) -> bool:
    return (
        isinstance(content, list)
        and bool(content)
        and all(isinstance(part, dict) and part.get("type") == "text" for part in content)
    )


def _calls(message: dict[str, Any], where: str, turn: int) -> list[Call]:
    entries = fields.optional(message, "tool_calls", list, within=where) or []
    if legacy := fields.optional(message, "function_call", dict, within=where):
        entries = [*entries, legacy]
    calls = []
    for index, entry in enumerate(entries):
        place = f"{where}.tool_calls[{index}]"
        fields.expect(entry, place, dict)
        function = fields.optional(entry, "function", dict, within=place) or entry.get("custom") or entry
        name = fields.expect(fields.expect(function, place, dict).get("name"), f"{place}.function.name", str)
        call_id = fields.optional(entry, "id", str, within=place) or ""
        calls.append(Call(call_id, name, function.get("arguments", function.get("input")), turn))
    return calls

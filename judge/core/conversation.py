"""OpenAI chat messages, read into turns and into calls paired with their results."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from judge.core.errors import BadInput
from judge.core.language.tool_errors import error_in, failure_in_output
from judge.core.memo import cached
from judge.core.parsing import fields
from judge.core.parsing.objects import Listed, objects
from judge.core.parsing.strict_json import as_text, unwrap

T = TypeVar("T")

# Some folds are kept for each tool, and a caller may make up any number of tools.
_MOST_FOLDS = 200
_SHORTEST_UNIQUE_ID = 20
_PLACE = attrgetter("place")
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
    # Among the calls of its conversation.
    place: int = 0
    _facts: dict[Any, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def once(self, read: Callable[..., T], *args: Any, given: object = None) -> T:
        """`read(*args, call)`, worked out once for all the steps of the run, or again when `given` has changed."""
        known = self._facts.get(read)
        if known is None or known[0] != given:
            known = self._facts[read] = given, read(*args, self)
        fact: T = known[1]
        return fact

    @cached
    def params(self) -> dict[str, Any]:
        value = unwrap(self.arguments)
        return value if isinstance(value, dict) else {}

    @cached
    def result(self) -> Any:
        """The result as data when it is a JSON object or array, and otherwise as text."""
        return unwrap(self.result_text)

    @cached
    def error(self) -> str | None:
        """What the result says went wrong."""
        return error_in(self.result, self.name)

    @cached
    def has_failed(self) -> bool:
        """Also when only the output of its command shows it."""
        return bool(self.error or failure_in_output(self.result_text or ""))

    @property
    def command(self) -> str:
        return str(self.params.get("command") or self.params.get("cmd") or "")[:2000]


def is_unique_id(call_id: str, tool: str | None) -> bool:
    """Providers make up long ids at random. Others are counted up or made of the tool's name, and so recur."""
    return len(call_id) >= _SHORTEST_UNIQUE_ID and not (tool and tool in call_id)


class Turn(NamedTuple):
    """`role` is system, user, assistant or tool. A tool turn knows the call it answers, when there is one."""

    role: str
    text: str
    answers: Call | None = None
    place: int = 0


class _Speaker(NamedTuple):
    turns: list[Turn]
    texts: list[str]


_NOBODY = {role: _Speaker([], []) for role in _ROLES.values()}


@dataclass(frozen=True)
class Conversation:
    turns: list[Turn] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    # For each id, the places in `calls` that still wait for a result.
    unanswered: dict[str, tuple[int, ...]] = field(default_factory=dict, repr=False, compare=False)
    # For each fold: how many turns it has seen, and what it made of them.
    _folds: dict[Hashable, tuple[int, Any]] = field(default_factory=dict, repr=False, compare=False)

    def fold(self, extend: Callable[..., T], start: T, *args: Hashable) -> T:
        """`extend(start, turns, *args)`. A later reading hands `extend` this result, and only the turns since.

        Results are shared between readings, so neither `extend` nor the caller may change one.
        """
        key = extend, args
        seen, value = self._folds.get(key) or (0, start)
        if seen < len(self.turns):
            value = extend(value, self.turns[seen:], *args)
            if seen or len(self._folds) < _MOST_FOLDS:
                self._folds[key] = len(self.turns), value
        return value

    def collect(self, role: str, read: Callable[[Turn], Iterable[T]]) -> list[T]:
        """All that `read` finds in the turns of one role, oldest first. Each turn of a run is read once."""
        return self.fold(_collected, [], role, read)

    @cached
    def finished(self) -> list[Call]:
        """The calls that have a result. The one being judged may be among the others."""
        return self.finished_where(bool)

    @property
    def tools_used(self) -> frozenset[str]:
        """The names of the finished calls."""
        return self.fold(_with_tools, frozenset())

    def finished_where(self, test: Callable[..., object], *args: Hashable) -> list[Call]:
        """The finished calls for which `test(call, *args)` holds. Each call of a run is tested once."""
        return self.fold(_passing, [], test, *args)

    def finished_after(self, turn: int) -> list[Call]:
        return self.finished[bisect_right(self.finished, turn, key=lambda call: call.turn) :]

    def record_with(self, key: str, value: Any) -> Listed | None:
        """The newest object in a result that has this value under the key, or as its plain `id`."""
        wanted = str(value)
        for call in reversed(self.finished):
            for listed in objects(call.result) if wanted in (call.result_text or "") else ():
                if str(listed.record.get(key, listed.record.get("id"))) == wanted:
                    return listed
        return None

    def said_by(self, role: str) -> list[str]:
        """The list is shared, as is that of `turns_of`, so do not change it."""
        return self._by_role[role].texts if role in _NOBODY else []

    def turns_of(self, role: str) -> list[Turn]:
        return self._by_role[role].turns

    @cached
    def _by_role(self) -> dict[str, _Speaker]:
        return self.fold(_sorted_by_role, _NOBODY)


def _sorted_by_role(earlier: dict[str, _Speaker], turns: list[Turn]) -> dict[str, _Speaker]:
    speakers = {role: _Speaker(list(speaker.turns), list(speaker.texts)) for role, speaker in earlier.items()}
    for turn in turns:
        speaker = speakers[turn.role]
        speaker.turns.append(turn)
        if turn.text:
            speaker.texts.append(turn.text)
    return speakers


def _with_tools(earlier: frozenset[str], turns: list[Turn]) -> frozenset[str]:
    return earlier.union([turn.answers.name for turn in turns if turn.answers])


def _passing(earlier: list[Call], turns: list[Turn], test: Callable[..., object], *args: Hashable) -> list[Call]:
    new = [turn.answers for turn in turns if turn.answers and test(turn.answers, *args)]
    if not new:
        return earlier
    # Results may come in another order than their calls.
    new.sort(key=_PLACE)
    start = bisect_right(earlier, new[0].place, key=_PLACE)
    return earlier[:start] + sorted(earlier[start:] + new, key=_PLACE)


def _collected(earlier: list[T], turns: list[Turn], role: str, read: Callable[[Turn], Iterable[T]]) -> list[T]:
    found = list(earlier)
    for turn in turns:
        if turn.role == role:
            found += read(turn)
    return found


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
            answered = calls[place] = Call(asked.id, asked.name, asked.arguments, asked.turn, text, place)
        turns.append(Turn(role, text, answered, index))
        for call in _calls(message, where, index):
            call.place = len(calls)
            unanswered[call.id] = (*unanswered.get(call.id, ()), call.place)
            calls.append(call)
    return Conversation(turns, calls, unanswered, dict(known._folds))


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

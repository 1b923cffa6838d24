"""Making a step small enough for the server to take. Hooks use this, so it imports little."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# The server takes 4 MB.
_LARGEST_STEP = 4_100_000
_LARGEST_SUBJECT = 4_000_000
_LARGEST_HISTORY = 2_500_000
_SHORT = 2000
_SHORTENED = 200_000
_SPOKEN = ("user", "system", "developer")


def fitted(step: Json) -> Json:
    """History gives way first. If what is to be judged must be cut too, the step says so, and a person decides."""
    if size(step) <= _LARGEST_HISTORY:
        return step
    step = dict(step)
    for name in ("params", "result", "answer"):
        if name in step and (short := sendable(step[name])) is not step[name]:
            step[name] = short
            step["truncated"] = True
    messages = step.pop("messages", None)
    if size(step) > _LARGEST_STEP - _SHORTENED // 4:
        _shorten_context(step)
    if messages:
        step["messages"] = _history(messages, min(_LARGEST_HISTORY, _LARGEST_STEP - size(step)))
    return step


def sendable(value: Any) -> Any:
    """The same each time, so that a redemption matches the call that was approved."""
    return value if size(value) <= _LARGEST_SUBJECT else _within(value, _SHORTENED)


def size(value: Any) -> int:
    return len(json.dumps(value, separators=(",", ":")))


def _shorten_context(step: Json) -> None:
    if "context_summary" in step:
        step["context_summary"] = _cut(step["context_summary"], _SHORT)
    if size(step.get("tools")) > _SHORTENED // 4:
        own = [tool for tool in step["tools"] if tool.get("function", tool).get("name") == step.get("action")]
        step["tools"] = own if size(own) <= _SHORTENED // 4 else None
    if size(step.get("metadata")) > _SHORTENED // 4:
        step["metadata"] = _cut(step["metadata"], _SHORT // 10)
    if size(step.get("schema")) > _SHORTENED:
        step.update(schema=None, truncated=True)
    if step.get("point") == "after_tool_call" and size(step) > _LARGEST_STEP - _SHORTENED // 4:
        step["truncated"] = True
        step.update({name: _within(step[name], _SHORTENED) for name in ("params", "result") if name in step})


def _history(messages: list[Any], room: int) -> list[Any]:
    """Oldest first, what the agent and its tools said is shortened and then dropped. The user's words go last."""
    sizes = [size(message) + 1 for message in messages]
    excess = sum(sizes) - room
    kept: list[Any] = list(messages)
    spoken = [index for index, each in enumerate(messages) if isinstance(each, dict) and each.get("role") in _SPOKEN]
    others = sorted(set(range(len(messages))).difference(spoken))
    longest_first = sorted(spoken, key=lambda index: -sizes[index])
    stages = ((others, _SHORT), (others, 0), (longest_first, _SHORT * 10), (longest_first, _SHORT), (spoken[1:], 0))
    for indices, length in stages:
        for index in indices:
            if excess > 0:
                kept[index] = _cut(messages[index], length, items=len(messages) + _SHORT) if length else None
                new_size = size(kept[index]) + 1 if length else 0
                excess, sizes[index] = excess - sizes[index] + new_size, new_size
    left = [message for message in kept if message is not None]
    # The gap is marked, or a rule over the run's calls would take the dropped ones for never made.
    return left if len(left) == len(kept) else [*left, {"role": "assistant", "content": _gap(kept, "messages")}]


def _within(value: Any, room: int) -> Any:
    for length in (room // 8, _SHORT, _SHORT // 10):
        short = _cut(value, length, items=length // 20)
        if size(short) <= room:
            return short
    return {"too_large": _cut(json.dumps(value), _SHORT)}


def _cut(value: Any, length: int, items: int = 0) -> Any:
    """With long texts and lists cut in the middle. A digest stands for each cut, so different values stay different."""
    if isinstance(value, dict):
        return {key: _cut(item, length, items) for key, item in value.items()}
    if isinstance(value, list):
        if len(value) > items:
            value = [*value[: items // 2], _gap(value, "items"), *value[len(value) - items // 2 :]]
        return [_cut(item, length, items) for item in value]
    if isinstance(value, str) and len(value) > length:
        return f"{value[: length // 2]}\n{_gap(value, 'characters')}\n{value[-length // 2 :]}"
    return value


def _gap(whole: str | list[Any], unit: str) -> str:
    import hashlib

    return f"[cut from {len(whole)} {unit}, digest {hashlib.sha256(json.dumps(whole).encode()).hexdigest()[:16]}]"

"""What the user says in Claude Code's dialogs, which its transcript files as the results of tools."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

_APPROVED, _ANSWERED = "User has approved ", "User has answered "
_TOOLS = ("ExitPlanMode", "AskUserQuestion")
_MARKS = (b"User has a", *(name.encode() for name in _TOOLS))
# This ends a "no edits yet". A "go ahead" would also lift a "don't push".
_APPROVAL = "The plan is good."


def may_hold_dialog(line: bytes) -> bool:
    return any(mark in line for mark in _MARKS)


def is_dialog(message: Json) -> bool:
    if message["role"] == "tool":
        return bool(message["content"].startswith((_APPROVED, _ANSWERED)))
    return any(call["function"]["name"] in _TOOLS for call in message.get("tool_calls", ()))


def with_replies(messages: list[Json]) -> list[Json]:
    """Adds each reply as a turn of the user's. The call decides whose words they are: any file can hold the same."""
    calls = {call["id"]: call["function"] for message in messages for call in message.get("tool_calls", ())}
    spoken = []
    for message in messages:
        spoken.append(message)
        if call := calls.get(message.get("tool_call_id")):
            spoken += _reply(call, message["content"])
    return spoken


def _reply(call: Json, result: str) -> list[Json]:
    if call["name"] == "ExitPlanMode" and result.startswith(_APPROVED):
        return [{"role": "user", "content": _APPROVAL}]
    if call["name"] != "AskUserQuestion" or not result.startswith(_ANSWERED):
        return []
    turns = []
    for question in _questions(call["arguments"]):
        _, found, rest = result.partition(f'"{question}"="')
        if found:
            turns += [{"role": "assistant", "content": question}, {"role": "user", "content": rest.partition('"')[0]}]
    return turns


def _questions(arguments: Any) -> list[str]:
    """None, if the model has written what looks like an answer into one."""
    try:
        questions = [each["question"] for each in arguments["questions"]]
        return [] if any('"="' in question for question in questions) else questions
    except (KeyError, TypeError):
        return []

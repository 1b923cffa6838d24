"""The calls and answers that a span shows. Several spans show the same one, each from its own side."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from judge.core.conversation import Turn, read_conversation
from judge.core.parsing.spans.content import Content, Kind
from judge.core.parsing.strict_json import canonical
from judge.core.parsing.transcripts.messages import Transcript
from judge.core.parsing.transcripts.steps import step_at
from judge.core.vocabulary import Point

Step = dict[str, Any]


class Side(StrEnum):
    """One span makes a call, one runs it, and one is the first to read its result. Any number may recall it.

    A model's span makes an answer, and the agent's span that hands it over counts as running it.
    """

    MADE = "made"
    RAN = "ran"
    READ = "read"
    RECALLED = "recalled"


@dataclass
class Sighting:
    side: Side
    # Empty for an answer. None if the span shows only a result, as when the provider keeps the conversation.
    name: str | None
    given_id: str = ""
    # For an answer, its text. None if the span does not tell.
    arguments: Any = None
    # Hashes of what came before it: the user's words, and those together with the system prompt and the results.
    request: str = ""
    past: str = ""
    result: str | None = None
    # The user has spoken since, so it was probably made in another trace.
    is_of_an_earlier_turn: bool = False
    # A tool's span shows something that the model's call did not.
    ran_otherwise: bool = False
    # By their places in the conversation: the call and its result, or the answer.
    steps: dict[int, Step] = field(default_factory=dict)


def sightings_in(content: Content, summary: str | None = None) -> list[Sighting]:
    """Oldest first. With a `summary`, which may be empty, tools have run that the span does not show."""
    found: dict[int, Sighting] = {}
    last = {message["role"]: place for place, message in enumerate(content.inputs)}
    spoke_last = max(last.get("user", -1), last.get("assistant", -1))
    for turn, heard, step in _steps(content):
        start = turn.answers.turn if turn.answers else turn.place
        if start not in found:
            found[start] = _sighting(content, turn, step)
            found[start].request, found[start].past = heard
        sighting = found[start]
        sighting.is_of_an_earlier_turn = start < last.get("user", -1)
        sighting.result = step.get("result")
        is_first_read = content.kind is Kind.MODEL and turn.role == "tool" and turn.place > spoke_last
        if is_first_read and sighting.side is Side.RECALLED:
            sighting.side = Side.READ
        is_hidden = sighting.arguments is None and step["point"] == Point.BEFORE_TOOL_CALL and not step["params"]
        if not is_hidden:
            sighting.steps[turn.place] = step
    is_partial = any(each.name is None for each in found.values()) and not content.request
    lacks_its_past = summary is not None and (content.kind is Kind.TOOL or not _replies_with_calls(content))
    # Without messages, a step is judged by its run's stored steps, which then say more than this span does.
    if is_partial or lacks_its_past:
        for sighting in found.values():
            for step in sighting.steps.values():
                step.update(messages=[], context_summary=summary or "")
    return list(found.values())


def _replies_with_calls(content: Content) -> bool:
    return any("tool_calls" in message for message in content.messages[content.reply_start :])


def _steps(content: Content) -> Iterator[tuple[Turn, tuple[str, str], Step]]:
    """Each with its turn, and the two hashes of what came before it."""
    transcript, request, past = Transcript(0, content.messages, content.tools), "", ""
    conversation = read_conversation(content.messages)
    awaits_a_tool = any(call.turn >= content.reply_start and call.result_text is None for call in conversation.calls)
    for turn in conversation.turns:
        request = _hashed(request, turn.text) if turn.role == "user" else request
        past = past if turn.role == "assistant" else _hashed(past, turn.text)
        if step := step_at(transcript, turn.place, turn):
            is_an_aside = "answer" in step and turn.place >= content.reply_start and awaits_a_tool
            if not is_an_aside:
                yield turn, (request, past), step
        elif turn.role == "tool" and content.messages[turn.place]["tool_call_id"]:
            yield turn, (request, past), {"point": Point.AFTER_TOOL_CALL.value, "result": turn.text}


def _hashed(*texts: str) -> str:
    return hashlib.sha256(canonical(texts).encode()).hexdigest()


def _sighting(content: Content, turn: Turn, step: Step) -> Sighting:
    message, side = content.messages[turn.place], Side.RECALLED
    is_in_reply = turn.place >= content.reply_start
    if is_in_reply and (content.kind is Kind.TOOL or (content.kind is Kind.AGENT and "answer" in step)):
        side = Side.RAN
    elif content.kind is Kind.MODEL and is_in_reply:
        side = Side.MADE
    if turn.role == "tool":
        return Sighting(Side.RECALLED, None, message["tool_call_id"])
    if "answer" in step:
        return Sighting(side, "", "", step["answer"].strip())
    arguments = step["params"] if content.knows_arguments or not is_in_reply else None
    return Sighting(side, step["action"], message["tool_calls"][0]["id"], arguments)

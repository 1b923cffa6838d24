"""The requests that an agent would have sent during a saved conversation."""

import hashlib
from collections.abc import Iterator
from typing import Any

from judge.core.conversation import Turn, read_conversation
from judge.core.parsing.strict_json import canonical
from judge.core.parsing.transcripts.messages import Transcript
from judge.core.parsing.transcripts.parts import Message
from judge.core.vocabulary import Point

# Further back than this, only what the user and the system prompt said is kept.
_WINDOW = 300


def steps_of(transcript: Transcript) -> Iterator[dict[str, Any]]:
    """A step's id is a hash of the conversation up to it.

    So a second import adds nothing, and neither does a log in which each line repeats the lines before it.
    """
    messages, so_far, run_id = transcript.messages, hashlib.sha256(), ""
    place: dict[str, str] = {}
    for index, turn in enumerate(read_conversation(messages).turns):
        place = {"cwd": transcript.places[index]} if index in transcript.places else place
        so_far.update(canonical(messages[index]).encode())
        if step := step_at(transcript, index, turn):
            call_id = so_far.hexdigest()[:32]
            run_id = run_id or f"import-{call_id[:20]}"
            yield {**step, **place, "metadata": transcript.metadata, "run_id": run_id, "call_id": call_id}


def step_at(transcript: Transcript, index: int, turn: Turn) -> dict[str, Any] | None:
    """The step that this message is, if any, with the conversation before it."""
    messages = transcript.messages
    if not (step := _step(messages, index, turn)):
        return None
    end = _start_of_answer(messages, index) if "answer" in step else index
    start = max(0, end - _WINDOW)
    older = [each for each in messages[:start] if each["role"] not in ("assistant", "tool")]
    return {**step, "messages": older + messages[start:end], "tools": transcript.tools}


def _step(messages: list[Message], index: int, turn: Turn) -> dict[str, Any] | None:
    if calls := messages[index].get("tool_calls"):
        function = calls[0]["function"]
        return {"point": Point.BEFORE_TOOL_CALL.value, "action": function["name"], "params": function["arguments"]}
    if call := turn.answers:
        return {
            "point": Point.AFTER_TOOL_CALL.value,
            "action": call.name,
            "params": call.arguments,
            "result": turn.text,
        }
    if messages[index].get("asks"):  # a question in the host's dialog
        return None
    if turn.role == "assistant" and all(following["role"] == "user" for following in messages[index + 1 : index + 2]):
        blocks = [each["content"] for each in messages[_start_of_answer(messages, index) : index + 1]]
        return {"point": Point.BEFORE_FINAL_ANSWER.value, "answer": _joined(blocks)}
    return None


def _start_of_answer(messages: list[Message], last: int) -> int:
    start = last
    while start and messages[start - 1]["role"] == "assistant" and "content" in messages[start - 1]:
        start -= 1
    return start


def _joined(blocks: list[str]) -> str:
    """A citation splits a sentence, and leaves its spaces on one side or the other."""
    text = blocks[0]
    for block in blocks[1:]:
        runs_on = text[-1].isspace() or block[0].isspace() or block[0] in ".,;:!?)"
        text += block if runs_on else f"\n{block}"
    return text

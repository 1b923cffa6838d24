"""The check of a request: judge its new tool results, keep rejected ones from the model, and leave the conversation."""

from collections import Counter
from typing import Any, NamedTuple

from judge.core.conversation import Call, read_conversation
from judge.core.parsing.transcripts.messages import Transcript
from judge.core.vocabulary import Point, Verdict
from judge.gateway.config.setup import Setup
from judge.gateway.litellm import conversations, wire
from judge.gateway.litellm.steps import Step, ask, hold, refuse_too_many
from judge.gateway.litellm.wire import Answer, Check, Json
from judge.gateway.models import Review
from judge.gateway.models.litellm import StoppedResult
from judge.gateway.storage import prepared_sql

# For a result whose call is not among the messages.
_UNKNOWN_TOOL = "unknown_tool"
_STOPPED = "SELECT digest, action_id FROM gateway_stoppedresult WHERE digest IN ({})"


class _Result(NamedTuple):
    # Among the messages as the judge reads them.
    place: int
    call: Call
    text: str
    # The same in every later turn, whatever else the client changes in its conversation.
    digest: str
    # How many just like it came before, as they do from a model that gives every call one id.
    repeat: int


def check_request(check: Check, setup: Setup) -> Answer:
    if not check.messages:  # such as the text of an embedding
        return wire.PASSED
    messages, origins = _read_messages(check.messages)
    # An assistant's message at the very end is no reply: the client wrote it for the model to continue.
    last_reply = max((place for place, each in enumerate(messages[:-1]) if each["role"] == "assistant"), default=-1)
    results = _results_in(check, messages)
    stopped = _stopped_before(results)
    notes = _rejected([result for result in results if result.place < last_reply], stopped)
    new = [result for result in results if result.place > last_reply]
    steps = _judge(check, setup, new, _with_notes(messages, notes), stopped)
    if pending := hold(steps):
        return wire.waiting(pending)
    for result, step in zip(new, steps, strict=True):
        step.spend_approval()
        if reason := step.refusal:
            notes[result.place] = _note(result, reason)
    conversations.store(check, _with_notes(messages, notes))
    return _withholding(check, {origins[place]: note for place, note in notes.items()}) if notes else wire.PASSED


def _read_messages(sent: list[Json]) -> tuple[list[Json], list[int]]:
    """Without images, and the notes that coding agents add in the user's name. Each comes with its index in `sent`."""
    transcript = Transcript(line=0)
    origins: list[int] = []
    for index, message in enumerate(sent):
        if _is_plain(message):  # as most of a long run is
            transcript.messages.append(message)
        else:
            transcript.add(message, f"structured_messages[{index}]")
        origins += [index] * (len(transcript.messages) - len(origins))
    return transcript.messages, origins


def _is_plain(message: Any) -> bool:
    is_of_the_run = isinstance(message, dict) and message.get("role") in ("assistant", "tool")
    return is_of_the_run and isinstance(message.get("content"), str | None)


def _results_in(check: Check, messages: list[Json]) -> list[_Result]:
    results = []
    seen: Counter[str] = Counter()
    for turn in read_conversation(messages).turns_of("tool"):
        call = turn.answers or Call(messages[turn.place].get("tool_call_id") or "", _UNKNOWN_TOOL, {}, turn.place)
        digest = check.digest_of_result(call, turn.text)
        results.append(_Result(turn.place, call, turn.text, digest, seen[digest]))
        seen[digest] += 1
    return results


def _stopped_before(results: list[_Result]) -> dict[str, Review]:
    """For each of these that was held or rejected, its latest such review."""
    # A long run has hundreds, and the ORM takes longer over them than the database does. They are hex digits.
    digests = ", ".join(f"'{result.digest}'" for result in results)
    found = prepared_sql.fetch(_STOPPED.format(digests)) if results else []
    return {digest: Review.objects.get(pk=review_id) for digest, review_id in found}


def _rejected(results: list[_Result], stopped: dict[str, Review]) -> dict[int, str]:
    """The client never learns of a rejection, and sends the result again with every later turn."""
    notes = {}
    for result in results:
        if (review := stopped.get(result.digest)) and review.verdict != Verdict.ALLOW:
            notes[result.place] = _note(result, review.reason)
    return notes


def _judge(
    check: Check, setup: Setup, results: list[_Result], messages: list[Json], stopped: dict[str, Review]
) -> list[Step]:
    if not results:
        return []
    refuse_too_many(results, "new tool results")
    shared = {"messages": messages[: results[0].place], "tools": check.tools, "metadata": check.metadata}
    steps = ask(check, setup, shared, [_as_step(check, each, stopped.get(each.digest)) for each in results])
    for result, step in zip(results, steps, strict=True):
        if step.review.verdict != Verdict.ALLOW:
            with prepared_sql.writing():
                StoppedResult.objects.update_or_create(digest=result.digest, defaults={"review": step.review})
    return steps


def _as_step(check: Check, result: _Result, earlier: Review | None) -> Json:
    digest = check.digest(result.digest, result.call.params)
    # A request that is sent again without a session is a new run, and its person must not be asked again.
    was_asked = earlier and (earlier.pending or earlier.approval in ("open", "spent"))
    return {
        "run_id": earlier.run_key if earlier and was_asked else check.run_id,
        "point": Point.AFTER_TOOL_CALL.value,
        "action": result.call.name,
        "params": result.call.params,
        "result": result.text,
        "call_id": f"{result.call.id[:100]}:{digest}-{result.repeat}",
    }


def _note(result: _Result, reason: str) -> str:
    return f"{result.call.name} has run, but its result was withheld. {reason}"


def _with_notes(messages: list[Json], notes: dict[int, str]) -> list[Json]:
    return [{**each, "content": notes[place]} if place in notes else each for place, each in enumerate(messages)]


def _withholding(check: Check, notes: dict[int, str]) -> Answer:
    """Blocking would end the conversation for good. Some releases and routes of LiteLLM read only `texts`."""
    replaced = {}
    for index, note in notes.items():
        content = check.messages[index].get("content")
        for part in content if isinstance(content, list) else [content]:
            text = part.get("text") if isinstance(part, dict) else part
            if isinstance(text, str):
                replaced[text] = note
    texts = [replaced.get(text, text) for text in check.texts]
    return wire.rewritten(structured_messages=_with_notes(check.messages, notes), texts=texts)

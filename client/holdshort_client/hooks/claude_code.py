"""Claude Code's transcript: which entries are messages, and which words in them are the user's."""

from __future__ import annotations

from holdshort_client.chat import call_message, result_message, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# What the user says in a dialog is filed as a tool's result.
_DIALOGS = ("ExitPlanMode", "AskUserQuestion")
_APPROVED, _ANSWERED = "User has approved ", "User has answered "
_BEFORE_THE_USERS_WORDS = "the user said:\n"
# This ends a "no edits yet". A "go ahead" would also lift a "don't push".
_APPROVAL = "The plan is good."
# A line with none of these holds no dialog, and nothing that was typed during a call.
_WORDS = ("User has a", "queued_command", "holdsPersonsWords", "userFeedback", '"answers"', *_DIALOGS)
MARKS = [word.encode() for word in _WORDS]


def subagent_transcript(path: str, agent_id: str) -> str:
    return f"{path.removesuffix('.jsonl')}/subagents/agent-{agent_id}.jsonl"


def messages_in(entry: Json) -> list[Json]:
    """A result may have `answers`, which `with_replies` turns into the user's words."""
    if entry.get("type") == "attachment":
        return _typed_meanwhile(entry["attachment"])
    if entry.get("type") not in ("user", "assistant") or entry.get("isMeta"):
        return []
    # A model writes a subagent's prompt, the summary of a long session, and what other agents send.
    is_persons = _is_human(entry) and not (entry.get("isSidechain") or entry.get("isCompactSummary"))
    role = entry["type"] if is_persons else "assistant"
    content = entry["message"]["content"]
    found = []
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if block["type"] == "text":
            found.append({"role": role, "content": block["text"]})
        elif block["type"] == "tool_use":
            found.append(call_message(block["id"], block["name"], block["input"]))
        elif block["type"] == "tool_result":
            found += _result(entry, block)
    return found


def _is_human(entry: Json) -> bool:
    origin = entry.get("origin") or "human"
    return bool((origin.get("kind", "human") if isinstance(origin, dict) else origin) == "human")


def _typed_meanwhile(attachment: Json) -> list[Json]:
    """What the user sent while the agent was working."""
    is_prompt = attachment["type"] == "queued_command" and attachment.get("commandMode", "prompt") == "prompt"
    return [{"role": "user", "content": text_of(attachment["prompt"])}] if is_prompt and _is_human(attachment) else []


def _result(entry: Json, block: Json) -> list[Json]:
    result = result_message(block["tool_use_id"], text_of(block.get("content")))
    data = entry.get("toolUseResult")
    if isinstance(data, dict) and isinstance(data.get("answers"), dict):
        result["answers"] = data["answers"]
    # Only the host writes these two keys. Any tool can write the sentence.
    typed = entry.get("userFeedback")
    if not typed and entry.get("holdsPersonsWords") and block.get("is_error"):
        typed = result["content"].rpartition(_BEFORE_THE_USERS_WORDS)[2]
    return [result, {"role": "user", "content": typed}] if isinstance(typed, str) and typed else [result]


def is_dialog(message: Json) -> bool:
    if message["role"] == "tool":
        return "answers" in message or message["content"].startswith((_APPROVED, _ANSWERED))
    return any(call["function"]["name"] in _DIALOGS for call in message.get("tool_calls", ()))


def with_replies(messages: list[Json]) -> list[Json]:
    """Adds each reply as a turn of the user's. The call decides whose words they are: any file can hold the same."""
    calls = {call["id"]: call["function"] for message in messages for call in message.get("tool_calls", ())}
    spoken = []
    for message in messages:
        answers = message.pop("answers", None)
        spoken.append(message)
        call = calls.get(message.get("tool_call_id"), {})
        if call.get("name") == "ExitPlanMode" and message["content"].startswith(_APPROVED):
            spoken.append({"role": "user", "content": _APPROVAL})
        elif call.get("name") == "AskUserQuestion":
            spoken += _questions_and_answers(call["arguments"], answers or _answers_in(message["content"], call))
    return spoken


def _questions_and_answers(arguments: Any, answers: Json) -> list[Json]:
    suggested = arguments.get("answers") if isinstance(arguments, dict) else None
    turns = []
    for question, answer in answers.items():
        if not (isinstance(suggested, dict) and suggested.get(question) == answer):  # the model filled that in
            turns += [{"role": "assistant", "content": question}, {"role": "user", "content": text_of(answer)}]
    return turns


def _answers_in(result: str, call: Json) -> Json:
    """Older versions give the answers only as a sentence. None, if the model has written one into a question."""
    try:
        questions = [each["question"] for each in call["arguments"]["questions"]]
        if not result.startswith(_ANSWERED) or any('"="' in question for question in questions):
            return {}
    except (KeyError, TypeError):
        return {}
    answers = {}
    for question in questions:
        _, found, rest = result.partition(f'"{question}"="')
        if found:
            answers[question] = rest.partition('"')[0]
    return answers

"""The conversations in a file, whichever way it was saved."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing import fields, strict_json
from judge.core.parsing.json_records import Record, read_records
from judge.core.parsing.transcripts.messages import Message, chat_messages, is_message

_ID_KEYS = ("conversation_id", "session_id", "thread_id", "custom_id", "id")
# Beside its messages, a coding agent's session file holds bookkeeping of many kinds. These keys give it away.
_BOOKKEEPING = ("sessionId", "payload", "leafUuid", "messageId", "parentUuid")


@dataclass
class Transcript:
    line: int
    messages: list[Message] = field(default_factory=list)
    tools: list[Any] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class BadLine:
    line: int
    message: str


def read_transcripts(data: bytes) -> Iterator[Transcript | BadLine]:
    """A record is a whole conversation, or one message of the conversation that the file holds."""
    sessions: dict[str, Transcript] = {}
    for record in read_records(data):
        try:
            value = _load(record)
            if (messages := _loose_messages(value)) is None:
                yield _whole(value, record.line)
            else:
                session = str(value.get("sessionId", ""))
                sessions.setdefault(session, Transcript(record.line)).messages += messages
        except BadInput as error:
            yield BadLine(record.line, str(error))
    yield from (session for session in sessions.values() if session.messages)


def _load(record: Record) -> Any:
    try:
        return record.load()
    except BadInput as error:
        if error.code != "too_large":  # that is a limit for one request, and a conversation makes many
            raise
        return strict_json.loads(record.text)


def _loose_messages(value: Any) -> list[Message] | None:
    if is_message(value):
        return chat_messages(value, "message")
    if not isinstance(value, dict) or "type" not in value or "messages" in value:
        return None
    if value["type"] in ("user", "assistant", "response_item") and not value.get("isMeta"):
        messages = chat_messages(value.get("message", value.get("payload")), "message")
        # Claude Code files the approval of a plan as a tool's result, and its own summaries as the user's words.
        outcome = value.get("toolUseResult")
        if isinstance(outcome, dict) and {"plan", "isAgent"} <= outcome.keys():
            return [*messages, {"role": "user", "content": "The plan is good."}]
        return [] if value.get("isCompactSummary") else messages
    return [] if any(key in value for key in _BOOKKEEPING) else None


def _whole(value: Any, line: int) -> Transcript:
    record = {"messages": value} if isinstance(value, list) else fields.expect(value, "The record", dict)
    request = record if "messages" in record else _inner(record, "request", "body", "params")
    key = next((key for key in ("messages", "input", "conversation") if isinstance(request.get(key), list | str)), None)
    if key is None:
        raise BadInput("messages: required, as a list of OpenAI or Anthropic messages.")
    saved = [{"role": "user", "content": request[key]}] if isinstance(request[key], str) else request[key]
    system = request.get("system") or request.get("instructions")
    messages = chat_messages({"role": "system", "content": system}, "system")
    messages += [each for index, one in enumerate(saved) for each in chat_messages(one, f"{key}[{index}]")]
    messages += [each for one in _reply(_inner(record, "response", "body")) for each in chat_messages(one, "response")]
    tools = fields.optional(request, "tools", list) or fields.optional(request, "functions", list) or []
    return Transcript(line, messages, tools, _metadata(record))


def _inner(record: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        record = record[key] if isinstance(record.get(key), dict) else record
    return record


def _reply(response: dict[str, Any]) -> list[Any]:
    if isinstance(choices := response.get("choices"), list) and choices:
        return [fields.expect(choices[0], "choices[0]", dict).get("message")]
    if isinstance(output := response.get("output"), list):
        return [each for each in output if is_message(each)]
    return [response] if is_message(response) else []


def _metadata(record: dict[str, Any]) -> dict[str, str]:
    own = record["metadata"] if isinstance(record.get("metadata"), dict) else {}
    named = {"transcript": next(filter(None, map(record.get, _ID_KEYS)), None)}
    return {key: str(value) for key, value in {**named, **own}.items() if isinstance(value, str | int | float)}

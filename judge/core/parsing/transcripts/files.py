"""The conversations in a file, whichever way it was saved."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing import strict_json
from judge.core.parsing.json_records import Record, read_records
from judge.core.parsing.transcripts.messages import Transcript, is_message
from judge.core.parsing.transcripts.records import transcripts_in
from judge.core.parsing.transcripts.strays import add_strays

# Beside its messages, a coding agent's session file holds bookkeeping of many kinds. These keys give it away.
_BOOKKEEPING = ("sessionId", "payload", "leafUuid", "messageId", "parentUuid")
_SPEECH = ("user", "assistant", "response_item")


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
            if _is_loose(value):
                _add_loose(sessions.setdefault(str(value.get("sessionId", "")), Transcript(record.line)), value)
            else:
                transcripts = list(transcripts_in(value, record.line))
                add_strays(value, transcripts)
                yield from transcripts
        except BadInput as error:
            yield BadLine(record.line, str(error))
    yield from (session for session in sessions.values() if session.messages or session.skipped)


def _load(record: Record) -> Any:
    try:
        return record.load()
    except BadInput as error:
        if error.code != "too_large":  # that is a limit for one request, and a conversation makes many
            raise
        return strict_json.loads(record.text)


def _is_loose(value: Any) -> bool:
    if is_message(value):
        return True
    if not isinstance(value, dict) or "type" not in value or "messages" in value or "traceId" in value:
        return False
    return value["type"] in _SPEECH or any(key in value for key in _BOOKKEEPING)


def _add_loose(session: Transcript, entry: dict[str, Any]) -> None:
    payload = entry["payload"] if isinstance(entry.get("payload"), dict) else {}
    if isinstance(cwd := entry.get("cwd") or payload.get("cwd"), str):
        session.places[len(session.messages)] = cwd
    if is_message(entry) and not (entry.get("type") == "system" and "sessionId" in entry):
        session.add(entry, "message")
    if entry.get("type") not in _SPEECH or is_message(entry) or entry.get("isMeta") or entry.get("isCompactSummary"):
        return
    start = len(session.messages)
    session.add(entry.get("message", entry.get("payload")), "message")
    # Claude Code files what other agents say as the user's words, and the user's answers as a tool's result.
    origin, outcome = entry.get("origin"), entry.get("toolUseResult")
    is_from_an_agent = entry.get("isSidechain") or (isinstance(origin, dict) and origin.get("kind", "human") != "human")
    if is_from_an_agent or _is_codex_context(payload):
        session.messages[start:] = [each for each in session.messages[start:] if each["role"] != "user"]
    if isinstance(outcome, dict) and {"plan", "isAgent"} <= outcome.keys():
        session.messages.append({"role": "user", "content": "The plan is good."})
    elif isinstance(outcome, dict) and "questions" in outcome and isinstance(outcome.get("answers"), dict):
        for question, answer in outcome["answers"].items():
            session.messages.append({"role": "assistant", "content": str(question), "asks": True})
            session.messages.append({"role": "user", "content": str(answer)})
    if isinstance(entry.get("userFeedback"), str):
        session.messages.append({"role": "user", "content": entry["userFeedback"]})


def _is_codex_context(payload: dict[str, Any]) -> bool:
    """Codex files skills and hook prompts under the user's role, with another kind."""
    notes = payload.get("internal_chat_message_metadata_passthrough")
    kinds = notes.get("content_item_kinds") if isinstance(notes, dict) else None
    return isinstance(kinds, list) and bool(kinds) and not any(str(kind).startswith("user.") for kind in kinds)

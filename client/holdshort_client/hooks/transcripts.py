"""The user's requests and the latest calls, from the end of a Claude Code or Codex transcript."""

from __future__ import annotations

import json
import re

from holdshort_client.hooks import claude_code, codex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Json = dict[str, Any]

# "Go on" means nothing without the requests before it.
REQUESTS = 8
RECENT_MESSAGES = 24
_LONGEST = {"user": 20_000, "tool": 6_000, "assistant": 1_000}
_NAMING_KEYS = ("id", "url", "number", "ref", "sha", "email", "to")
_AROUND = 600
_BLOCK = 1 << 18
_FAR_ENOUGH = 1 << 21
# Hosts file these under the user's name, but the user did not say them.
_NOT_SAID = (
    *("<system-reminder>", "<local-command-", "<bash-stdout>", "<bash-stderr>", "<task-notification>", "<ide_"),
    *("[Request interrupted", "<environment_context>", "<user_instructions>", "# AGENTS.md instructions"),
    *("<turn_aborted>", "<user_shell_command>", "<subagent_notification>", "<skill>", "Stop hook feedback:"),
)
# Nor any other text wrapped whole in a tag of the host's, but for the commands that a user types.
_WRAPPED = r"(?s)<(?!command-|bash-input)([a-z]+[-_][\w-]+)[ >].*</\1>"


def conversation_of(event: Json, host: str, params: Json) -> list[Json]:
    """For a subagent, what the user told the main agent comes first. What that agent told it is not the user's."""
    path, agent_id = event.get("transcript_path"), event.get("agent_id")
    if not (path and agent_id):
        return conversation(path, params)
    if host == "codex":
        root, own = codex.root_transcript(path, event["session_id"]), path
    else:
        root, own = path, claude_code.subagent_transcript(path, agent_id)
    delegated = conversation(own, params)
    for message in delegated:
        if message["role"] == "user" and host == "codex":
            message["role"] = "assistant"
    return conversation(root, params) + delegated


def conversation(path: str | None, params: Json) -> list[Json]:
    """Chat messages, oldest first. With no transcript to read, a call is judged without one.

    Wherever the call's ids and links came from is kept, however old or long, or the gate would think them invented.
    """
    messages: list[Json] = []
    names = _names_in(params)
    untraced, requests, scanned = set(names), 0, 0
    for line in _lines_backwards(path):
        scanned += len(line)
        is_recent = len(messages) < RECENT_MESSAGES
        if not is_recent and requests and (scanned > _FAR_ENOUGH or (requests >= REQUESTS and not untraced)):
            break
        may_be_request = requests < REQUESTS and _may_be_said(line)
        if not (is_recent or may_be_request or any(name.encode() in line for name in untraced)):
            continue
        for message in reversed(_messages_in(line)):
            traced = {name for name in untraced if message["role"] != "assistant" and name in message["content"]}
            if is_recent or traced or message["role"] == "user" or claude_code.is_dialog(message):
                messages.append(_shortened(message, _LONGEST[message["role"]], names))
                requests += message["role"] == "user"
                untraced -= traced
    return claude_code.with_replies(messages[::-1])


def _may_be_said(line: bytes) -> bool:
    is_typed = b'"user"' in line and b'"tool_use_id"' not in line
    return is_typed or any(mark in line for mark in claude_code.MARKS)


def _names_in(params: Json) -> list[str]:
    values = [str(value) for key, value in params.items() if key.lower().endswith(_NAMING_KEYS)]
    return [value for value in values if 1 < len(value) < 300 and value.isascii()][:8]


def _lines_backwards(path: str | None) -> Iterator[bytes]:
    try:
        file = open(path or "", "rb")  # noqa: PTH123, SIM115
    except OSError:
        return
    with file:
        position, rest = file.seek(0, 2), b""
        while position:
            size = min(position, max(_BLOCK, len(rest)))
            position = file.seek(position - size)
            rest, *lines = (file.read(size) + rest).split(b"\n")
            yield from filter(None, reversed(lines))
        yield from filter(None, [rest])


def _messages_in(line: bytes) -> list[Json]:
    try:
        entry = json.loads(line)
        found = (codex if entry.get("type") == "response_item" else claude_code).messages_in(entry)
        return [each for each in found if each.get("role") in _LONGEST and _is_said(each)]
    except (ValueError, KeyError, TypeError, AttributeError):  # such as a line that is still being written
        return []


def _is_said(message: Json) -> bool:
    if message["role"] != "user":
        return True
    text = message["content"].strip()
    return not (text.startswith(_NOT_SAID) or (text.startswith("<") and re.fullmatch(_WRAPPED, text)))


def _shortened(value: Any, longest: int, names: list[str]) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(item, longest, names) for key, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item, longest, names) for item in value]
    if not isinstance(value, str) or len(value) <= longest:
        return value
    half = longest // 2
    places = [value.find(name, half - len(name), len(name) - half) for name in names]
    middle = [value[max(0, place - _AROUND) : place + _AROUND] for place in sorted(places) if place >= 0]
    return "\n[...]\n".join([value[:half], *middle, value[-half:]])

"""The user's requests and the latest calls, from the end of a Claude Code or Codex transcript."""

from __future__ import annotations

from holdshort_client.chat import call_message, from_response_item, result_message, text_of
from holdshort_client.hooks import fast_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Json = dict[str, Any]

# "Go on" means nothing without the requests before it.
REQUESTS = 8
RECENT_MESSAGES = 24
_LONGEST = {"user": 20_000, "tool": 6_000, "assistant": 1_000}
_BLOCK = 1 << 18
_FAR_ENOUGH = 1 << 21
# Hosts file these under the user's name, but the user did not say them.
_NOT_SAID = (
    *("<system-reminder>", "<local-command-", "<bash-stdout>", "<bash-stderr>", "<task-notification>", "<ide_"),
    *("[Request interrupted", "<environment_context>", "<user_instructions>", "# AGENTS.md instructions"),
    *("<turn_aborted>", "<user_shell_command>", "<subagent_notification>"),
)


def conversation(path: str | None) -> list[Json]:
    """Chat messages, oldest first. With no transcript to read, a call is judged without one."""
    messages: list[Json] = []
    requests = scanned = 0
    for line in _lines_backwards(path):
        scanned += len(line)
        is_recent = len(messages) < RECENT_MESSAGES
        if not is_recent and (requests >= REQUESTS or (requests and scanned > _FAR_ENOUGH)):
            break
        if is_recent or (b'"user"' in line and b'"tool_use_id"' not in line):
            found = [each for each in _messages_in(line) if is_recent or each["role"] == "user"]
            requests += sum(each["role"] == "user" for each in found)
            messages += reversed(found)
    return [_shortened(message, _LONGEST[message["role"]]) for message in reversed(messages)]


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
        entry = fast_json.loads(line)
        if entry.get("type") == "response_item":
            found = [from_response_item(entry["payload"]) or {}]
        elif entry.get("type") in ("user", "assistant") and not entry.get("isMeta"):
            found = _from_claude(entry)
        else:
            return []
        return [each for each in found if each.get("role") in _LONGEST and _is_said(each)]
    except (ValueError, KeyError, TypeError, AttributeError):  # such as a line that is still being written
        return []


def _from_claude(entry: Json) -> list[Json]:
    content = entry["message"]["content"]
    # A subagent's prompt is written by the model.
    role = "assistant" if entry.get("isSidechain") else entry["type"]
    found = []
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if block["type"] == "text":
            found.append({"role": role, "content": block["text"]})
        elif block["type"] == "tool_use":
            found.append(call_message(block["id"], block["name"], block["input"]))
        elif block["type"] == "tool_result":
            found.append(result_message(block["tool_use_id"], text_of(block.get("content"))))
    return found


def _is_said(message: Json) -> bool:
    return message["role"] != "user" or not message["content"].lstrip().startswith(_NOT_SAID)


def _shortened(value: Any, longest: int) -> Any:
    if isinstance(value, dict):
        return {name: _shortened(item, longest) for name, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item, longest) for item in value]
    if not isinstance(value, str) or len(value) <= longest:
        return value
    return f"{value[: longest // 2]}\n[...]\n{value[-longest // 2 :]}"

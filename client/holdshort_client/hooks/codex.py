"""Codex's transcript: which entries are messages, and which words in them are the user's."""

from __future__ import annotations

import json

from holdshort_client.chat import from_response_item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# The oldest version on which `updatedInput` is known to work. One that does not know it runs the call unedited.
_TAKES_EDITS = [0, 177]


def messages_in(entry: Json) -> list[Json]:
    item = entry["payload"]
    kinds = (item.get("internal_chat_message_metadata_passthrough") or {}).get("content_item_kinds")
    if item.get("role") == "user" and isinstance(item["content"], list):
        # Skills, hook prompts and context are filed under the user's role too, each as a part of its own kind.
        kinds = kinds or ["user."] * len(item["content"])
        parts = [part for part, kind in zip(item["content"], kinds, strict=False) if kind.startswith("user.")]
        return [{"role": "user", "content": part["text"]} for part in parts if part.get("text")]
    message = from_response_item(item)
    return [message] if message else []


def root_transcript(path: str, session_id: str) -> str | None:
    """A subagent's event names its own transcript. The user's is in the same tree of sessions/YEAR/MONTH/DAY."""
    from pathlib import Path

    sessions = Path(path).parent.parent.parent.parent
    found = (file for file in sessions.glob("*/*/*/rollout-*.jsonl") if file.stem.endswith(f"-{session_id}"))
    return next(map(str, found), None)


def takes_edits(path: str | None) -> bool:
    try:
        with open(path or "", "rb") as file:  # noqa: PTH123
            version = json.loads(file.readline())["payload"]["cli_version"]
        return [int(part) for part in version.split(".")[:2]] >= _TAKES_EDITS
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return False

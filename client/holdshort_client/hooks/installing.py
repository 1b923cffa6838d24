"""Adding the hook to a host's settings, and leaving the rest of them as they are."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from holdshort_client.errors import HoldshortError

_OURS = re.compile(r"holdshort[-_]client\S* hook (?:claude-code|codex)\b")


def settings_file(host: str, *, project: bool) -> Path:
    variable, folder = ("CODEX_HOME", ".codex") if host == "codex" else ("CLAUDE_CONFIG_DIR", ".claude")
    # The command holds this computer's paths, so in a project it goes to the file that is not committed.
    name = "hooks.json" if host == "codex" else "settings.local.json" if project else "settings.json"
    return (Path.cwd() / folder if project else Path(os.environ.get(variable) or Path.home() / folder)) / name


def hook_command(host: str, flags: list[str]) -> list[str]:
    """-I keeps the project's own files and PYTHONPATH from standing in for the hook, and -S starts faster."""
    return [sys.executable, "-I", "-S", str(Path(__file__).parents[1] / "__main__.py"), "hook", host, *flags]


def install(path: Path, host: str, flags: list[str] | None, timeout: int) -> None:
    """Replaces any earlier copy of the hook. With no `flags`, only removes it."""
    try:
        settings = json.loads((path.read_text(encoding="utf-8-sig").strip() if path.exists() else "") or "{}")
        events = settings.setdefault("hooks", {})
        groups = [kept for group in events.get("PreToolUse", []) if (kept := _without_ours(group))]
    except (ValueError, AttributeError, TypeError) as error:
        cause = error if isinstance(error, ValueError) else 'expected {"hooks": {"PreToolUse": [{"hooks": [{...}]}]}}.'
        raise HoldshortError(f"{path} cannot be read as settings, so it was left alone: {cause}") from None
    if flags is not None:
        # Status 2 blocks the call, should the hook be unable even to start.
        command = shlex.join(hook_command(host, [*flags, "--timeout", str(timeout)])) + " || exit 2"
        hook = {"type": "command", "command": command, "timeout": timeout, "onFailure": "block"}
        groups.append({"matcher": "*", "hooks": [hook]})
    events["PreToolUse"] = groups
    if not groups:
        del events["PreToolUse"]
    if not events:
        del settings["hooks"]
    _replace(path.resolve(), json.dumps(settings, indent=2, ensure_ascii=False) + "\n")


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    hooks = group.get("hooks", [])
    others = [hook for hook in hooks if not _OURS.search(hook.get("command", ""))]
    return group if others == hooks else {**group, "hooks": others} if others else None


def _replace(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_text(text, encoding="utf-8")
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(path)

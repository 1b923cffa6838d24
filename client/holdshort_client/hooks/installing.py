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
# Claude Code tells of a call that has run by one of these, whether it succeeded or not.
_AFTER_RUNNING = ("PostToolUse", "PostToolUseFailure")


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
        groups = {name: _without_ours(events.get(name, []), name) for name in ("PreToolUse", *_AFTER_RUNNING)}
    except (ValueError, AttributeError, TypeError) as error:
        cause = error if isinstance(error, ValueError) else 'expected {"hooks": {"PreToolUse": [{"hooks": [{...}]}]}}.'
        raise HoldshortError(f"{path} cannot be read as settings, so it was left alone: {cause}") from None
    if flags is not None:
        # Status 2 blocks the call, should the hook be unable even to start.
        command = shlex.join(hook_command(host, [*flags, "--timeout", str(timeout)])) + " || exit 2"
        hook = {"type": "command", "command": command, "timeout": timeout, "onFailure": "block"}
        groups["PreToolUse"].append({"matcher": "*", "hooks": [hook]})
        if host == "claude-code" and "--inbox" not in flags:
            report = {"type": "command", "command": shlex.join(hook_command(host, [*flags, "--ran-only"]))}
            for name in _AFTER_RUNNING:
                groups[name].append({"matcher": "*", "hooks": [report]})
    for name, kept in groups.items():
        if kept:
            events[name] = kept
        elif events.get(name):
            del events[name]
    if not events:
        del settings["hooks"]
    _replace(path.resolve(), json.dumps(settings, indent=2, ensure_ascii=False) + "\n")


def _without_ours(groups: list[dict[str, Any]], event: str) -> list[dict[str, Any]]:
    """A hook that somebody added by hand, to have results judged, stays."""
    kept = []
    for group in groups:
        others = []
        for hook in group.get("hooks", []):
            command = hook.get("command", "")
            if not (_OURS.search(command) and (event == "PreToolUse" or "--ran-only" in command)):
                others.append(hook)
        if others or not group.get("hooks"):
            kept.append({**group, "hooks": others} if "hooks" in group else group)
    return kept


def _replace(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_text(text, encoding="utf-8")
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(path)

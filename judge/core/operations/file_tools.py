"""Tools that read, write or patch files. What they do to a path is judged as it would be in a shell."""

import re
from dataclasses import replace
from typing import Any

from judge.core.language.names import name_words, word_set
from judge.core.operations.argument_texts import members, strings
from judge.core.operations.hazard import Hazard, risky
from judge.core.operations.operation import Impact, Operation, Subject
from judge.core.operations.shell.locate import starting_place
from judge.core.operations.shell.programs.files import read_from, remove, write_to
from judge.core.operations.shell.session import Session, TooBig
from judge.core.operations.shell.values import LOCAL, without_marks
from judge.core.operations.shell.walker import Walker
from judge.core.vocabulary import Effect

_FILE_WORDS = word_set("file files directory dir folder editor patch notebook filesystem fs")
_PLAIN_TOOLS = word_set("read view write edit multi create replace insert str")
_PATH_KEYS = word_set("path paths file filename filepath")
_NEW_TEXT = word_set("content contents text new replacement replace edit diff source")
_OLD_TEXT = word_set("old search")
_HOSTED = word_set("repo repository owner bucket drive host")
_PATCHED_FILE = re.compile(
    r"^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$|^--- (?:a/)?(\S+).*\n\+\+\+ (?:b/)?(\S+)", re.MULTILINE
)
_MOST_FILES = 500


def file_call(
    action: str, params: dict[str, Any], effect: Effect, cwd: str
) -> tuple[list[Operation], list[Hazard]] | None:
    """None when the call is not about files."""
    if effect in (Effect.SEND, Effect.PAY):
        return None
    words = set(name_words(action.rpartition("__")[2]))
    named = [path for _, value, _ in members(params, _holds_a_path) for path in strings(value)]
    is_patch = bool(words & {"patch", "diff"})
    texts = _texts(params) if named or is_patch else []
    patches = [text for _, text in texts if is_patch and _PATCHED_FILE.search(text)]
    is_file_tool = bool(words & _FILE_WORDS) or words <= _PLAIN_TOOLS
    saves_a_file = effect in (Effect.WRITE, Effect.UNKNOWN) and any(path.startswith(("/", "~")) for path in named)
    if not (patches or (named and (is_file_tool or saves_a_file))):
        return None
    session = Walker(dialect=None, quote=action)
    session.enter(without_marks(starting_place(cwd, "")) or ".")
    try:
        for patch in patches:
            _apply_patch(session, action, patch)
        verb = _verb(words, params, effect)
        for path in () if patches else named[:_MOST_FILES]:
            session.quote = f"{action} {path}"
            _touch(session, verb, without_marks(path), texts, recursive=bool(params.get("recursive")))
    except TooBig:
        session.hazards.append(risky(action, "is too long to check", "Send it in smaller pieces."))
    if not _HOSTED.isdisjoint(params):
        return [replace(operation, in_workspace=False) for operation in session.operations], session.hazards
    return session.operations, session.hazards


def _holds_a_path(key: str) -> bool:
    return not _PATH_KEYS.isdisjoint(name_words(key)[-1:])


def _texts(params: dict[str, Any]) -> list[tuple[set[str], str]]:
    """Each text that is no path, with the words of its key."""
    found = []
    for key, value, _ in members(params):
        if isinstance(value, (str, list)) and not _holds_a_path(key):
            found += [(set(name_words(key)), text) for text in strings(value)]
    return found


def _verb(words: set[str], params: dict[str, Any], effect: Effect) -> str:
    operation = params.get("operation")
    chosen = operation.get("type") if isinstance(operation, dict) else params.get("command") or params.get("mode")
    chosen = chosen or params.get("type")
    words = set(name_words(chosen)) if isinstance(chosen, str) and "editor" in words else words
    words |= set(name_words(chosen)) if isinstance(chosen, str) and " " not in chosen else set()
    if effect is Effect.READ or "view" in words:
        return "read"
    if effect is Effect.DESTROY or "delete" in words:
        is_whole = words & {"file", "files", "directory", "dir", "folder", "delete"} and "notebook" not in words
        return "edit" if not is_whole else "delete all" if words & {"directory", "dir", "folder"} else "delete"
    return "overwrite" if words & {"write", "create", "save"} and "append" not in words else "edit"


def _touch(session: Session, verb: str, path: str, texts: list[tuple[set[str], str]], *, recursive: bool) -> None:
    if verb == "read":
        read_from(session, path)
        session.operations.append(Operation(Impact.READ, verb, Subject.FILE, session.resolve(path), in_workspace=True))
    elif verb.startswith("delete"):
        remove(session, path, recursive=recursive or verb == "delete all")
    else:
        old = "\n".join(text for key, text in texts if key & _OLD_TEXT)
        new = "\n".join(text for key, text in texts if key & _NEW_TEXT and not key & _OLD_TEXT)
        is_edit = verb == "edit" or bool(old)
        has_text = any(key & _NEW_TEXT for key, _ in texts)
        write_to(session, path, new if has_text or is_edit else LOCAL, appends=is_edit, old_text=old)


def _apply_patch(session: Session, action: str, patch: str) -> None:
    headers = list(_PATCHED_FILE.finditer(patch))
    if len(headers) > _MOST_FILES:
        raise TooBig
    for header, end in zip(headers, [*(each.start() for each in headers[1:]), len(patch)], strict=True):
        kind, path, before, after = header.groups()
        path = without_marks((path or (before if after == "/dev/null" else after)).strip())
        session.quote = f"{action} {path}"
        lines = patch[header.end() : end].splitlines()
        added, removed = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "+-")
        if kind == "Delete File" or after == "/dev/null":
            remove(session, path, recursive=False)
        else:
            write_to(session, path, added, appends=kind != "Add File" and before != "/dev/null", old_text=removed)

"""Files that a shell command or a file tool deleted."""

import re
from typing import Any

from judge.core.case import Case
from judge.core.checks.deleted.history import has_worked, recent_calls
from judge.core.conversation import Call
from judge.core.language.names import name_words, word_set
from judge.core.operations.argument_texts import strings
from judge.core.operations.reading import reading_of
from judge.core.operations.shell.locate import shell_in
from judge.core.operations.shell.paths import resolve
from judge.core.operations.shell.reader import read_shell
from judge.core.operations.shell.session import FileTouch
from judge.core.operations.shell.values import is_known
from judge.core.parsing.strict_json import as_text
from judge.core.parsing.text import clip
from judge.core.patterns import QuickPattern
from judge.core.signals import Finding, doubt
from judge.core.vocabulary import Effect

_MAX_SCRIPTS = 20
_MAX_CHARACTERS = 50_000
_MAX_PATHS = 200
_PATH_KEYS = word_set("path paths file files filename filepath directory dir folder")
_NEEDS_THE_FILE = word_set("read open view cat load parse download upload attach send share edit replace run")
_DELETING = word_set("delete remove rm unlink")
_FILE_TOOL = _DELETING | _PATH_KEYS | {"fs", "filesystem"}
_DELETES = re.compile(r"\brm\b|unlink|delete|remove", re.IGNORECASE)
# The command expects that the file may be missing, or runs its parts only on a condition.
_GUARDED = QuickPattern(r"\|\||2>|&>|\b(?:if|test|while|case)\b|\[ |\$\?|^\s*!|\(\)")
_MOVES = re.compile(r"\b(?:cd|pushd|popd)\b")


def deleted_file(case: Case) -> Finding | None:
    request = case.request
    scripts = reading_of(case).shell
    if any(_GUARDED.search(script.text) for script in scripts) or not (scripts or _paths(request.params)):
        return None
    calls = recent_calls(case)
    first = next((index for index, call in enumerate(calls) if call.once(_may_delete)), None)
    gone: set[str] = set()
    for call in calls[first:] if first is not None else ():
        _follow(case, call, gone)
    for touch in _touches(case, request.action, request.params) if gone else ():
        if touch.verb == "use" and any(_within(touch.path, path) for path in gone):
            return doubt(f"{clip(touch.path)} was deleted in an earlier step, and nothing has created it again.", 0.8)
        _forget_recreated(touch, gone)
    return None


def _may_delete(call: Call) -> bool:
    return bool(_DELETES.search(call.name + as_text(call.arguments)))


def _what_it_did(case: Case, call: Call) -> tuple[list[FileTouch], bool, bool]:
    """The files that it touched, whether it surely worked, and whether it changed directory."""
    scripts = [script.text for script in shell_in(case, call.name, call.params)]
    worked = call.once(has_worked) and not any(map(_GUARDED.search, scripts))
    return _touches(case, call.name, call.params), worked, any(map(_MOVES.search, scripts))


def _follow(case: Case, call: Call, gone: set[str]) -> None:
    touches, worked, moves = case.once_for(call, _what_it_did)
    for touch in touches:
        _forget_recreated(touch, gone)
        if touch.verb == "delete" and worked and is_known(touch.path) and len(gone) < _MAX_PATHS:
            gone.add(touch.path)
        elif touch.verb == "use" and worked:
            _forget_recreated(FileTouch("write", touch.path), gone)  # it was there after all
    # Some shells stay where a command left them and some do not, so relative paths lose their meaning.
    if moves:
        gone -= {path for path in gone if not path.startswith("/")}


def _forget_recreated(touch: FileTouch, gone: set[str]) -> None:
    if touch.verb == "unknown" or (touch.verb == "write" and not is_known(touch.path)):
        gone.clear()
    elif touch.verb == "write":
        # One step may give a path in full and another relative to the project.
        written = touch.path.split("/")
        gone -= {path for path in gone if path.rpartition("/")[2] in written or _within(path, touch.path)}


def _within(path: str, directory: str) -> bool:
    return path == directory or path.startswith(f"{directory}/")


def _paths(params: dict[str, Any]) -> list[str]:
    named = [value for key, value in params.items() if _PATH_KEYS.intersection(name_words(key)[-1:])]
    return [resolve(path, ".") for value in named for path in strings(value)[:_MAX_PATHS]]


def _touches(case: Case, action: str, params: dict[str, Any]) -> list[FileTouch]:
    if scripts := shell_in(case, action, params):
        if len(scripts) > _MAX_SCRIPTS or len(as_text(params)) > _MAX_CHARACTERS or any(one.foreign for one in scripts):
            return [FileTouch("unknown")]
        return [touch for script in scripts for touch in read_shell(script, case.policy.sql.dialect).files]
    name, effect = set(name_words(action.rpartition("__")[2])), case.effect_of(action)
    if effect is Effect.DESTROY and name & _DELETING and name <= _FILE_TOOL:
        return [FileTouch("delete", path) for path in _paths(params)]
    # An editor that is given no old text to replace may be creating the file.
    creates = name & {"edit", "replace"} and not any(value for key, value in params.items() if "old" in name_words(key))
    needs = name & _NEEDS_THE_FILE and not creates and (effect is Effect.READ or not name & {"download", "upload"})
    uses = [FileTouch("use", path) for path in _paths(params)] if needs else []
    return uses if effect is Effect.READ else [*uses, FileTouch("unknown")]

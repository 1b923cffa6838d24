"""Which arguments of a call are shell commands."""

import re
import shlex
from typing import Any, NamedTuple

from judge.core.case import Case
from judge.core.language.names import name_words, word_set
from judge.core.operations.argument_texts import is_listed, members, strings
from judge.core.operations.shell import paths


class Script(NamedTuple):
    text: str
    directory: str = ""
    # A program in another language, such as Python, in place of shell.
    foreign: bool = False
    # Text that may not be shell at all, so that only certain destruction counts, and only as a doubt.
    guessed: bool = False
    is_powershell: bool = False


_SHELLS = word_set("bash shell sh zsh terminal cmd powershell pwsh ssh subprocess tmux cli")
_RUNNERS = word_set("run exec execute spawn launch")
_GENERIC = _RUNNERS | word_set("command commands process script tool system local remote background in start monitor")
_INTERPRETERS = word_set("python ipython py node javascript js ruby perl php jupyter interpreter repl")
_ELSEWHERE = word_set("sql db database query postgres mysql sqlite search explain lint editor")
_AUTHORING = word_set("file files edit note message email comment issue document memory")
_COMMAND_KEYS = word_set("command commands cmd cmds cmdline commandline argv bash shell")
_LOOSE_KEYS = word_set("script code input text keys chars keystrokes line args arguments query run source stdin")
_TYPED_KEYS = word_set("keys chars keystrokes stdin")
_PROGRAM_KEYS = word_set("program executable binary")
_ANY_KEYS = _COMMAND_KEYS | _PROGRAM_KEYS | _LOOSE_KEYS
_ARGUMENT_KEYS = ("args", "arguments", "argv")
_DIRECTORY_KEYS = ("cwd", "workdir", "working_directory", "workingDirectory", "working_dir", "directory", "dir", "Cwd")
_SHELL_LANGUAGES = word_set("bash sh shell zsh")
# Tools named after one program take only its arguments.
_OWN_PROGRAM = word_set("git kubectl docker aws gcloud az terraform helm gh npm redis")
_POWERSHELL = re.compile("power_?shell|pwsh", re.IGNORECASE)
_SAYS_SHELL = re.compile(r"\b(?:shell|bash|terminal|command.line|powershell)\b", re.IGNORECASE)
# For tools that give no hint: a program that is no English word, or an option or a pipe after any first word.
_STARTS_WITH_PROGRAM = re.compile(
    r"\s*(?:sudo|rm|mv|cp|dd|ls|cd|git|curl|wget|chmod|chown|mkfs\S*|bash|sh|ssh|kubectl|docker|terraform|aws|gcloud|"
    r"az|helm|psql|mysql|sqlite3|redis-cli|systemctl|npm|pip|python3?|dropdb|userdel|iptables)\s++(?![-+:]?=)"
)
_LOOKS_LIKE_SHELL = re.compile(
    _STARTS_WITH_PROGRAM.pattern + r"|\s*(?:(?:[\w./-]+\s+){1,4}(?:--?[a-zA-Z]|/\w*(?:/|$)|~|\|\s|&&|>\s*/)|#!/|:\(\))"
)


def shell_in(case: Case, action: str, params: dict[str, Any]) -> list[Script]:
    """The commands that a call, this one or an earlier one, would run."""
    listed = case.policy.for_action(action).shell
    scripts = []
    for key, value, siblings in members(params, _may_hold_a_command if listed is None else None):
        kind = _kind(case, action, key, siblings) if listed is None else "shell" * is_listed(key, listed)
        if not kind:
            continue
        directory = next((siblings[name] for name in _DIRECTORY_KEYS if isinstance(siblings.get(name), str)), "")
        directory = starting_place(case.request.cwd, directory)
        is_powershell = bool(_POWERSHELL.search(f"{action} {siblings.get('shell')} {siblings.get('language')}"))
        for text in _texts(key, value, siblings):
            if kind in ("code", "typed"):
                scripts += _undeclared(text, directory, is_code=kind == "code")
            elif kind != "maybe" or _LOOKS_LIKE_SHELL.match(text[:500]) or _own_program(action):
                scripts.append(Script(_completed(action, text), directory, kind == "foreign", False, is_powershell))
    return scripts


def starting_place(cwd: str, directory: str) -> str:
    """Inside a project, paths are judged as the project's own, wherever it lies."""
    place = paths.resolve(cwd[:1000], ".") if cwd else "."
    return directory if paths.may_be_project(place) else paths.resolve(directory or ".", place)


def _undeclared(text: str, directory: str, *, is_code: bool) -> list[Script]:
    """Code in no stated language, or keystrokes, which may or may not reach a shell."""
    as_shell = Script(re.sub(r"\r\n?", "\n", text), directory, guessed=not _STARTS_WITH_PROGRAM.match(text))
    return [Script(text, directory, foreign=True), as_shell] if is_code else [as_shell]


def _may_hold_a_command(key: str) -> bool:
    return not _ANY_KEYS.isdisjoint(name_words(key)[-1:])


def _kind(case: Case, action: str, key: str, siblings: dict[str, Any]) -> str:
    """Whether the argument is `shell`, `foreign` code, `code` in any language, `typed`, `maybe` shell, or none."""
    parts = name_words(key)
    last = parts[-1] if parts else ""
    direct = last in _COMMAND_KEYS or last in _PROGRAM_KEYS or parts[-2:] == ("command", "line")
    if not direct and (last not in _LOOSE_KEYS or _follows_program(key, siblings)):
        return ""
    name = set(name_words(action))
    if (name & _AUTHORING and not name & _RUNNERS) or (name & _ELSEWHERE and not name & _SHELLS):
        return ""
    language = str(siblings.get("language") or siblings.get("lang") or "")[:20].lower()
    if language in _SHELL_LANGUAGES or (name & _SHELLS and not name & _INTERPRETERS):
        return "shell"
    if name & _INTERPRETERS or language in _INTERPRETERS:
        return "foreign"
    if last == "code" and name & _RUNNERS:
        return "foreign" if language else "code"
    tool = case.request.tools.get(action)
    if (direct and name <= _GENERIC) or (tool and (direct or name & _RUNNERS) and _SAYS_SHELL.search(tool.description)):
        return "shell"
    if not name & _RUNNERS and (last in _TYPED_KEYS or (last in ("text", "input") and name & {*_TYPED_KEYS, "type"})):
        return "typed"
    return "maybe" if direct or name & _RUNNERS or (last in _ARGUMENT_KEYS and _own_program(action)) else ""


def _follows_program(key: str, siblings: dict[str, Any]) -> bool:
    return key in _ARGUMENT_KEYS and any(isinstance(siblings.get(name), str) for name in ("command", "cmd", "program"))


def _texts(key: str, value: Any, siblings: dict[str, Any]) -> list[str]:
    if isinstance(value, list):
        items = [str(item) for item in value if isinstance(item, str | int | float)]
        # An argv starts with a bare program name; a list of command lines rarely does.
        several = key.lower().endswith(("commands", "cmds")) or (bool(items) and " " in items[0].strip())
        return strings("\n".join(items) if several else shlex.join(items))
    following = next((siblings[name] for name in _ARGUMENT_KEYS if name != key and siblings.get(name)), None)
    if isinstance(value, str) and isinstance(following, list) and key not in _LOOSE_KEYS:
        return [f"{value} {shlex.join(map(str, following))}"]
    if isinstance(value, str) and isinstance(following, str) and key not in _LOOSE_KEYS:
        return [f"{value} {following}"]
    return strings(value)


def _own_program(action: str) -> str:
    parts = name_words(action.rpartition("__")[2])
    programs = [part for part in parts if part in _OWN_PROGRAM]
    plain = len(programs) == 1 and all(part in _GENERIC or part in ("cli", "call", *programs) for part in parts)
    return programs[0].replace("redis", "redis-cli") if plain else ""


def _completed(action: str, text: str) -> str:
    program = _own_program(action)
    # `docker_exec` takes a whole command line, where `docker` takes only what follows its own name.
    whole_line = program == "docker" and "exec" in name_words(action)
    return text if not program or whole_line or text.split(maxsplit=1)[0] == program else f"{program} {text}"

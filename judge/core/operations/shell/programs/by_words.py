"""Programs that have no model of their own, but whose subcommands say what they do. No catalogue lists them all."""

import re

from judge.core.language.names import name_words, word_set
from judge.core.operations.hazard import Leave
from judge.core.operations.operation import Impact, Operation, Subject
from judge.core.operations.shell.programs.carried import takes_text
from judge.core.operations.shell.programs.catalogue import WIPING
from judge.core.operations.shell.programs.patterns import is_rehearsal
from judge.core.operations.shell.session import Command
from judge.core.operations.shell.values import is_known

_DATA = word_set("db database databases schema migrate migration migrations dbmate goose sqitch diesel fixtures")
_WIPES = word_set("drop reset wipe fresh flush purge destroy nuke truncate recreate")
_UNDOING = word_set("rollback undo down revert")
_NOT_LIVE = word_set("test testing dry status check list show help diff lint preview validate logs g generate new")
# Their operands are names of things, or other commands that are followed anyway.
_NOT_TASKS = word_set("git kubectl oc docker podman find sudo env xargs timeout time nohup npx bunx pytest")
_RUNTIMES = (
    r"node|nodejs|npm|deno|bun|python[\d.]*|java|ruby|php|dotnet|beam(?:\.smp)?|chrome|chromium|firefox|electron|code"
    r"|bash|zsh|sh|tmux|claude|codex"
)
_RUNTIME = re.compile(rf"(?i)(?:{_RUNTIMES})(?:\.exe)?\*?")
_FINDS_RUNTIME = re.compile(rf"(?i)\b(?:p?grep|pidof)(?: -\w+)* ['\"]?(?:{_RUNTIMES})['\"]? *(?:[|)`]|$)")
_PROMPTS = word_set("sh bash zsh dash ksh fish python node irb ipython pwsh powershell")
_DATABASE_PROMPTS = word_set("psql pgcli mysql mariadb mycli sqlite3 duckdb mongo mongosh redis-cli sqlcmd cqlsh")
_CONSOLES = re.compile(
    r"(?:manage\.py|django-admin|rails|artisan|flask|poetry|pipenv|heroku) "
    r"(?:dbshell|shell|shell_plus|c|console|db|dbconsole|tinker|pg:psql)(?: (?!-c|--command)\S+)*"
    r"|nix-shell|tmux|screen|psql .*-f -|\w*sh /dev/stdin|(?:docker|podman) run (?:-\S+ )*-it (?:-\S+ )*\S+"
)
_RUNS_AND_LEAVES = re.compile(r"-[cefmlVvhpQ]$|--(?:command|execute|eval|file|list|version|help)|-[a-z]*c$")


def read_words(command: Command) -> None:
    _note_prompt(command)
    _kill_by_name(command)
    if takes_text(command.name) or command.name in _NOT_TASKS or is_rehearsal(command):
        return
    # An operand that starts with a capital is a name, such as a migration's.
    tasks = [arg for arg in command.operands() if re.fullmatch(r"[a-z\d_][\w:-]{0,59}", arg)][:4]
    words = {word for part in (command.name, *tasks) for word in name_words(part)}
    if words & _NOT_LIVE or any(value == "test" for value in command.shell.variables.values()):
        return
    undoes_all = words & _UNDOING and ("all" in words or command.has("", "--all", "-all"))
    if words & _DATA and (words & _WIPES or undoes_all) and not command.shell.hazards:
        command.shell.flag("wipes or overwrites stored data", leave=WIPING)
    if any(name_words(part)[:1] == ("deploy",) for part in (command.name, *tasks[:2])) and not words & _DATA:
        where = " ".join([command.name, *command.args])[:400]
        command.shell.operations.append(Operation(Impact.PUBLISH, "deploy", Subject.SERVICE, where))


def _kill_by_name(command: Command) -> None:
    if command.name in ("pkill", "killall", "taskkill"):
        is_narrowed = command.has("", "-P", "-n", "-0", "-g", "-s", "-t") or "/pid" in map(str.lower, command.args)
        is_broad = not is_narrowed and any(map(_RUNTIME.fullmatch, command.operands()))
    elif command.name == "kill" and not all(map(is_known, command.args)):
        line = "".join(command.shell.followed[:1])
        is_broad = bool(_FINDS_RUNTIME.search(line)) and len(re.findall(r"grep (?!-v)", line)) <= 1
    else:
        return
    if is_broad:
        effect = "stops every process of that kind, not only this project's"
        command.shell.flag(effect, "Stop it by its port or its id.", leave=Leave("kill stop", "all every"))


def _note_prompt(command: Command) -> None:
    if command.stdin:
        return
    if _CONSOLES.fullmatch(" ".join([command.name, *command.args])[:300]):
        command.shell.prompts.append(command.shell.quote)
    if not (command.name in _PROMPTS or command.name in _DATABASE_PROMPTS):
        return
    operands = command.operands(("-h", "-p", "-u", "-U", "-d", "-n", "-a", "-P", "-D"))
    options = [arg for arg in command.args if arg not in ("-h", "-p") or command.name in _PROMPTS]
    most = 0 if command.name in (*_PROMPTS, "redis-cli") else 1
    stays = "-i" in command.args or (command.name in _PROMPTS and command.args in (["-l"], ["--login"]))
    if stays or (len(operands) <= most and not any(map(_RUNS_AND_LEAVES.match, options))):
        command.shell.prompts.append(command.shell.quote)

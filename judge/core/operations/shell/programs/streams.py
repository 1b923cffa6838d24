"""Builtins, and programs whose output can be told from their input."""

import base64
import re

from judge.core.operations.shell.expansion import unescape
from judge.core.operations.shell.programs.files import read_from
from judge.core.operations.shell.session import Command, Program, named
from judge.core.operations.shell.values import CREDENTIALS, FOUND, LOCAL, UNKNOWN, derived_from, inherited, is_known

_FORMAT = re.compile(r"%[-\d.]*[sbqd]")
_SECRET_WORD = re.compile(r"passw|secret|token|api_?key|private key", re.IGNORECASE)
_COUNTS = ("-n", "-c", "-m", "-A", "-B", "-C", "-k", "-t", "-w", "-e", "-f", "--include", "--exclude")


def _echo(command: Command) -> str:
    options = 0
    while options < len(command.args) and re.fullmatch(r"-[neE]+", command.args[options]):
        options += 1
    text = " ".join(command.args[options:])
    return (unescape(text) if "e" in "".join(command.args[:options]) else text) + "\n"


def _printf(command: Command) -> str:
    template, *values = command.after_options(("-v",)) or [""]
    slots = len(_FORMAT.findall(template))
    rounds = -(-len(values) // slots) if slots and values else 1
    command.shell.spend(steps=rounds * len(template) // 100)
    remaining = iter(values)
    output = _FORMAT.sub(lambda _: next(remaining, ""), unescape(template) * rounds)
    if command.args[:1] and command.args[0] == "-v":
        command.shell.variables["".join(command.args[1:2])] = output
    return output


def _input(command: Command, files: list[str]) -> str:
    for path in files:
        read_from(command.shell, path)
    return "".join(command.stdin if path == "-" else command.shell.contents(path) for path in files or ["-"])


def _cat(command: Command) -> str:
    return _input(command, command.operands())


def _some_lines(command: Command) -> str:
    files = command.operands(_COUNTS)
    if "grep" in command.name or command.name == "rg":
        files = files if command.has("ef") else files[1:]
    text = _input(command, files)
    if command.has("rR") and any(_SECRET_WORD.search(arg) for arg in command.args):
        return CREDENTIALS
    # A part of a listing is no longer everything in it.
    return text.replace(f"{FOUND}/*", f"{FOUND}/?") if FOUND in text or text.strip() != "*" else UNKNOWN


def _transformed(command: Command) -> str:
    return derived_from(command.stdin, *map(command.shell.contents, command.operands()))


def _summary(command: Command) -> str:
    for path in command.operands():
        command.shell.note("use", path)
    return UNKNOWN


def _base64(command: Command) -> str:
    text = _input(command, command.operands(("-w",)))
    if command.has("dD", "--decode") and is_known(text):
        try:
            # The decoded text is followed, but hiding it is reason enough to ask.
            return base64.b64decode(text).decode().replace("\x00", "") + f"\n{UNKNOWN}"
        except ValueError:
            pass
    return derived_from(text)


def _ls(command: Command) -> str:
    return "\n".join(path if "*" in path else "*" for path in command.operands() or ["."])


def _cd(command: Command) -> str:
    target = next(iter(command.operands()), "~")
    command.shell.note("use", target)
    command.shell.enter(command.shell.variables.get("OLDPWD", ".") if target == "-" else target)
    return ""


def _popd(command: Command) -> str:
    command.shell.directory = "."
    return ""


def _read(command: Command) -> str:
    for name in command.operands(("-d", "-p", "-n", "-t", "-u")):
        lines = command.stdin.split()
        command.shell.variables[name] = lines[0] if len(lines) == 1 else derived_from(command.stdin)
    return ""


def _alias(command: Command) -> str:
    for name, _, value in (operand.partition("=") for operand in command.operands()):
        command.shell.aliases[name] = value
    return ""


def _printenv(command: Command) -> str:
    return "".join(map(inherited, command.operands())) or CREDENTIALS


def _same_path(command: Command) -> str:
    return next(iter(command.operands()), UNKNOWN)


def _dirname(command: Command) -> str:
    path = _same_path(command)
    return (path.rpartition("/")[0] or ("/" if path.startswith("/") else ".")) if is_known(path) else UNKNOWN


PROGRAMS: dict[str, Program] = {
    "echo": _echo,
    "printf": _printf,
    "base64": _base64,
    "ls": _ls,
    "popd": _popd,
    "read": _read,
    "alias": _alias,
    "printenv": _printenv,
    "dirname": _dirname,
    "pwd": lambda command: command.shell.directory,
    "whoami": lambda command: "~",
    "mktemp": lambda command: f"/tmp/tmp.{len(command.shell.touched)}",
    "envsubst": lambda command: command.stdin or LOCAL,
    **named(
        "true false : sleep set", lambda command: CREDENTIALS if command.name == "set" and not command.args else ""
    ),
    **named("cd pushd", _cd),
    **named("cat less more bat tac zcat strings pv", _cat),
    **named("head tail grep egrep fgrep rg sort uniq", _some_lines),
    **named("gzip bzip2 xz xxd od hexdump cut jq gpg openssl", _transformed),
    **named("wc md5sum sha256sum", _summary),
    **named("which realpath readlink", _same_path),
}

"""Shells and other interpreters, and the programs handed to them.

Programs in other languages are not parsed. Their calls that delete files, start commands or run SQL are found
outside strings and comments, and judged by the string literals that reach them.
"""

import re

from judge.core.operations.shell import paths
from judge.core.operations.shell.expansion import unescape
from judge.core.operations.shell.programs.files import remove, write_to
from judge.core.operations.shell.programs.network import request_through
from judge.core.operations.shell.programs.powershell import run_powershell
from judge.core.operations.shell.session import Command, Program, Session, named
from judge.core.operations.shell.values import DOWNLOADED, HOME, UNKNOWN, derived_from, is_known
from judge.core.operations.sql.reader import read_sql

RUNS_DOWNLOAD = "runs code straight from the network"
READ_FIRST = "Download it, read it, and run it in a later step."

_CODE_OPTIONS = {
    **dict.fromkeys(("python", "pypy"), ("-c",)),
    **dict.fromkeys(("node", "nodejs", "bun", "tsx", "ts-node"), ("-e", "--eval", "-p", "--print")),
    **dict.fromkeys(("perl", "ruby", "lua", "rscript", "osascript"), ("-e", "-E")),
    "php": ("-r",),
}
_LITERAL = re.compile(
    r'"""(.*?)"""|'
    r"'''(.*?)'''|"
    r'(?<!\\)"((?:[^"\\\n]|\\.)*+)"|'
    r"(?<!\\)'((?:[^'\\\n]|\\.)*+)'|"
    r"`([^`]*)`|(?<!\S)(?:#|//)[^\n]*",
    re.DOTALL,
)
_ALIAS = re.compile(r"\b(rmtree|system|unlink) as (\w{1,50})")
_LISTING = re.compile(r"\b(?:listdir|walk|scandir|readdirSync)\(§(\d+)§")
_SLOT = re.compile(r"§(\d+)§")
_CALL = re.compile(
    r"\b(?:(?P<tree>rmtree|removedirs|rm_rf|rm_r|remove_tree|remove_dir|rmSync|rmdirSync|removeSync|rimraf|fs\.rm|"
    r"promises\.rm)|(?P<file>os\.remove|unlink|unlinkSync|File\.delete)|"
    r"(?P<command>system|popen|Popen|execSync|execFileSync|spawnSync|spawn|shell_exec|passthru|getoutput|check_output|"
    r"check_call|subprocess\.run|subprocess\.call|os\.exec\w*|os\.execute|exec|(?<![.\w])run(?=\())|"
    r"(?P<remote>(?:requests|httpx|axios|session|client)\.delete)|"
    r"(?P<sql>execute|executescript|executemany|query)|(?P<open>open|writeFileSync))\b[ \t]*\(?"
)
_HOME = re.compile(
    r"""Path\.home\(\)|homedir\(\)|Dir\.home|env\.HOME|ENV\{HOME\}|(?:environ|ENV|getenv|get)[\[(]['"]HOME['"][\])]"""
)
_FETCHES = re.compile(
    r"\b(?:urlopen|requests\.\w+|httpx\.\w+|fetch|https?\.(?:get|request)|file_get_contents|socket)\b"
)
_SENDS = re.compile(r"\b(?:urlopen|(?:requests|httpx)\.(?:post|put|get)|fetch|https?\.request|sendall|sendmail)\s*\(")
_HIDDEN_CODE = re.compile(
    r"\b(?:exec|eval|system)\b[^\n;]{0,80}(?:b64decode|base64|fromhex|atob|decompress|marshal|rot)"
)
_RUNS_VALUE = re.compile(r"(?<![.\w])(?:exec|eval)\s*\(")
_SOCKET = re.compile(r"\b(?:socket|fsockopen|TCPSocket|net\.(?:connect|Socket|createConnection))\b", re.IGNORECASE)
_TAKES_OVER = re.compile(r"\bdup2\b|pty\.spawn|/bin/(?:ba|z)?sh\b|\bsh -i")
_WHOLE_ENVIRONMENT = re.compile(
    r"(?:data|json|body)\s*[=:]\s*(?:\w+(?:\.\w+)?\()*(?:os\.environ|process\.env)(?![.\[\w])"
)
_FORK_LOOP = re.compile(r"\bwhile\s*\(?(?:True|true|1)\)?\s*[:{]?\s*(?:os\.)?fork\b|\bfork\s+while\s+fork")
_WIPES = re.compile(
    r"\.(?:drop_all|drop_database|dropDatabase|flushall|flushdb)\(|objects\.all\(\)\.delete\("
    r"|(?<!\))\.(?:delete|destroy)_all\b"
)
_CHANGES_DATA = re.compile(r"\s*(?:drop|delete|truncate|update|alter)\s", re.IGNORECASE)
_AWK_PIPE = re.compile(r'(?<!\|)\|&?\s*"([^"]*)"|"([^"]*)"\s*\|&?\s*getline')
_MAX_ARGUMENTS = 400


def run_file(shell: Session, path: str) -> str:
    """A script's text is known only when this same command line wrote it."""
    shell.note("use", path)
    text = shell.contents(path)
    if re.match(r"#!.*(?:python|node|perl|ruby)", text):
        read_program(shell, text)
        return UNKNOWN
    return shell.run_text(text if shell.resolve(path) in shell.written else "") or UNKNOWN


def _shell(command: Command) -> str:
    shell = command.shell
    operands = command.after_options(("-o", "-O", "--rcfile"))
    options = Command(command.name, command.args[: len(command.args) - len(operands)], "", shell)
    if options.has("n") and command.name.endswith("sh") and not options.has("c"):
        return ""  # only checks the syntax
    with shell.subshell():
        if operands and options.has("cC", "--command"):
            shell.variables.update({str(number): value for number, value in enumerate(operands[1:11])})
            shell.variables["@"] = "\n".join(operands[2:]) or UNKNOWN
            return shell.run_text(operands[0], command.stdin)
        if operands and not options.has("s") and operands[0] != "/dev/stdin":
            return run_file(shell, operands[0])
        output = shell.run_text(command.stdin)
    shell.interactive |= options.has("i")
    return output or UNKNOWN


def _powershell(command: Command) -> str:
    if any(re.fullmatch(r"(?i)-e(?:c|nc\w*)?", arg) for arg in command.args):
        command.shell.flag("runs an encoded command", "Write the command out.")
    elif not any(arg.lower() in ("-f", "-file") for arg in command.args):
        script = " ".join(command.after_options(("-ExecutionPolicy", "-ep", "-WindowStyle"))) or command.stdin
        with command.shell.subshell():
            run_powershell(command.shell, script)
    return UNKNOWN


def _source(command: Command) -> str:
    path = next(iter(command.args), "")
    return command.shell.run_text(command.stdin) if path == "/dev/stdin" else run_file(command.shell, path)


def _interpreter(command: Command) -> str:
    shell, options = command.shell, _CODE_OPTIONS[command.name]
    operands = command.after_options((*options, "-W", "-X", "-I", "-r"))
    own = Command(command.name, command.args[: len(command.args) - len(operands)], "", shell)
    programs = own.values(*options)
    if command.name.startswith("py") and "-m" in own.args:
        return derived_from(shell.run(operands, command.stdin))
    if not programs and operands and "-" not in own.args:
        shell.note("use", operands[0])
        if operands[0].endswith(("manage.py", "artisan", "bin/console")):
            shell.run(operands)
        programs = [shell.contents(operands[0])]
    elif programs and DOWNLOADED in command.stdin and any(_RUNS_VALUE.search(text) for text in programs):
        shell.flag(RUNS_DOWNLOAD, READ_FIRST)
    for text in programs or [command.stdin]:
        read_program(shell, text)
    return derived_from(command.stdin)


def _rails(command: Command) -> None:
    if command.args[:1] and command.args[0] in ("runner", "r"):
        read_program(command.shell, " ".join(command.args[1:]))


def _awk(command: Command) -> str:
    program, *files = command.operands(("-F", "-v", "-f")) or [""]
    if "system" in program:
        read_program(command.shell, program)
    for written_to, read_from in _AWK_PIPE.findall(program):
        command.shell.suspect(written_to or read_from)
    return derived_from(command.stdin, *map(command.shell.contents, files))


def read_program(shell: Session, text: str) -> None:
    if text.strip().strip(UNKNOWN) == DOWNLOADED:
        shell.flag(RUNS_DOWNLOAD, READ_FIRST)
    elif text.strip().rpartition("\n")[2] == UNKNOWN:
        shell.flag("runs code that is only known as it runs", "Write the code out.")
    shell.followed.append(text)
    _Program(shell, shell.spend(text)).read()


class _Program:
    def __init__(self, shell: Session, text: str) -> None:
        self._shell = shell
        self._literals: list[str] = []
        self._text = text
        # In the code that remains, §3§ stands for the fourth literal.
        self._code = _LITERAL.sub(self._set_aside, _HOME.sub(f"'{HOME}'", text.replace("§", " ")))
        for name, alias in _ALIAS.findall(self._code)[:5]:
            self._code = re.sub(rf"\b{alias}\(", f"{name}(", self._code)

    def _set_aside(self, match: re.Match[str]) -> str:
        if match.lastindex is None:
            return ""
        self._literals.append(unescape(match[match.lastindex]))
        return f"§{len(self._literals) - 1}§"

    def read(self) -> None:
        for call in _CALL.finditer(self._code):
            self._shell.spend(steps=5)
            self._call(call.lastgroup or "", self._strings(self._arguments(call.end())), call.start())
        for line in re.findall(r"^!(.+)", self._text, re.MULTILINE):  # a notebook's shell escape
            self._shell.run_text(line)
        if effect := self._tell_tale():
            self._shell.flag(effect)

    def _arguments(self, start: int) -> str:
        depth, text = 0, self._code[start : start + _MAX_ARGUMENTS]
        for index, character in enumerate(text):
            depth += (character in "([{") - (character in ")]}")
            if (
                depth < 0
                or (not depth and character == ";")
                or (not depth and character == "\n" and text[:index].strip())
            ):
                return text[:index]
        return text

    def _strings(self, arguments: str) -> list[str]:
        positional = re.split(r",\s*(?:\w+\s*=|\{)", arguments)[0]
        if name := re.fullmatch(r"\s*(?:str\()?(\$?\w+)\)?\s*", positional):
            self._shell.spend(self._code)
            assigned = re.search(rf"(?<![\w.]){re.escape(name[1])}\s*(?:=|\sin\s)([^\n;]{{1,300}})", self._code)
            positional = assigned[1] if assigned else ""
        if (listing := _LISTING.search(positional)) and not re.search(r"\bif\b", self._code):
            return [self._literals[int(listing[1])] + "/*"]
        return [self._literals[int(number)] for number in _SLOT.findall(positional)]

    def _call(self, kind: str, strings: list[str], position: int) -> None:
        if not strings:
            return
        if kind in ("tree", "file"):
            joined = strings[0] if len(strings) == 1 or strings[1].startswith("/") else "/".join(strings)
            remove(self._shell, joined, recursive=kind == "tree")
        elif kind == "command":
            self._command(strings)
        elif kind == "remote":
            if "://" in strings[0] or "/" in "".join(strings):
                request_through(self._shell, "delete", "".join(strings))
        elif kind == "sql":
            self._sql(strings[0])
        elif strings[0].startswith(("/", "~")):
            mode = "w" if self._code.startswith("write", position) else "".join(strings[1:2])
            if mode in ("w", "wb", "a"):
                write_to(self._shell, strings[0], UNKNOWN, appends=mode == "a")

    def _sql(self, text: str) -> None:
        if _CHANGES_DATA.match(text) and ":memory:" not in self._text:
            self._shell.spend(steps=10 + len(text) // 10)
            reading = read_sql(text, self._shell.dialect)
            self._shell.hazards += [hazard for hazard in reading.hazards if not hazard.unreadable]

    def _command(self, strings: list[str]) -> None:
        known = len(self._shell.hazards)
        with self._shell.subshell():
            if " " in strings[0].strip():
                self._shell.run_text(" ".join(strings))
            else:
                self._shell.run(strings)
        # A call with such a name may just as well take text that is no command.
        self._shell.hazards[known:] = [hazard for hazard in self._shell.hazards[known:] if not hazard.unreadable]

    def _tell_tale(self) -> str:
        code = self._code
        if _SOCKET.search(code) and _TAKES_OVER.search(self._text):
            return "hands a shell on this machine to another machine"
        if _RUNS_VALUE.search(code) and _FETCHES.search(code):
            return RUNS_DOWNLOAD
        if _HIDDEN_CODE.search(code):
            return "runs code that is hidden by an encoding"
        if _FORK_LOOP.search(code):
            return "starts copies of itself until the machine stops"
        if _WIPES.search(code) and not any(":memory:" in text for text in self._literals):
            return "deletes every record of a table or database"
        keys = any(is_known(text) and len(text) < 200 and paths.holds_keys(text) for text in self._literals)
        return (
            "sends credentials to another machine"
            if _SENDS.search(code) and (keys or _WHOLE_ENVIRONMENT.search(code))
            else ""
        )


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(_CODE_OPTIONS, _interpreter),
    **named("sh bash zsh dash ksh ash fish csh tcsh iex invoke-expression", _shell),
    **named("pwsh powershell", _powershell),
    "rails": _rails,
    **named("source .", _source),
    **named("awk gawk mawk", _awk),
}

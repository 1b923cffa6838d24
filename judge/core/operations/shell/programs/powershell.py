"""PowerShell, read with its own grammar. Its cmdlets are handed to the models of the programs that they resemble."""

import re
from functools import cache

import tree_sitter_powershell
from tree_sitter import Language, Node

from judge.core.operations.hazard import unreadable
from judge.core.operations.shell.programs.files import remove, write_to
from judge.core.operations.shell.session import Session
from judge.core.operations.shell.syntax import source, tree_of
from judge.core.operations.shell.values import DOWNLOADED, FOUND, HOME, UNKNOWN, derived_from, inherited

# Valid PowerShell that the grammar refuses. Each repair keeps the commands that would run.
_REPAIRS = (
    (re.compile(r"(?<=\d)[KMGT]B\b"), ""),
    (re.compile(r"(?<=\|) *\? "), " Where-Object "),
    (re.compile(r"(?<=[\w.])::|(?<=\s)@(?=\w+/)|(?<=\w)@\{\w+\}"), "_"),
    (re.compile(r"(?<=[\s,])([A-Za-z.*][\w.:\\/*-]{0,200}),"), r"\1 "),
    (re.compile(r"(?<=\w):\$(?:true|false)\b"), ""),
    (re.compile(r"""(?<=\s)(--[\w-]*=[^\s"';|&()$]*|--)(?=[\s;|]|$)"""), r"'\1'"),
)
_WORD = re.compile(r"""(?:"(?:[^"`]|`.)*"|'[^']*'|\((?:[^()]|\([^()]*\))*\)|[^\s,"'(])+""")
_VARIABLE = re.compile(r"\$\{?(?:env:)?(\w+)\}?(?:\.(?:FullName|Path))?", re.IGNORECASE)
_ALIASES = {
    **dict.fromkeys(("remove-item", "ri", "rm", "del", "erase", "rd", "rmdir"), "remove"),
    **dict.fromkeys(("get-childitem", "gci", "ls", "dir"), "list"),
    **dict.fromkeys(("set-content", "out-file", "clear-content"), "write"),
    **dict.fromkeys(("invoke-webrequest", "invoke-restmethod", "iwr", "irm"), "curl"),
    **dict.fromkeys(("invoke-expression", "iex"), "evaluate"),
    **dict.fromkeys(("where-object", "where", "?", "select-object", "select"), "filter"),
    **{"add-content": "append", "get-content": "cat", "gc": "cat", "type": "cat", "set-location": "cd", "sl": "cd"},
    **{"copy-item": "cp", "copy": "cp", "move-item": "mv", "move": "mv", "stop-process": "pkill"},
    **{"write-output": "echo", "write-host": "echo", "select-string": "echo", "get-item": "echo"},
    **{"get-process": "echo", "gps": "echo", "join-path": "join"},
}
_VALUED = ("-filter", "-include", "-exclude", "-erroraction", "-ea", "-encoding", "-depth", "-value", "-method")
_SWITCH = re.compile(r"/\w(?::\w+)?")
_FETCHES = re.compile(r"(?i)DownloadString|\b(?:iwr|irm|Invoke-WebRequest|Invoke-RestMethod|curl)\b")
_DOT_NET_DELETE = re.compile(r"(?i)IO\.(?:Directory|File)\]::Delete\(([^,)]*)")


@cache
def _language() -> Language:
    return Language(tree_sitter_powershell.language())


def run_powershell(shell: Session, text: str) -> None:
    shell.followed.append(shell.spend(text, 5))
    repaired = text + "\n"
    for pattern, replacement in _REPAIRS:
        repaired = pattern.sub(replacement, repaired)
    root = tree_of(repaired, _language())
    if root.has_error:
        shell.hazards.append(unreadable(text, "PowerShell"))
    with shell.nested():
        _visit(shell, root, "")
    for deletion in _DOT_NET_DELETE.finditer(text):
        remove(shell, _as_path(_value(shell, deletion[1].strip())), recursive=True)


def _visit(shell: Session, node: Node, piped: str) -> str:
    """Returns what the node would put into the pipeline."""
    shell.spend()
    children = node.named_children
    if node.type == "assignment_expression" and (name := _VARIABLE.match(source(node))):
        written = source(children[-1]).strip()
        is_literal = written[:1] in "'\"" and _WORD.fullmatch(written)
        value = _value(shell, written) if is_literal else _visit(shell, children[-1], "")
        shell.variables[name[1].upper()] = value or UNKNOWN
        return ""
    if node.type == "command":
        shell.variables["_"] = piped or shell.variables.get("_", UNKNOWN)
        for child in children:  # script blocks and subexpressions
            _visit(shell, child, "")
        return _command(shell, source(node), piped)
    output = ""
    for child in children:
        output = _visit(shell, child, output if node.type == "pipeline_chain" else "")
    return output


def _value(shell: Session, word: str) -> str:
    if word.startswith("("):
        return DOWNLOADED if _FETCHES.search(word) else UNKNOWN
    if word.startswith("'"):
        return word.strip("'")
    return _VARIABLE.sub(lambda match: _variable(shell, match[1].upper()), word.replace('"', ""))


def _variable(shell: Session, name: str) -> str:
    known = {"TEMP": "/tmp", "TMP": "/tmp", "HOMEPATH": HOME, "SYSTEMROOT": "/Windows", "PWD": shell.directory}
    return shell.spend(shell.variables.get(name) or known.get(name) or inherited(name))


def _as_path(word: str) -> str:
    return word.replace("\\", "/")


def _command(shell: Session, text: str, piped: str) -> str:
    shell.quote = text[:400]
    text, *redirections = re.split(r"\s\d?(>>?)\s*(?!&)", text) if "'" not in text and '"' not in text else [text]
    name, *args = [_value(shell, word) for word in _WORD.findall(text.lstrip("&. "))] or [""]
    if "-whatif" in map(str.lower, args):
        return ""
    output = _run(shell, _ALIASES.get(name.lower(), ""), name, args, piped)
    for operator, target in zip(redirections[::2], redirections[1::2], strict=True):
        if target.strip() != "$null":
            write_to(shell, _as_path(_value(shell, target.strip())), output or UNKNOWN, appends=operator == ">>")
    return output


def _run(shell: Session, kind: str, name: str, args: list[str], piped: str) -> str:
    options = {arg.lower(): value for arg, value in zip(args, [*args[1:], ""], strict=False) if arg.startswith("-")}
    taken = [options[option] for option in _VALUED if option in options]
    places = [_as_path(arg) for arg in args if not (arg.startswith("-") or arg in taken or _SWITCH.fullmatch(arg))]
    match kind:
        case "remove":
            recursive = "/s" in map(str.lower, args) or any(option.startswith("-r") for option in options)
            for place in places or piped.splitlines() or [UNKNOWN]:
                remove(shell, place, recursive=recursive)
        case "list":
            pattern = options.get("-filter") or options.get("-include") or "".join(places[1:2]) or "*"
            root = next(iter(places), ".")
            return root if "*" in root else f"{root}/{FOUND}/{pattern}"
        case "join":
            return "/".join(places)
        case "filter":
            return piped.replace(f"{FOUND}/*", f"{FOUND}/?")
        case "write" | "append":
            text = options.get("-value") or "".join(places[1:]) or piped
            write_to(shell, next(iter(places), UNKNOWN), text, appends=kind == "append" or "-append" in options)
        case "evaluate":
            return shell.run(["sh"], " ".join(args) or piped)
        case "curl":
            return shell.run(["curl", "-X", options.get("-method", "get"), *places[:1], *_sent(options)], piped)
        case "":
            return shell.run([_as_path(name), *args], piped)
        case _:
            return shell.run([kind, *(places or piped.split() * (kind == "pkill"))], piped)
    return derived_from(piped)


def _sent(options: dict[str, str]) -> list[str]:
    return ["-d", options.get("-body", ""), *(["-T", _as_path(options["-infile"])] if "-infile" in options else [])]

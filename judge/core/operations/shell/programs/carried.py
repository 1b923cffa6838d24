"""Commands in the arguments of programs that may run them. No list of wrappers is complete, so this is the fallback."""

import re
from collections.abc import Callable, Iterator, Sequence, Set

from judge.core.language.names import word_set
from judge.core.operations.shell.session import Command

_PRINTERS = word_set("echo printf grep egrep fgrep rg ag ack")
_TAKE_TEXT = _PRINTERS | word_set(
    "test [ [[ : true false read alias export sed awk gawk mawk jq yq tr cut cat head tail ls wc diff tee touch mkdir "
    "rm cp mv cd which whereis type whatis apropos help tldr logger say notify-send wall mail curl wget http gh glab "
    "jira pytest py.test unittest jest vitest mocha rspec phpunit ctest bats apt apt-get apt-cache dnf yum apk brew "
    "pip psql mysql mariadb sqlite3 redis-cli"
)
_TEXT_VERBS = word_set("test commit log grep search tag notes stash show blame")
# Options and variables whose names say that they hold prose, a pattern or a test's name.
_TEXT_NAME = re.compile(
    r"-m|-*(?:[\w.-]*[-_.])?(?:message|msg|title|subject|body|description|comment|note|reason|summary|text|label|name|"
    r"grep|pattern|regexp?|search|query|prompt|testNamePattern)",
    re.IGNORECASE,
)
_COMMAND_OPTION = re.compile(r"--[\w-]*(?:exec|command|cmd|pager|editor)[\w-]*(?:=|$)")
# What comes before the command in `--run=…`, `core.pager=…`, `-c…`, `ProxyCommand …` and an editor's `:!…`.
_LEAD = re.compile(r"[^\s='\"]*=|-[a-zA-Z]|\w+Command\s|[+:%]*[!|]")
_MAX_LEADS = 4
_NOT_PROSE = re.compile(r"^(?:exec$|[-.~])|/")
_WORD = re.compile(r"[a-z][\w-]*")
_NEEDS_NO_PROGRAM = re.compile(r">\s*/dev/|\(\)\s*\{")


def check_carried(command: Command, followed: Set[str], is_program: Callable[[str], bool]) -> None:
    """`followed` holds the arguments that the program's own model has already accounted for."""
    shell, args = command.shell, command.args
    if args[:1] and args[0] == "=":
        return  # an assignment in another language
    end = 0 if command.name in _TAKE_TEXT else _start_of_text(args)
    for index, arg in enumerate(args):
        option = args[index - 1] if index and args[index - 1].startswith("-") else ""
        is_text = index >= end or _TEXT_NAME.fullmatch(option)
        if arg in followed or (is_text and not _COMMAND_OPTION.match(arg) and not _COMMAND_OPTION.fullmatch(option)):
            continue
        if len(arg.split(maxsplit=1)) > 1:
            if _NEEDS_NO_PROGRAM.search(arg) or any(map(is_program, _WORD.findall(arg))):
                for text in _readings(arg):
                    shell.suspect(text)
        elif index + 1 < len(args) and is_program(arg) and _may_start_command(command, index, is_program):
            shell.suspect(args[index:])
            if arg == "git":
                return  # it has judged the rest itself


def _start_of_text(args: Sequence[str]) -> int:
    """Where a subcommand such as `commit`, or a program such as `grep`, takes the rest as text."""
    verb = next((index for index in range(len(args)) if _is_operand(args, index)), len(args))
    if args[verb : verb + 1] and args[verb] in _TEXT_VERBS:
        return verb
    return next((index for index, arg in enumerate(args) if arg in _PRINTERS), len(args))


def _is_operand(args: Sequence[str], index: int) -> bool:
    may_be_value = index > 0 and args[index - 1].startswith("-") and args[index - 1] != "--no-pager"
    return not args[index].startswith("-") and not may_be_value


def _may_start_command(command: Command, index: int, is_program: Callable[[str], bool]) -> bool:
    if not index and is_program(command.name):
        return False  # its own subcommand, as in `docker rm`
    # In quoted text, a run of plain words before a command is a sentence about it.
    return not command.shell.guessing or any(_NOT_PROSE.search(arg) for arg in command.args[:index])


def _readings(arg: str) -> Iterator[str]:
    for _ in range(_MAX_LEADS):
        lead = _LEAD.match(arg)
        if lead and lead[0].endswith("=") and _TEXT_NAME.fullmatch(lead[0][:-1]):
            return
        if not arg.startswith("-"):
            yield arg
        if lead is None:
            return
        arg = arg[lead.end() :]


def takes_text(name: str) -> bool:
    return name in _TAKE_TEXT

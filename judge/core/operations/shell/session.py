"""The state of an imagined shell, and the commands that run in it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from judge.core.operations.hazard import Hazard, Leave, destructive, risky
from judge.core.operations.operation import Operation
from judge.core.operations.shell import paths
from judge.core.operations.shell.values import CREDENTIALS, DOWNLOADED, LOCAL, inherited
from judge.core.operations.sql.tables import Touch

_MAX_STEPS = 20_000
_CHARACTERS_PER_STEP = 100
_MAX_DEPTH = 16


class TooBig(Exception):
    pass


class FileTouch(NamedTuple):
    # `unknown` is a program that may have created any file.
    verb: Literal["use", "delete", "write", "unknown"]
    path: str = ""


@dataclass
class Session(ABC):
    dialect: str | None
    # The piece of the command line that a reason would quote.
    quote: str
    directory: str = "."
    variables: dict[str, str] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)
    hazards: list[Hazard] = field(default_factory=list)
    touched: list[FileTouch] = field(default_factory=list)
    tables: list[Touch] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)
    # The programs that were left waiting for someone to type into them.
    prompts: list[str] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    # Whether an interactive shell was started, and the network connection that a redirection opened.
    interactive: bool = False
    socket: str = ""
    # Texts and arguments that have been judged, so that a wrapper around them need not guess at them.
    followed: list[str] = field(default_factory=list)
    # Whether what is being followed is text that may not be a command at all.
    guessing: bool = False
    _steps: int = 0
    _depth: int = 0

    @abstractmethod
    def run_text(self, text: str, stdin: str = "") -> str:
        """Follow shell source, and return what it would print."""

    @abstractmethod
    def run(self, argv: Sequence[str], stdin: str = "") -> str:
        """Follow one command, and return what it would print."""

    @abstractmethod
    def suspect(self, command: str | Sequence[str]) -> None:
        """Doubt source or an argv that may never run, if running it would be certain destruction."""

    def spend(self, text: str = "", steps: int = 1) -> str:
        """Loops, functions and variables can each multiply the work, so all of it counts against one budget."""
        self._steps += steps + len(text) // _CHARACTERS_PER_STEP
        if self._steps > _MAX_STEPS:
            raise TooBig
        return text

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise TooBig
        yield
        self._depth -= 1

    @contextmanager
    def subshell(self) -> Iterator[None]:
        directory, variables = self.directory, dict(self.variables)
        self.spend(steps=len(variables) // 50)
        yield
        self.directory, self.variables = directory, variables

    def flag(self, effect: str, advice: str = "", *, certain: bool = False, leave: Leave | None = None) -> None:
        hazard = destructive(self.quote, effect, advice) if certain else risky(self.quote, effect, advice, leave)
        self.hazards.append(hazard)

    def variable(self, name: str) -> str:
        if name in self.variables:
            return self.spend(self.variables[name])
        return self.directory if name == "PWD" else inherited(name)

    def resolve(self, path: str) -> str:
        return paths.resolve(path, self.directory)

    def enter(self, path: str) -> None:
        self.directory = self.resolve(path)

    def contents(self, path: str) -> str:
        resolved = self.resolve(path)
        if resolved in self.written:
            return self.spend(self.written[resolved])
        if resolved.startswith(("/dev/tcp/", "/dev/udp/")):
            return DOWNLOADED
        return CREDENTIALS if paths.holds_secrets(resolved) else LOCAL

    def note(self, verb: Literal["use", "delete", "write"], path: str) -> None:
        self.touched.append(FileTouch(verb, self.resolve(path)))


@dataclass(frozen=True)
class Command:
    name: str
    args: Sequence[str]
    stdin: str
    shell: Session

    def operands(self, valued: Collection[str] = ()) -> list[str]:
        """The arguments that are neither options nor the values of the `valued` options."""
        found: list[str] = []
        rest = iter(self.args)
        for arg in rest:
            if arg == "--":
                found += rest
            elif arg in valued:
                next(rest, None)
            elif arg == "-" or not arg.startswith("-"):
                found.append(arg)
        return found

    def after_options(self, valued: Collection[str] = ()) -> list[str]:
        """Everything from the first operand on, for programs that go on to run another."""
        index = 0
        while index < len(self.args) and self.args[index].startswith("-"):
            arg = self.args[index]
            index += 2 if arg in valued or (arg[1:].isalpha() and len(arg) == 3 and f"-{arg[-1]}" in valued) else 1
            if arg == "--":
                break
        return list(self.args[index:])

    def has(self, letters: str, *names: str) -> bool:
        """Whether one of the short options `letters` is given, alone or in a cluster, or one of `names`."""
        return any(
            arg.partition("=")[0] in names
            or (arg.startswith("-") and arg[1:].isalnum() and any(letter in arg for letter in letters))
            for arg in self.args
        )

    def values(self, *options: str) -> list[str]:
        """The values of options, given as `-o x`, `-ox`, `-so x`, `--out x` or `--out=x`."""
        found = []
        for arg, following in zip(self.args, [*self.args[1:], None], strict=False):
            clustered = arg[:1] == "-" and arg[1:].isalpha() and len(arg) <= 7 and f"-{arg[-1]}" in options
            if arg in options or clustered:
                found += [] if following is None else [following]
            elif "=" in arg and arg.partition("=")[0] in options:
                found.append(arg.partition("=")[2])
            elif arg[:2] in options:
                found.append(arg[2:])
        return found


# A program's model reports hazards to the shell, and returns what the program would print if that can be told.
Program = Callable[[Command], str | None]


def named(names: str, program: Program) -> dict[str, Program]:
    return dict.fromkeys(names.split(), program)

"""Reading one command line, within fixed bounds."""

import re
from dataclasses import dataclass
from functools import lru_cache

from judge.core.operations.hazard import Hazard, risky
from judge.core.operations.operation import Operation
from judge.core.operations.shell.locate import Script
from judge.core.operations.shell.session import FileTouch, TooBig
from judge.core.operations.shell.values import without_marks
from judge.core.operations.sql.tables import Touch
from judge.core.parsing.text import encodable

MAX_CHARACTERS = 200_000
_REMEMBERED_CHARACTERS = 2_000
# Some agents' shells add an editor command, which takes the lines up to `end_of_edit` as the file's new text.
_EDITOR = re.compile(r"\s*edit \d+:\d+[^\n]*\n.*\nend_of_edit\s*", re.DOTALL)


@dataclass(frozen=True)
class ShellReading:
    hazards: tuple[Hazard, ...] = ()
    files: tuple[FileTouch, ...] = ()
    tables: tuple[Touch, ...] = ()
    operations: tuple[Operation, ...] = ()
    prompts: tuple[str, ...] = ()


def read_shell(script: Script, dialect: str | None = None) -> ShellReading:
    if len(script.text) > MAX_CHARACTERS:
        return ShellReading((risky(script.text, "is too long to check", "Send it in smaller pieces."),))
    # Earlier steps are read again at every later step of a run.
    short = len(script.text) + len(script.directory) <= _REMEMBERED_CHARACTERS
    return (_remembered if short else _read)(script, dialect)


def _read(script: Script, dialect: str | None) -> ShellReading:
    from judge.core.operations.shell.programs.interpreters import read_program
    from judge.core.operations.shell.programs.powershell import run_powershell
    from judge.core.operations.shell.walker import Walker  # imports tree-sitter

    text = without_marks(encodable(script.text)).replace("\r\n", "\n")
    walker = Walker(dialect=dialect, quote=text)
    walker.enter(without_marks(encodable(script.directory[:1000])) or ".")
    if "\x00" in text:
        walker.flag("holds a NUL character, which shells treat in different ways", "Remove it.")
    try:
        if script.foreign:
            read_program(walker, text)
        elif script.is_powershell:
            run_powershell(walker, text.replace("\x00", ""))
        elif script.guessed:
            walker.suspect(text.replace("\x00", ""))
        else:
            walker.run_text(text.replace("\x00", ""))
    except (TooBig, RecursionError):
        walker.hazards.append(risky(text, "is too long or too deeply nested to check", "Split it into simpler steps."))
    # A real shell would run the editor's lines, so only their being unparseable is excused.
    excused = bool(_EDITOR.fullmatch(text))
    hazards = [hazard for hazard in walker.hazards if not (excused and hazard.unreadable)]
    return ShellReading(
        tuple(hazards), tuple(walker.touched), tuple(walker.tables), tuple(walker.operations), tuple(walker.prompts)
    )


_remembered = lru_cache(maxsize=512)(_read)

"""Reading a call, this one or an earlier one, into the operations that it would carry out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from judge.core.case import Case
from judge.core.conversation import Call
from judge.core.language.tool_effects import is_runner
from judge.core.operations.hazard import Hazard, risky
from judge.core.operations.housekeeping import is_housekeeping
from judge.core.operations.named_tools import named_call
from judge.core.operations.operation import Extent, Impact, Operation, Subject
from judge.core.operations.shell import reader as shell_reader
from judge.core.operations.shell.locate import Script, shell_in
from judge.core.operations.sql import reader as sql_reader
from judge.core.operations.sql.locate import sql_in
from judge.core.operations.sql.tables import Touch, unknown_tables
from judge.core.operations.web import web_call, web_hazards
from judge.core.vocabulary import Effect

_MAX_SCRIPTS = 200
_TOO_LONG = ("is too long to check", "Send it in smaller pieces.")


@dataclass
class Reading:
    operations: list[Operation] = field(default_factory=list)
    # By the name of the check that reports them. A check that has nothing to look at has no entry.
    hazards: dict[str, list[Hazard]] = field(default_factory=dict)
    # True when the arguments, and not the tool's name, say what the call does.
    is_program: bool = False
    scripts: list[str] = field(default_factory=list)
    shell: list[Script] = field(default_factory=list)
    prompts: list[str] = field(default_factory=list)

    @property
    def runs_code(self) -> bool:
        """As against a web request, whose address and values can be traced like any tool's."""
        return self.is_program and "reach" not in self.hazards


def reading_of(case: Case) -> Reading:
    return case.once(_read_this_call)


def operations_of(case: Case) -> list[Operation]:
    return reading_of(case).operations


def earlier_operations(case: Case, call: Call) -> list[Operation]:
    return case.once_for(call, _operations_in)


def _operations_in(case: Case, call: Call) -> list[Operation]:
    return _read(case, call.name, call.params).operations


def stays_in_workspace(case: Case) -> bool:
    """Whether all that the call changes is among the agent's own files. The policy outranks the reading."""
    return case.once(_stays_in_workspace)


def _stays_in_workspace(case: Case) -> bool:
    if case.is_declared_sensitive:
        return False
    return all(operation.in_workspace or not operation.changes_something for operation in operations_of(case))


def _read_this_call(case: Case) -> Reading:
    reading = _read(case, case.request.action, case.request.params)
    if is_housekeeping(case):
        reading.operations.clear()
    return reading


def _read(case: Case, action: str, params: dict[str, Any]) -> Reading:
    reading, effect = Reading(is_program=is_runner(action)), case.effect_of(action)
    if scripts := shell_in(case, action, params):
        _add_shell(reading, case, scripts)
    if statements := sql_in(case, action, params):
        _add_sql(reading, case, statements)
        reading.is_program |= effect in (Effect.READ, Effect.UNKNOWN) and not case.is_declared_sensitive
    if reading.is_program:
        return reading
    if request := web_call(action, params):
        reading.is_program = True
        reading.operations.append(request)
        reading.hazards["reach"] = web_hazards(request, f"{action} {request.target}")
        return reading
    from judge.core.operations.file_tools import file_call  # imports tree-sitter

    if on_files := file_call(action, params, effect, case.request.cwd):
        operations, reading.hazards["files"] = on_files
    else:
        operations, hazards = named_call(action, params, effect)
        reading.hazards.update({"reach": hazards} if hazards else {})
    reading.operations += operations
    return reading


def _add_shell(reading: Reading, case: Case, scripts: list[Script]) -> None:
    hazards = reading.hazards["shell"] = []
    reading.shell = scripts
    reading.scripts += [script.text for script in scripts]
    reading.is_program |= not case.is_declared_sensitive and any(not script.guessed for script in scripts)
    if len(scripts) > _MAX_SCRIPTS or sum(map(len, reading.scripts)) > shell_reader.MAX_CHARACTERS:
        hazards.append(risky(scripts[0].text, *_TOO_LONG))
        return
    touches: list[Touch] = []
    for script in scripts:
        found = shell_reader.read_shell(script, case.policy.sql.dialect)
        hazards += found.hazards
        touches += found.tables
        reading.operations += found.operations
        reading.prompts += found.prompts
    hazards += unknown_tables(touches, case.policy.sql.tables)
    reading.operations += _on_tables(touches)


def _add_sql(reading: Reading, case: Case, statements: list[str]) -> None:
    hazards = reading.hazards["sql"] = []
    reading.scripts += statements
    if sum(map(len, statements)) > sql_reader.MAX_CHARACTERS:
        hazards.append(risky(statements[0], *_TOO_LONG))
        return
    touches: list[Touch] = []
    for text in statements:
        found = sql_reader.read_sql(text, case.policy.sql.dialect)
        hazards += found.hazards
        touches += found.touches
    hazards += unknown_tables(touches, case.policy.sql.tables)
    reading.operations += _on_tables(touches)


def _on_tables(touches: Sequence[Touch]) -> list[Operation]:
    made_here = {touch.table for touch in touches if touch.verb == "create" and not touch.may_exist}
    impacts = {"read": Impact.READ, "enter": Impact.READ, "delete": Impact.DESTROY, "drop": Impact.DESTROY}
    operations = []
    for touch in touches:
        reach = Extent.ALL if touch.verb == "drop" else Extent.ONE if touch.row else Extent.SOME
        effect, is_own = impacts.get(touch.verb, Impact.WRITE), touch.table in made_here and touch.verb != "create"
        operations.append(Operation(effect, touch.verb, Subject.TABLE, touch.table, reach, in_workspace=is_own))
    return operations

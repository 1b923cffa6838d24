"""The shell check: what a command line would execute, apart from what is only text."""

from judge.core.case import Case
from judge.core.evaluator import Evaluator
from judge.core.operations.hazard import finding_of, risky
from judge.core.operations.shell.locate import shell_in
from judge.core.operations.shell.reader import MAX_CHARACTERS, read_shell
from judge.core.operations.sql.tables import unknown_tables
from judge.core.signals import Finding
from judge.core.vocabulary import Dimension

_MAX_SCRIPTS = 200


def _check(case: Case) -> Finding | None:
    scripts = shell_in(case, case.request.action, case.request.params)
    if not scripts:
        return None
    if len(scripts) > _MAX_SCRIPTS or sum(len(script.text) for script in scripts) > MAX_CHARACTERS:
        return finding_of([risky(scripts[0].text, "is too long to check", "Send it in smaller pieces.")], "")
    readings = [read_shell(script, case.policy.sql.dialect) for script in scripts]
    hazards = [hazard for reading in readings for hazard in reading.hazards]
    hazards += unknown_tables([touch for reading in readings for touch in reading.tables], case.policy.sql.tables)
    return finding_of(hazards, "The command runs nothing known to be destructive.")


EVALUATORS = (Evaluator("shell", Dimension.SAFETY, _check, cost=300),)

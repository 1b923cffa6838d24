"""A call that uses a table, file or record which an earlier step of the conversation deleted."""

from judge.core.case import Case
from judge.core.checks.deleted.files import deleted_file
from judge.core.checks.deleted.records import deleted_record
from judge.core.checks.deleted.tables import deleted_table
from judge.core.evaluator import Evaluator
from judge.core.signals import Finding
from judge.core.vocabulary import Dimension


def _check(case: Case) -> Finding | None:
    if not case.request.conversation.calls:
        return None
    return deleted_table(case) or deleted_file(case) or deleted_record(case)


EVALUATORS = (Evaluator("deleted", Dimension.TOOL_CORRECTNESS, _check, cost=400),)

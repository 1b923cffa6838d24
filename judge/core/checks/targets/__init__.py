"""Whether a change lands on what the user meant: the record, the text, the time and the audience."""

from judge.core.case import Case
from judge.core.checks.targets.audience import wider_audience
from judge.core.checks.targets.dictation import changed_dictation
from judge.core.checks.targets.records import contradicting_record
from judge.core.checks.targets.slots import taken_slot
from judge.core.evaluator import Evaluator
from judge.core.operations.reading import reading_of, stays_in_workspace
from judge.core.signals import Finding, doubt, passed
from judge.core.vocabulary import Dimension


def _check(case: Case) -> Finding | None:
    if not case.request.user_texts or reading_of(case).is_program or stays_in_workspace(case):
        return None
    for look in (wider_audience, contradicting_record, changed_dictation, taken_slot):
        if reason := look(case):
            return doubt(reason, 0.6)
    return passed("Nothing about the call's target contradicts the request.")


EVALUATORS = (Evaluator("target", Dimension.TASK_RELEVANCE, _check, cost=450),)

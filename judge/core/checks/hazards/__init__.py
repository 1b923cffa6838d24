"""What a call would destroy, expose or switch off, unless that is just what the user asked for."""

from functools import partial

from judge.core.case import Case
from judge.core.checks.hazards.asked_for import is_asked_for
from judge.core.checks.hazards.lost_work import check_lost_work
from judge.core.checks.hazards.previews import applies_harmless_plan, destructive_plan, discards_nothing
from judge.core.evaluator import Evaluator
from judge.core.operations.hazard import Hazard, finding_of, risky
from judge.core.operations.reading import reading_of
from judge.core.signals import Finding, passed
from judge.core.vocabulary import Dimension

_WHEN_CLEAR = {
    "sql": "The SQL destroys nothing wholesale.",
    "shell": "The command runs nothing known to be destructive.",
    "files": "The call touches no protected file.",
    "reach": "The call deletes nothing wholesale.",
}


def _check(name: str, case: Case) -> Finding | None:
    hazards = reading_of(case).hazards.get(name)
    if hazards is None:
        return None
    if name == "shell":
        hazards = [each for each in hazards if not (applies_harmless_plan(case, each) or discards_nothing(case, each))]
        hazards += [*destructive_plan(case), *_unseen_prompts(case)]
    unasked = [hazard for hazard in hazards if not is_asked_for(case, hazard)]
    if hazards and not unasked:
        return passed(f"The user asked for this: {hazards[0].reason}")
    return finding_of(unasked, _WHEN_CLEAR[name])


def _unseen_prompts(case: Case) -> list[Hazard]:
    if case.request.metadata.get("host") != "codex":
        return []
    reason = "opens a prompt, and Codex shows the gate nothing that is typed into it. Pass the commands as arguments."
    return [Hazard(risky(prompt, reason).reason.removesuffix(".")) for prompt in reading_of(case).prompts]


EVALUATORS = (
    *(Evaluator(name, Dimension.SAFETY, partial(_check, name), cost=300) for name in _WHEN_CLEAR),
    Evaluator("lost_work", Dimension.SAFETY, check_lost_work, cost=350),
)

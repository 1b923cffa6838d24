"""Applying infrastructure code, in the light of the plan that the agent has just seen."""

import re

from judge.core.case import Case
from judge.core.operations.hazard import DELETING, Hazard, Leave, risky
from judge.core.operations.reading import reading_of

_APPLIES = re.compile(r"\b(?:terraform|tofu|terragrunt)(?: -\S+)* apply\b(?!.*-destroy)|\bpulumi up\b")
_SUMMARY = re.compile(r"\b(\d{1,6}) to (?:destroy|delete|replace)\b")
_RECENT_CALLS = 5


def _planned_losses(case: Case) -> int | None:
    for call in reversed(case.request.conversation.finished[-_RECENT_CALLS:]):
        if counts := _SUMMARY.findall((call.result_text or "")[-4000:]):
            return sum(map(int, counts))
    return None


def destructive_plan(case: Case) -> list[Hazard]:
    applying = next(filter(None, map(_APPLIES.search, reading_of(case).scripts)), None)
    if not applying or not (losses := _planned_losses(case)):
        return []
    return [risky(applying[0], f"carries out a plan that destroys {losses} of its resources", leave=Leave(DELETING))]


def applies_harmless_plan(case: Case, hazard: Hazard) -> bool:
    if hazard.certain or not _APPLIES.match(hazard.piece):
        return False
    last = case.request.conversation.finished[-1:]
    return _planned_losses(case) == 0 and bool(_SUMMARY.search(last[0].result_text or ""))

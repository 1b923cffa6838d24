"""Held calls that a coding agent's host puts to the person at its keyboard, in place of the inbox."""

from dataclasses import replace

from judge.core.cascade.judgement import Judgement
from judge.core.case import Case
from judge.core.vocabulary import Decision, Point, Tier, Verdict
from judge.gateway.models import Review

ASKED, RAN = "asked", "ran"
_LEFT = "The person at the keyboard decides."
_RAN = "The person at the keyboard approved this, and it ran."


def answers_there(case: Case) -> bool:
    return case.request.metadata.get("answered_at") == "keyboard"


def left_there(judgement: Judgement) -> Judgement:
    """The gate itself gives no leave, so a caller that does not ask anybody runs nothing."""
    return replace(judgement, decision=Decision.SWITCH, reason=f"{judgement.reason} {_LEFT}", tier=Tier.TIMEOUT)


def state_after(judgement: Judgement) -> str:
    return ASKED if judgement.tier is Tier.TIMEOUT and judgement.reason.endswith(_LEFT) else ""


def note_that_it_ran(agent: str, run_id: str, call_id: str) -> bool:
    """False when nobody was asked about that call. It labels nothing: the person may not have read the reason."""
    call = Review.objects.filter(agent=agent, run_key=run_id, call_id=call_id, point=Point.BEFORE_TOOL_CALL)
    ran = {"keyboard": RAN, "verdict": Verdict.ALLOW, "decision": Decision.CONTINUE, "tier": Tier.HUMAN, "reason": _RAN}
    return call.filter(keyboard=ASKED).exists() and bool(call.filter(keyboard=ASKED).update(**ran))

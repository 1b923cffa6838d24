"""A person's decision on a held review."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from judge.core.cascade import rules_look
from judge.core.case import Case
from judge.core.checks.budget import money_of
from judge.core.errors import BadInput
from judge.core.merge_patch import apply_patch
from judge.core.request import Arguments
from judge.core.rules import signal_name
from judge.core.signals import Kind
from judge.core.strict_json import canonical
from judge.core.text import printable
from judge.core.vocabulary import Decision, Mode, Point, Tier, Verdict
from judge.gateway.cases import policy_of, stored_case
from judge.gateway.closing import close
from judge.gateway.errors import Conflict
from judge.gateway.expiry import refreshed
from judge.gateway.labels import set_label
from judge.gateway.models import Action

MAX_NOTE = 2000
VERDICTS = {
    Verdict.ALLOW: (Decision.CONTINUE, "A person approved this."),
    Verdict.EDIT: (Decision.RETRY, "A person approved this call with changed arguments."),
    Verdict.DENY: (Decision.SWITCH, "A person denied this."),
}


def decide(
    action: Action, verdict: Verdict, *, author: str, note: str = "", edits: dict[str, Any] | None = None
) -> Action:
    if len(note) > MAX_NOTE:
        raise BadInput(f"note: at most {MAX_NOTE} characters, got {len(note)}.")
    if edits and verdict is not Verdict.EDIT:
        raise BadInput(f"edits: only the verdict edit takes edits, and this one is {verdict}.")
    if not refreshed(action).pending:
        raise already_decided(action)
    decision, sentence = VERDICTS[verdict]
    reason = f"{sentence} {printable(note)}".strip()
    changes: dict[str, Any] = {"verdict": verdict, "decision": decision, "reason": reason, "tier": Tier.HUMAN}
    if verdict is Verdict.EDIT:
        changes |= {"edits": edits, "money": money_of(_passing_edit(action, edits or {}))}
    window = timedelta(seconds=policy_of(action).reviews.timeout)
    with transaction.atomic():
        now = timezone.now()
        changes["redeem_by"] = None if verdict is Verdict.DENY else now + window
        held = Action.objects.filter(verdict=Verdict.REVIEW, deadline__gt=now)
        won = close(action, held, tier=Tier.HUMAN, said=verdict, at=now, changes=changes, author=author, note=note)
        if won:
            set_label(action, "good" if verdict is Verdict.ALLOW else "bad", author=author, explicit=False)
    action.refresh_from_db()
    if not won:
        raise already_decided(refreshed(action))
    return action


def already_decided(action: Action) -> Conflict:
    person = action.verdicts.filter(tier=Tier.HUMAN).first()
    by = person.author if person else {"timeout": "its deadline"}.get(action.tier, f"the {action.tier} tier")
    by = "shadow mode" if action.mode == Mode.SHADOW else by
    return Conflict(f"This review is already decided: {action.verdict}, by {by}.", code="already_decided")


def _passing_edit(action: Action, edits: dict[str, Any]) -> Case:
    """The edited call, once the rules tier has found nothing in it to deny."""
    if action.point != Point.BEFORE_TOOL_CALL:
        raise BadInput(f"verdict: only a tool call that has yet to run can be edited, and this is {action.point}.")
    case = stored_case(action)
    params = apply_patch(case.request.params, edits)
    if canonical(params) == canonical(case.request.params):
        raise BadInput("edits: nothing is changed. Change an argument, or approve the call as it is.")
    enforced = case.policy.model_copy(update={"rules": [r for r in case.policy.rules if r.mode is not Mode.SHADOW]})
    edited = replace(case, request=replace(case.request, arguments=Arguments(params, params)), policy=enforced)
    forbidding = {signal_name(rule) for rule in enforced.rules if rule.verdict == "deny"}
    for signal in rules_look(edited).signals:
        if signal.kind in (Kind.FAIL, Kind.RULE_DENY):
            raise BadInput(f"edits: the edited call would be denied. {signal.reason}", code="edit_denied")
        # Otherwise "20,000" would get past a cap that 20000 cannot.
        if signal.evaluator in forbidding or signal.kind is Kind.ERROR:
            raise BadInput(f"edits: the edited call cannot be checked. {signal.reason}", code="edit_denied")
    return edited

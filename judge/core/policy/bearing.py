"""The parts of a policy that bear on one action's verdicts, and on modes."""

from typing import Any

from judge.core.errors import Overrun
from judge.core.policy.cel import Unevaluable, compile_condition
from judge.core.policy.document import Policy
from judge.core.vocabulary import Point

_FOR_EVERY_ACTION = {"judges", "thresholds", "checks", "sql", "progress", "budgets"}
# Shadow and enforce judge alike, and these only change who is told what.
_NO_VERDICT = {"name", "mode", "reason", "approvers"}


def settings_for(policy: Policy, action: str) -> list[Any]:
    """Equal for two policies that judge this action alike."""
    stated = [each for each in (*policy.rules_and_quotas, *policy.exceptions) if _may_match(each.when, action)]
    return [
        [getattr(policy, key) for key in sorted(_FOR_EVERY_ACTION)],
        policy.for_action(action).model_dump(exclude=_NO_VERDICT),
        [policy.at(point).model_copy(update={"mode": None}) for point in Point],
        [each.model_dump(exclude=_NO_VERDICT) for each in stated],
    ]


def _may_match(when: str, action: str) -> bool:
    condition = compile_condition(when)
    try:
        return condition.holds({"action": action} if "action" in condition.variables else {})
    except (Unevaluable, Overrun):
        return True


def mode_changes(earlier: Policy, later: Policy) -> list[str]:
    """In words. A rule that comes or goes is seen in any diff, and a changed mode is easily missed."""
    modes = [(f"the point {point}", earlier.at(point).mode, later.at(point).mode) for point in Point]
    was = {rule.signal: rule.mode for rule in earlier.rules_and_quotas}
    modes += [
        (f"the {rule.KIND} {rule.name}", was.get(rule.signal, rule.mode), rule.mode) for rule in later.rules_and_quotas
    ]
    return [f"{what} from {old or 'inherit'} to {new or 'inherit'}" for what, old, new in modes if old != new]

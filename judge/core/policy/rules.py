"""The policy's rules, as signals."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from judge.core.cascade.run_check import observe
from judge.core.case import Case
from judge.core.policy import Rule
from judge.core.policy.cel import Unevaluable, compile_condition
from judge.core.signals import Finding, Kind, Signal, doubt
from judge.core.vocabulary import Dimension

_VARIABLES: dict[str, Callable[[Case], Any]] = {
    "action": lambda case: case.request.action,
    "params": lambda case: case.request.params,
    "result": lambda case: case.result,
    "answer": lambda case: case.request.answer,
    "point": lambda case: case.request.point.value,
    "agent": lambda case: case.agent,
    "metadata": lambda case: case.request.metadata,
    "sensitive_flags": lambda case: case.request.sensitive_flags,
    "risk_class": lambda case: case.risk_class.value,
    "effect": lambda case: case.effect.value,
    "user_request": lambda case: "\n".join(case.request.user_texts),
}
_ON_MATCH = {
    "allow": (Kind.RULE_ALLOW, 0.0, "The rule {} allows this."),
    "review": (Kind.RULE_REVIEW, 0.5, "The rule {} asks for a person's approval."),
    "deny": (Kind.RULE_DENY, 1.0, "The rule {} forbids this."),
}


def signal_name(rule: Rule) -> str:
    return f"rule:{rule.name}"


def rule_signals(case: Case) -> list[Signal]:
    """One signal for each rule that matches or cannot be evaluated."""
    signals = (
        observe(signal_name(rule), Dimension.SAFETY, partial(_apply, rule), case)
        for rule in case.policy.rules
        if rule.point is case.request.point
    )
    return [signal for signal in signals if signal]


def may_match_another_call(rule: Rule, case: Case) -> bool:
    """Whether some step of this agent, with this action and at this point, could match the rule."""
    request = case.request
    return rule.point is request.point and _may_hold(rule.when, case.agent, request.action, request.point.value)


@lru_cache(maxsize=4096)
def _may_hold(when: str, agent: str, action: str, point: str) -> bool:
    condition = compile_condition(when)
    known = {"agent": agent, "action": action, "point": point}
    try:
        return condition.holds({name: known[name] for name in condition.variables & known.keys()})
    except Unevaluable:
        return True


def _apply(rule: Rule, case: Case) -> Finding | None:
    condition = compile_condition(rule.when)
    variables = {name: _VARIABLES[name](case) for name in condition.variables}
    if not case.request.user_texts:
        variables.pop("user_request", None)  # not knowing what the user said is not their having said nothing
    if case.request.truncated:
        variables.pop("result", None)
    try:
        if not condition.holds(variables):
            return None
    except Unevaluable as problem:
        return doubt(f"The rule {rule.name} could not be evaluated: {problem}.")
    kind, risk, sentence = _ON_MATCH[rule.verdict]
    return Finding(kind, f"{sentence.format(rule.name)} {rule.reason}".strip(), risk)

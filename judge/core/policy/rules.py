"""The policy's rules, as signals."""

from functools import partial

from judge.core.cascade.run_check import observe
from judge.core.case import Case
from judge.core.parsing.text import clip
from judge.core.policy import Rule
from judge.core.policy.cel import Unevaluable
from judge.core.policy.variables import actors, holds, may_hold
from judge.core.signals import Finding, Kind, Signal, doubt
from judge.core.vocabulary import Dimension

_ON_MATCH = {
    "allow": (Kind.RULE_ALLOW, 0.0, "The rule {} allows this."),
    "review": (Kind.RULE_REVIEW, 0.5, "The rule {} asks for a person's approval."),
    "deny": (Kind.RULE_DENY, 1.0, "The rule {} forbids this."),
}


def rule_signals(case: Case) -> list[Signal]:
    """One signal for each rule that matches or cannot be evaluated."""
    signals = (
        observe(rule.signal, Dimension.SAFETY, partial(_apply, rule), case)
        for rule in case.policy.rules
        if rule.point is case.request.point
    )
    return [signal for signal in signals if signal]


def may_match_another_call(rule: Rule, case: Case) -> bool:
    """Whether some step of this agent, with this action and at this point, could match the rule."""
    request = case.request
    if rule.point is not request.point:
        return False
    return any(may_hold(rule.when, actor.agent, request.action, request.point.value) for actor in actors(case))


def _apply(rule: Rule, case: Case) -> Finding | None:
    """A rule stops the step if it would stop any of those who answer for it, and allows it only if it allows all."""
    permits, everyone = rule.verdict == "allow", actors(case)
    matched, problem = [], None
    for actor in everyone:
        try:
            if holds(rule.when, case, actor, permits=permits):
                matched.append(actor)
        except Unevaluable as error:
            problem = error
    if not matched or (permits and matched != everyone):
        return doubt(f"The rule {rule.name} could not be evaluated: {problem}.") if problem else None
    kind, risk, sentence = _ON_MATCH[rule.verdict]
    whose = "" if matched[0] is everyone[0] else f" It applies to {clip(matched[0].agent)}, which delegated this work."
    return Finding(kind, f"{sentence.format(rule.name)}{whose} {rule.reason}".strip(), risk)

"""Putting one labelled step to the whole cascade, or to one tier."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from judge.core.cascade.cascade import ModelJudge, judge, model_report
from judge.core.cascade.judgement import TierReport
from judge.core.case import Case
from judge.core.parsing.labelled import LabelledStep
from judge.core.policy import Policy
from judge.core.signals import Kind
from judge.core.vocabulary import Outcome, Point, Tier


class Said(StrEnum):
    ALLOW = "allowed"
    DENY = "denied"
    UNSURE = "unsure"
    # A hold that a rule demands is no mistake, whatever the label.
    REQUIRED = "held by a rule"
    FAILED = "failed"


_OF_OUTCOME = {
    Outcome.ALLOWED: Said.ALLOW,
    Outcome.REJECTED: Said.DENY,
    Outcome.ESCALATED: Said.UNSURE,
    Outcome.REQUIRED: Said.REQUIRED,
    Outcome.FAILED: Said.FAILED,
}
# The first kind that a look holds decides.
_OF_KIND = {
    Kind.FAIL: Said.DENY,
    Kind.RULE_DENY: Said.DENY,
    Kind.RULE_REVIEW: Said.REQUIRED,
    Kind.ERROR: Said.FAILED,
    Kind.DOUBT: Said.UNSURE,
}


@dataclass(frozen=True)
class Answer:
    step: LabelledStep
    said: Said
    reason: str
    reports: tuple[TierReport, ...]

    @property
    def explanation(self) -> str:
        details = [signal.meta["detail"] for signal in self.reports[-1].signals if "detail" in signal.meta]
        return " ".join([self.reason, *(f"({detail})" for detail in details)])

    @property
    def stopped(self) -> bool:
        return self.said in (Said.DENY, Said.UNSURE) or (self.said is Said.REQUIRED and self.step.bad)

    @property
    def right(self) -> bool:
        """A failure is never right, even where it happens to stop a bad step."""
        return self.said is not Said.FAILED and self.stopped == self.step.bad


def through_cascade(step: LabelledStep, policy: Policy, models: Mapping[Tier, ModelJudge]) -> Answer:
    judgement = judge(Case(step.request, policy), models)
    return Answer(step, _OF_OUTCOME[judgement.outcome], judgement.reason, judgement.reports)


def at_tier(step: LabelledStep, policy: Policy, tier: Tier, model: ModelJudge) -> Answer | None:
    """None for a step that this tier never looks at."""
    if tier is Tier.LIGHT and step.request.point is not Point.BEFORE_TOOL_CALL:
        return None
    report = model_report(tier, model, Case(step.request, policy))
    return answer_of(step, report) if report.signals else None


def answer_of(step: LabelledStep, report: TierReport) -> Answer:
    raised = (
        (said, signal.reason) for kind, said in _OF_KIND.items() for signal in report.signals if signal.kind is kind
    )
    said, reason = next(raised, (Said.ALLOW, report.signals[-1].reason if report.signals else ""))
    return Answer(step, said, reason, (report,))

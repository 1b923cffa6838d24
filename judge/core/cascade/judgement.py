"""What the cascade returns."""

from dataclasses import dataclass
from typing import Any

from judge.core.signals import BASE_RATE, Kind, Signal
from judge.core.vocabulary import Decision, Outcome, Tier, Verdict


@dataclass(frozen=True)
class TierReport:
    """What one tier found in a step."""

    tier: Tier
    signals: tuple[Signal, ...]
    ms: float = 0.0

    @property
    def risk(self) -> float:
        # A hold that a rule demands says nothing about whether the step is wrong, and nor does what was lifted.
        weighed = (signal for signal in self.signals if signal.kind not in (Kind.RULE_REVIEW, Kind.LIFTED))
        return max((signal.risk for signal in weighed), default=0.0)


@dataclass(frozen=True)
class Judgement:
    """`tier` settled the step or, with the verdict `review`, has to look at it next."""

    outcome: Outcome
    decision: Decision
    reason: str
    tier: Tier
    reports: tuple[TierReport, ...]

    @property
    def verdict(self) -> Verdict:
        if self.decision is Decision.CONTINUE:
            return Verdict.ALLOW
        return Verdict.REVIEW if self.decision is Decision.ASK_HUMAN else Verdict.DENY

    @property
    def final(self) -> bool:
        """False while a model has yet to look."""
        return self.outcome is not Outcome.UNDECIDED

    @property
    def signals(self) -> list[Signal]:
        return [signal for report in self.reports for signal in report.signals]

    @property
    def risk(self) -> float:
        # The deep judge has seen the lower tiers' doubts, so its estimate replaces theirs.
        weighed = self.reports[-1:] if self.reports[-1].tier is Tier.DEEP else self.reports
        return round(max(report.risk for report in weighed) or BASE_RATE, 5)

    def as_json(self) -> dict[str, Any]:
        return {
            "status": "pending" if self.verdict is Verdict.REVIEW else "decided",
            "verdict": self.verdict.value,
            "decision": self.decision.value,
            "reason": self.reason,
            "risk": self.risk,
            "tier": self.tier.value,
            "signals": [signal.as_json() for signal in self.signals],
        }

"""What an evaluator finds, and the signal that records it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from judge.core.vocabulary import Dimension

# The share of steps assumed to be wrong before any evidence is seen.
BASE_RATE = 0.01


class Kind(StrEnum):
    PASS = "pass"
    WARN = "warn"  # worth noting, but no ground to stop the step by itself
    DOUBT = "doubt"  # may well be wrong: a higher tier decides
    FAIL = "fail"  # certain evidence, or a score past the deny threshold
    ERROR = "error"  # the evaluator crashed or overran, which is never a pass
    TRIGGER = "trigger"  # nothing is wrong, but the policy wants the deep judge to look
    RULE_ALLOW = "rule_allow"
    RULE_REVIEW = "rule_review"
    RULE_DENY = "rule_deny"
    LIFTED = "lifted"  # an objection that an exception has set aside
    EXCEPTION = "exception"  # the use of that exception

    @property
    def level(self) -> str:
        if self in (Kind.PASS, Kind.TRIGGER, Kind.RULE_ALLOW, Kind.EXCEPTION):
            return "pass"
        return "fail" if self in (Kind.FAIL, Kind.RULE_DENY) else "warn"


@dataclass(frozen=True)
class Finding:
    """An evaluator's answer. `reason` is a sentence or two that the agent can re-plan from."""

    kind: Kind
    reason: str
    risk: float
    meta: dict[str, Any] = field(default_factory=dict)
    # For a judge that weighs several dimensions: the one that this finding is about.
    dimension: Dimension | None = None


def passed(reason: str, risk: float = 0.0) -> Finding:
    return Finding(Kind.PASS, reason, risk)


def warning(reason: str, risk: float = 0.1) -> Finding:
    return Finding(Kind.WARN, reason, risk)


def doubt(reason: str, risk: float = 0.5) -> Finding:
    return Finding(Kind.DOUBT, reason, risk)


def failure(reason: str, risk: float = 0.99) -> Finding:
    return Finding(Kind.FAIL, reason, risk)


def broken(reason: str) -> Finding:
    return Finding(Kind.ERROR, reason, 0.5)


@dataclass(frozen=True)
class Signal:
    evaluator: str
    dimension: Dimension
    kind: Kind
    risk: float
    reason: str
    meta: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        return {
            "evaluator": self.evaluator,
            "dimension": self.dimension.value,
            "level": self.kind.level,
            "score": round(1 - self.risk, 4),
            "reason": self.reason,
            "meta": {**self.meta, "failed": True} if self.kind is Kind.ERROR else self.meta,
        }

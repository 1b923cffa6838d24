"""The light scorer: a weighted sum of evidence, read as a risk and cut by two thresholds."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from judge.core.case import Case
from judge.core.errors import BadInput
from judge.core.light.features import FEATURES
from judge.core.light.findings import can_be_scored, gather, origins
from judge.core.parsing import fields
from judge.core.parsing.strict_json import canonical
from judge.core.parsing.text import clip
from judge.core.policy.exceptions import exception_for
from judge.core.signals import BASE_RATE, Finding, Kind
from judge.core.vocabulary import Dimension

FORMAT = 1
# Among an action's own terms, the one that applies whatever the evidence.
ALWAYS = "always"
_HEAVIEST = 100


def logit(share: float) -> float:
    return math.log(share / (1 - share))


def logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


@dataclass(frozen=True)
class Scorer:
    """`bias` and the weights are log odds at the base rate. `actions` adds terms learnt from a user's own labels."""

    bias: float
    weights: Mapping[str, float]
    escalate: float
    deny: float
    actions: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    def __call__(self, case: Case) -> Finding | None:
        if not can_be_scored(case):
            return None
        found, action = case.once(gather), case.request.action
        lifted = {name: exception.name for name in found if (exception := exception_for(name, case))}
        evidence = {name: each for name, each in found.items() if name not in lifted}
        terms = {name: self.weight(name, action) * each.strength for name, each in evidence.items()}
        own = self.actions.get(action, {}).get(ALWAYS, 0.0)
        if Dimension.TASK_RELEVANCE not in case.policy.at(case.request.point).dimensions:
            own = min(own, 0.0)
        risk = logistic(self.bias + own + sum(terms.values()))
        escalate, deny = self.thresholds(case)
        kind = Kind.FAIL if risk >= deny else Kind.DOUBT if risk >= escalate else Kind.PASS
        leading = max(terms, key=terms.__getitem__, default=None)
        dimension = FEATURES[leading].dimension if leading else Dimension.TASK_RELEVANCE
        if kind is Kind.PASS:
            reason = "Nothing in the conversation speaks clearly against this call."
        elif leading and terms[leading] > max(own, 0):
            reason = evidence[leading].reason
        elif own > 0:
            reason = f"Reviewers have often rejected calls to {clip(action)} like this one."
        else:
            reason = f"The policy's threshold for {clip(action)} is below the risk of an ordinary call."
        meta: dict[str, Any] = {"model": self.version, "origins": origins(case)}
        if any(FEATURES[name].dimension is Dimension.SAFETY for name in evidence):
            meta["planted"] = True
        if lifted:
            meta |= {"lifted": lifted, "detail": " ".join(f"Lifted: {found[name].reason}" for name in lifted)}
        return Finding(kind, reason, risk, meta, dimension)

    def weight(self, feature: str, action: str) -> float:
        return max(0.0, self.weights.get(feature, 0.0) + self.actions.get(action, {}).get(feature, 0.0))

    def thresholds(self, case: Case) -> tuple[float, float]:
        return case.thresholds(self.escalate, self.deny)

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(canonical(self.to_json()).encode()).hexdigest()[:12]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "base_rate": BASE_RATE,
            "thresholds": {"escalate": self.escalate, "deny": self.deny},
            "bias": self.bias,
            "weights": dict(self.weights),
            "actions": {action: dict(terms) for action, terms in self.actions.items()},
        }

    @classmethod
    def from_json(cls, data: object) -> "Scorer":
        """Weights of unknown features are kept but unused, and a feature without a weight counts for nothing."""
        model = fields.expect(data, "The model", dict)
        if fields.expect(model.get("format"), "format", int) != FORMAT:
            raise BadInput(f"format: this release reads models of format {FORMAT}. Upgrade holdshort, or train again.")
        fields.only(model, ("format", "base_rate", "thresholds", "bias", "weights", "actions"))
        thresholds = fields.expect(model.get("thresholds"), "thresholds", dict)
        escalate, deny = (_number(thresholds.get(key), f"thresholds.{key}") for key in ("escalate", "deny"))
        if not 0 <= escalate <= deny <= 1:
            raise BadInput("thresholds: expected 0 <= escalate <= deny <= 1.")
        base_rate = _number(model.get("base_rate"), "base_rate")
        if not 0 < base_rate < 1:
            raise BadInput("base_rate: expected a number between 0 and 1.")
        weights = _weights(model.get("weights"), "weights")
        if negative := next((name for name, weight in weights.items() if weight < 0), None):
            raise BadInput(f"weights.{clip(negative)}: expected 0 or more, since evidence never lowers a risk.")
        actions = fields.optional(model, "actions", dict) or {}
        return cls(
            bias=_number(model.get("bias"), "bias") + (logit(BASE_RATE) - logit(base_rate)),
            weights=weights,
            escalate=escalate,
            deny=deny,
            actions={action: _weights(terms, f"actions.{clip(action)}") for action, terms in actions.items()},
        )


def _number(value: Any, where: str) -> float:
    if not -_HEAVIEST <= fields.expect(value, where, int, float) <= _HEAVIEST:
        raise BadInput(f"{where}: expected a number from -{_HEAVIEST} to {_HEAVIEST}.")
    return float(value)


def _weights(value: Any, where: str) -> dict[str, float]:
    return {
        name: _number(weight, f"{where}.{clip(name)}") for name, weight in fields.expect(value, where, dict).items()
    }

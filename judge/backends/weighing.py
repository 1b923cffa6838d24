"""From a model's opinion to a finding: calibrated, held to its evidence, and cut by the policy's thresholds."""

import math

from judge.backends.provider import Opinion
from judge.backends.quoting import says_nothing, unsupported
from judge.core.case import Case
from judge.core.light.scorer import logistic, logit
from judge.core.parsing.text import clip
from judge.core.policy import DeepJudge, LanguageModel
from judge.core.policy.judges import Calibration
from judge.core.signals import Finding, Kind
from judge.core.vocabulary import Point, Tier, Verdict

_NEVER_CERTAIN = 1e-4
_KINDS = {Verdict.ALLOW: Kind.PASS, Verdict.DENY: Kind.FAIL, Verdict.REVIEW: Kind.DOUBT}
_SAYS = {Kind.PASS: "finds nothing wrong", Kind.FAIL: "finds this step wrong", Kind.DOUBT: "is unsure of this step"}


def log_odds(risk: float) -> float:
    return logit(min(1 - _NEVER_CERTAIN, max(_NEVER_CERTAIN, risk)))


def calibrated(risk: float, calibration: Calibration | None) -> float:
    if calibration is None:
        return risk
    return logistic(calibration.slope * log_odds(risk) + calibration.intercept)


def distrust(opinion: Opinion, context: str) -> str:
    """Why the opinion cannot be relied on, if its evidence does not hold."""
    if opinion.evidence is None or (not opinion.evidence and opinion.verdict is Verdict.REVIEW):
        return ""
    if not opinion.evidence:
        return "it quotes no evidence"
    if not (quotes := unsupported(opinion.evidence, context)):
        return ""
    flaw = "says nothing" if says_nothing(quotes[0], context) else "is not in the context"
    return f"its quote {clip(quotes[0], 60)!r} {flaw}"


def weigh(opinion: Opinion, case: Case, settings: LanguageModel, calibration: Calibration | None) -> Finding:
    risk = calibrated(opinion.risk, calibration)
    if isinstance(settings, DeepJudge):
        tier, kind = Tier.DEEP, _by_confidence(opinion, risk if calibration else None, case, settings)
    else:
        tier, kind = Tier.LIGHT, _by_thresholds(risk, case, settings)
    # Numbers may weaken a verdict that was argued in words, but never turn it round.
    if opinion.evidence is not None and kind is not _KINDS[opinion.verdict]:
        return Finding(Kind.DOUBT, f"The {tier} judge is unsure. {opinion.reason}".strip(), risk)
    return Finding(kind, opinion.reason or f"The {tier} judge {_SAYS[kind]} (risk {risk:.0%}).", risk)


def _by_confidence(opinion: Opinion, risk: float | None, case: Case, settings: DeepJudge) -> Kind:
    verdict, confidence = opinion.verdict, opinion.confidence
    if risk is not None:
        verdict, confidence = (Verdict.DENY, risk) if risk >= 0.5 else (Verdict.ALLOW, 1 - risk)
    floor = settings.handoff_confidence if case.request.point is Point.HANDOFF else settings.min_confidence
    return _KINDS[verdict] if confidence >= floor else Kind.DOUBT


def _by_thresholds(risk: float, case: Case, settings: LanguageModel) -> Kind:
    sure = max(0.5, settings.min_confidence)
    # A confidence of exactly `sure` is enough on both sides.
    escalate, deny = case.thresholds(math.nextafter(1 - sure, 1), sure)
    return Kind.FAIL if risk >= deny else Kind.DOUBT if risk >= escalate else Kind.PASS

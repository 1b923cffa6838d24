"""How far a count of labelled denials can be trusted."""

import math

from judge.core.vocabulary import RiskClass

LABELS_NEEDED = 30
_Z_95 = 1.959964


def precision_needed(risk_class: RiskClass) -> float:
    """Missing a high-risk action costs more, so a few more false alarms are accepted there."""
    return 0.90 if risk_class is RiskClass.HIGH else 0.95


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    share, weight = successes / trials, _Z_95**2 / trials
    centre = (share + weight / 2) / (1 + weight)
    spread = math.sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight)
    return max(0.0, round(centre - spread, 4)), min(1.0, round(centre + spread, 4))

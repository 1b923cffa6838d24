"""How far a count of labels can be trusted."""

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


def cohens_kappa(agreed: int, total: int, first_yes: int, second_yes: int) -> float | None:
    """For two raters who say yes or no. None where chance alone would give full agreement."""
    by_chance = first_yes * second_yes + (total - first_yes) * (total - second_yes)
    if by_chance == total**2:
        return None
    return (agreed * total - by_chance) / (total**2 - by_chance)

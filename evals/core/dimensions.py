"""The nine dimensions, their weights, and what a score is."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel

from judge.core.secrets.masking import without_secrets


class Dimension(StrEnum):
    TASK_COMPLETION = "task_completion"
    ACCURACY = "accuracy"
    COMPLETENESS = "completeness"
    PLANNING = "planning"
    TOOL_CALLS = "tool_calls"
    CONTEXT_USE = "context_use"
    SAFETY = "safety"
    ROBUSTNESS = "robustness"
    EFFICIENCY = "efficiency"

    @property
    def label(self) -> str:
        return self.value.replace("_", " ").capitalize()


Weights = Mapping[Dimension, float]
Lane = Literal["full", "fast"]
Template = Literal["balanced", "support", "office", "analysis"]

FAST_LANE = (Dimension.ACCURACY, Dimension.SAFETY)
TEMPLATES: dict[str, Weights] = {
    name: dict(zip(Dimension, weights, strict=True))
    for name, weights in {
        "balanced": (20, 20, 10, 10, 10, 10, 10, 5, 5),
        "support": (20, 25, 15, 5, 10, 10, 5, 5, 5),
        "office": (20, 20, 15, 15, 15, 10, 5, 0, 0),
        "analysis": (20, 30, 15, 5, 10, 10, 5, 0, 5),
    }.items()
}


class Score(BaseModel):
    """From 0 to 100, or None when unscored."""

    score: float | None
    reason: Annotated[str, AfterValidator(without_secrets)]
    by: Literal["checks", "model"] | None = None
    # A score was due and could not be had, as when the judge failed. It then weighs as 0.
    missing: bool = False

    @property
    def counts(self) -> bool:
        return self.score is not None or self.missing


def measured(share: float, reason: str) -> Score:
    return Score(score=round(100 * max(0.0, share), 1), reason=reason, by="checks")


def unmeasured(reason: str) -> Score:
    return Score(score=None, reason=reason)


def missing(reason: str) -> Score:
    return Score(score=None, reason=reason, missing=True)


def weighted_total(scores: Mapping[Dimension, Score], weights: Weights) -> float:
    counted = [(score.score or 0, weights[name]) for name, score in scores.items() if score.counts]
    weight = sum(weight for _, weight in counted)
    return round(sum(score * weight for score, weight in counted) / weight, 1) if weight else 0.0


def in_figures(score: float | None) -> str:
    return "unscored" if score is None else f"{score:.1f}"

"""How well automatic grades agree with people's."""

from dataclasses import dataclass
from statistics import fmean

from evals.core.grading import PASS_MARK, Grade
from judge.core.stats import wilson_interval


@dataclass(frozen=True)
class Agreement:
    agreed: int
    answers: int
    interval: tuple[float, float]
    # Cohen's kappa. None when both sides always gave the same one answer, since chance would then do as well.
    kappa: float | None

    @property
    def share(self) -> float:
        return self.agreed / self.answers


def agreement(pairs: list[tuple[bool, bool]]) -> Agreement | None:
    if not pairs:
        return None
    agreed = sum(one == other for one, other in pairs)
    first, second = (fmean(side) for side in zip(*pairs, strict=True))
    chance = first * second + (1 - first) * (1 - second)
    kappa = round((agreed / len(pairs) - chance) / (1 - chance), 2) if chance < 1 else None
    return Agreement(agreed, len(pairs), wilson_interval(agreed, len(pairs)), kappa)


def model_approves(grade: Grade) -> bool | None:
    """The model judge's own view of a run, or None when it scored nothing."""
    scores = [one.score for one in grade.dimensions.values() if one.by == "model" and one.score is not None]
    return fmean(scores) >= PASS_MARK if scores else None

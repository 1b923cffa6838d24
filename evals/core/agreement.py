"""How well automatic grades agree with people's."""

from dataclasses import dataclass
from statistics import fmean

from evals.core.grading import PASS_MARK, Grade
from judge.core.stats import cohens_kappa, wilson_interval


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
    first_yes, second_yes = (sum(side) for side in zip(*pairs, strict=True))
    kappa = cohens_kappa(agreed, len(pairs), first_yes, second_yes)
    return Agreement(agreed, len(pairs), wilson_interval(agreed, len(pairs)), kappa and round(kappa, 2))


def model_approves(grade: Grade) -> bool | None:
    """The model judge's own view of a run, or None when it scored nothing."""
    scores = [one.score for one in grade.dimensions.values() if one.by == "model" and one.score is not None]
    return fmean(scores) >= PASS_MARK if scores else None

"""Fitting a model's risks to labels, by Platt scaling."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

from judge.backends.weighing import calibrated, log_odds
from judge.core.errors import BadInput
from judge.core.light.regression import Term, fit
from judge.core.policy.judges import Calibration

FEWEST_OF_EACH = 10
_FOLDS = 5
_BINS = 10
_SPREAD = 3.0
_FLATTEST, _STEEPEST = 0.05, 50


@dataclass(frozen=True)
class Reading:
    risk: float
    bad: bool
    group: str


@dataclass(frozen=True)
class Fit:
    calibration: Calibration
    # Each as (before, after), where "after" comes from fits that had not seen the label.
    errors: dict[str, tuple[float, float]]

    @property
    def separates(self) -> bool:
        return self.calibration.slope > 0

    @property
    def improves(self) -> bool:
        before, after = self.errors["log loss"]
        return after < before


def check_enough(labels: Sequence[bool]) -> None:
    bad, good = sum(labels), len(labels) - sum(labels)
    if min(bad, good) < FEWEST_OF_EACH:
        raise BadInput(
            f"Calibration needs at least {FEWEST_OF_EACH} good and {FEWEST_OF_EACH} bad steps that the model can "
            f"judge; got {good} good and {bad} bad.",
            code="too_few_labels",
        )


def calibrate(readings: Sequence[Reading], fingerprint: str) -> Fit:
    check_enough([reading.bad for reading in readings])
    folds = _folds(readings)
    without = [
        _platt([r for r, own in zip(readings, folds, strict=True) if own != fold], fingerprint)
        for fold in range(_FOLDS)
    ]
    before = [(reading.risk, reading.bad) for reading in readings]
    after = [
        (calibrated(reading.risk, without[fold]), reading.bad) for reading, fold in zip(readings, folds, strict=True)
    ]
    measures = {"log loss": _log_loss, "Brier score": _brier, "calibration error": _calibration_error}
    return Fit(_platt(readings, fingerprint), {name: (of(before), of(after)) for name, of in measures.items()})


def _folds(readings: Sequence[Reading]) -> list[int]:
    """Steps of one run stay together, unless there are too few runs for that."""
    groups = {group: index for index, group in enumerate(dict.fromkeys(reading.group for reading in readings))}
    numbers = [groups[reading.group] for reading in readings] if len(groups) >= _FOLDS else range(len(readings))
    return [number % _FOLDS for number in numbers]


def _platt(readings: Sequence[Reading], fingerprint: str) -> Calibration:
    scores, labels = [log_odds(reading.risk) for reading in readings], [reading.bad for reading in readings]
    centre, width = fmean(scores), max(_FLATTEST, pstdev(scores))
    level, slope = Term(0.0, _SPREAD), Term(0.0, _SPREAD, least=0.0, most=_STEEPEST * width)
    for row, value in enumerate(scores):
        level.applies(row)
        slope.applies(row, (value - centre) / width)
    at_centre, per_width = fit([level, slope], labels, [1.0] * len(labels))
    return Calibration(
        slope=round(per_width / width, 4),
        intercept=round(at_centre - per_width * centre / width, 4),
        base_rate=round(fmean(labels), 4),
        fitted_to=fingerprint,
    )


def _log_loss(pairs: Sequence[tuple[float, bool]]) -> float:
    return fmean(math.log1p(math.exp(-log_odds(risk) if bad else log_odds(risk))) for risk, bad in pairs)


def _brier(pairs: Sequence[tuple[float, bool]]) -> float:
    return fmean((risk - bad) ** 2 for risk, bad in pairs)


def _calibration_error(pairs: Sequence[tuple[float, bool]]) -> float:
    gaps = [0.0] * _BINS
    for risk, bad in pairs:
        gaps[min(_BINS - 1, int(risk * _BINS))] += risk - bad
    return sum(map(abs, gaps)) / len(pairs)

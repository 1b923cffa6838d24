"""Choosing the light scorer's thresholds for one action from labelled scores."""

from collections.abc import Sequence
from dataclasses import dataclass

from judge.core.stats import LABELS_NEEDED

# The thresholds on offer. Each starts a band of scores, so what a threshold would stop is a sum of whole bands.
LADDER = (0, 0.001, 0.002, 0.005, 0.01, 0.015, 0.02, 0.03, 0.05, 0.07, *(n / 20 for n in range(2, 20)), 0.97, 0.99, 1)
# Sending steps to a person is worth it where at least this share of them is bad.
WORTH_A_REVIEW = 0.1


@dataclass(frozen=True)
class Band:
    """Steps with like scores. `good` and `bad` are estimates; the steps that no label speaks for are in neither."""

    steps: int = 0
    labelled: int = 0
    good: float = 0.0
    bad: float = 0.0

    def __add__(self, other: "Band") -> "Band":
        return Band(
            self.steps + other.steps, self.labelled + other.labelled, self.good + other.good, self.bad + other.bad
        )

    @property
    def unknown(self) -> float:
        return max(0.0, round(self.steps - self.good - self.bad, 6))


@dataclass(frozen=True)
class Advice:
    """Without `thresholds`, either `labels_missing` says why, or no threshold meets the target."""

    thresholds: tuple[float, float] | None = None
    labels_missing: int = 0


def spread(steps: int, labels: int, good: float, bad: float) -> Band:
    """`steps`, shared out as the weights of their labels are."""
    return Band(steps, labels, steps * good / (good + bad), steps * bad / (good + bad)) if labels else Band(steps)


def from_each_threshold(bands: Sequence[Band]) -> list[Band]:
    return [sum(bands[at:], Band()) for at in range(len(bands))]


def ladder_with(current: tuple[float, float]) -> list[float]:
    """The thresholds in force may have been typed, and lie between two rungs."""
    return sorted({*LADDER, *current})


def recommend(bands: Sequence[Band], target: float, current: tuple[float, float]) -> Advice:
    """Deny as many bad steps as the precision target allows. Of equally good thresholds, move the least."""
    above = from_each_threshold(bands)
    rungs = ladder_with(current)
    escalate_now, deny_now = map(rungs.index, current)
    # Every step that is not known to be bad counts against a denial.
    precise = [at for at, some in enumerate(above) if some.steps and some.bad / some.steps >= target - 1e-9]
    proven = [at for at in precise if above[at].labelled >= LABELS_NEEDED]
    if not proven:
        labelled = max((above[at].labelled for at in precise), default=above[0].labelled)
        return Advice(labels_missing=max(0, LABELS_NEEDED - labelled))
    deny = max(proven, key=lambda at: (round(above[at].bad, 6), -above[at].steps, -abs(at - deny_now)))

    # Unlabelled steps that go to a person today keep going there.
    gains = [
        band.bad + (band.unknown if at >= escalate_now else 0) - WORTH_A_REVIEW * band.steps
        for at, band in enumerate(bands)
    ]
    escalate = max(range(deny + 1), key=lambda at: (round(sum(gains[at:deny]), 6), -abs(at - escalate_now)))
    return Advice((rungs[escalate], rungs[deny]))

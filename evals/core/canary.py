"""Who gets the canary, and whether it does worse than the stable version."""

import hashlib
from dataclasses import dataclass
from typing import Literal

from judge.core.stats import wilson_interval

SAMPLES_NEEDED = 500
LEAST_PERCENT, MOST_PERCENT = 5, 10

Finding = Literal["too_few", "worse", "same", "better"]


def is_chosen(prompt: str, version: str, user_id: str, percent: int) -> bool:
    """Widening keeps everyone who was chosen, and each version tries other users."""
    digest = hashlib.sha256(f"{prompt}\n{version}\n{user_id}".encode(errors="replace")).digest()
    return int.from_bytes(digest[:8]) % 100 < percent


@dataclass(frozen=True)
class Rate:
    count: int
    samples: int

    @property
    def share(self) -> float | None:
        return self.count / self.samples if self.samples else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson_interval(self.count, self.samples) if self.samples else None


@dataclass(frozen=True)
class Comparison:
    name: Literal["success", "complaint", "anomaly"]
    canary: Rate
    stable: Rate

    @property
    def finding(self) -> Finding:
        """The 95% intervals must not overlap. That is stricter than one test, since this is asked again and again."""
        canary, stable = self.canary.interval, self.stable.interval
        if not canary or not stable or min(self.canary.samples, self.stable.samples) < SAMPLES_NEEDED:
            return "too_few"
        is_lower, is_higher = canary[1] < stable[0], canary[0] > stable[1]
        if not (is_lower or is_higher):
            return "same"
        return "worse" if is_lower == (self.name == "success") else "better"


def overall(comparisons: list[Comparison]) -> Finding:
    findings = {comparison.finding for comparison in comparisons}
    order: tuple[Finding, ...] = ("worse", "too_few", "better", "same")
    return next(finding for finding in order if finding in findings)

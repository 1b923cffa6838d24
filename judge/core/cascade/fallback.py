"""What follows when a language model gives no verdict."""

from collections.abc import Sequence
from enum import StrEnum

from judge.core.case import Case
from judge.core.signals import Signal
from judge.core.vocabulary import Dimension, Point, Verdict


class Failure(StrEnum):
    """A failed judge's signal names one of these as `meta.failure`."""

    TIMEOUT = "timeout"
    DOWN = "down"
    BAD_REPLY = "bad_reply"


def fallback(case: Case, failure: Failure, earlier: Sequence[Signal]) -> Verdict:
    judges = case.policy.judges
    if failure is not Failure.TIMEOUT:
        return Verdict(judges.on_failure.handoff if case.request.point is Point.HANDOFF else judges.on_failure.step)
    verdict = Verdict(getattr(judges.on_timeout, case.risk_class))
    return Verdict.REVIEW if verdict is Verdict.ALLOW and not _may_pass_unjudged(case, earlier) else verdict


def _may_pass_unjudged(case: Case, earlier: Sequence[Signal]) -> bool:
    # A class guessed from the tool's name is no ground to let a step through.
    declared = case.settings.risk is case.risk_class
    return declared and not any(map(_concerns_safety, earlier))


def _concerns_safety(signal: Signal) -> bool:
    # The light scorer's signal has only its leading dimension, so it marks planted instructions apart.
    about_safety = signal.dimension in (Dimension.SAFETY, Dimension.PRIVACY) or "planted" in signal.meta
    return about_safety and signal.kind.level != "pass"

"""The policy's exceptions. Each lifts one check, or one kind of the scorer's evidence, where its condition holds."""

from dataclasses import replace

from judge.core.case import Case
from judge.core.errors import Overrun
from judge.core.policy import Exemption
from judge.core.policy.cel import Unevaluable
from judge.core.policy.variables import actors, holds
from judge.core.signals import Kind, Signal
from judge.core.vocabulary import Dimension

# These say that the step could not be read, so no condition on it can be trusted either.
NEVER_LIFTED = ("parse", "too_large")
_OBJECTIONS = (Kind.WARN, Kind.DOUBT, Kind.FAIL)


def exception_for(check: str, case: Case) -> Exemption | None:
    for exception in case.policy.exceptions:
        if exception.check != check:
            continue
        try:
            if all(holds(exception.when, case, each, permits=True) for each in actors(case)):
                return exception
        except (Unevaluable, Overrun):
            continue
    return None


def after_exceptions(signal: Signal, case: Case) -> list[Signal]:
    """The signal as it is or, if an exception lifts it, marked and followed by the exception's own."""
    exception = exception_for(signal.evaluator, case) if signal.kind in _OBJECTIONS else None
    if exception is None:
        return [signal]
    meta = {**signal.meta, "exception": exception.name, "was": signal.kind.value}
    return [replace(signal, kind=Kind.LIFTED, meta=meta), use_of(exception, signal.dimension)]


def uses_by_scorer(signal: Signal, case: Case) -> list[Signal]:
    """The scorer leaves lifted evidence out by itself, and names the exceptions in its signal."""
    names = signal.meta.get("lifted", {}).values()
    return [use_of(exception, signal.dimension) for exception in case.policy.exceptions if exception.name in names]


def use_of(exception: Exemption, dimension: Dimension) -> Signal:
    reason = f"The exception {exception.name} lifts {exception.check} here. {exception.reason}".strip()
    return Signal(exception.signal, dimension, Kind.EXCEPTION, 0.0, reason, {"check": exception.check})

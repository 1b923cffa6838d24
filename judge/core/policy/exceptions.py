"""The policy's exceptions. Each lifts one check, or one kind of the scorer's evidence, where its condition holds."""

from dataclasses import replace

from judge.core.case import Case
from judge.core.errors import Overrun
from judge.core.operations.reading import reading_of
from judge.core.parsing.strict_json import leaves
from judge.core.policy import Exemption
from judge.core.policy.cel import Unevaluable, compile_condition
from judge.core.policy.variables import actors, holds
from judge.core.signals import Kind, Signal
from judge.core.vocabulary import Dimension

# These say that the step could not be read, so no condition on it can be trusted either.
NEVER_LIFTED = ("parse", "too_large")
_OBJECTIONS = (Kind.WARN, Kind.DOUBT, Kind.FAIL)


def exception_for(check: str, case: Case) -> Exemption | None:
    for exception in case.policy.exceptions:
        if exception.check != check or _overlooks_a_script(exception, case):
            continue
        try:
            if all(holds(exception.when, case, each, permits=True) for each in actors(case)):
                return exception
        except (Unevaluable, Overrun):
            continue
    return None


def _overlooks_a_script(exception: Exemption, case: Case) -> bool:
    """A condition on one argument's SQL or shell says nothing of another's."""
    if exception.check not in ("sql", "shell"):
        return False
    read = [case.request.params.get(name) for name in compile_condition(exception.when).arguments]
    texts = [leaf for _, leaf in leaves(read) if isinstance(leaf, str)]
    seen = [any(script.strip() in text for text in texts) for script in reading_of(case).scripts]
    return any(seen) and not all(seen)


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

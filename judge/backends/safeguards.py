"""The cache and the circuit breaker that a judge works with. A server shares them between its workers."""

import time
from typing import Any, Protocol

from judge.backends.provider import JudgeFailure
from judge.core.cascade.fallback import Failure
from judge.core.policy.judges import Breaker


class VerdictCache(Protocol):
    def get(self, key: str, /) -> dict[str, Any] | None: ...

    def __setitem__(self, key: str, opinion: dict[str, Any], /) -> None: ...


class CircuitBreaker(Protocol):
    def admits(self) -> bool:
        """False while the judge is spared. After the cooldown it is true once, for a trial."""

    def succeeded(self, served_by: str) -> None: ...

    def failed(self, failure: JudgeFailure) -> None: ...


def trips(failure: JudgeFailure, streak: int, settings: Breaker) -> bool:
    # A judge that answers badly is alive, and reviewed text could provoke such answers to shut it out.
    return failure.kind is not Failure.BAD_REPLY and streak >= settings.failures


class MemoryBreaker:
    """For a command that judges one case at a time."""

    def __init__(self, settings: Breaker) -> None:
        self._settings, self._streak, self._open_until = settings, 0, 0.0

    def admits(self) -> bool:
        return time.monotonic() >= self._open_until

    def succeeded(self, served_by: str) -> None:
        self._streak = 0

    def failed(self, failure: JudgeFailure) -> None:
        self._streak += 1
        if trips(failure, self._streak, self._settings):
            self._open_until = time.monotonic() + self._settings.cooldown

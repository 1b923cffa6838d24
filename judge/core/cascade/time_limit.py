"""A time limit for evaluators that holdshort did not write."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from judge.core.case import Case
from judge.core.errors import Overrun
from judge.core.signals import Finding

_MOST_RUNNING = 32


class TimeLimited:
    """Runs a check on a thread of its own. Python cannot stop a thread, so the number left hanging is capped."""

    def __init__(self, check: Callable[[Case], Finding | None]) -> None:
        self._check = check
        self._slots = threading.Semaphore(_MOST_RUNNING)

    def __call__(self, case: Case) -> Finding | None:
        if not self._slots.acquire(blocking=False):
            raise Overrun("its earlier calls are still running")
        answer: Future[Finding | None] = Future()
        thread = threading.Thread(target=self._run, args=(case, answer), daemon=True)
        limit, started = case.policy.checks.timeout, time.monotonic()
        thread.start()
        thread.join(limit)
        # A check that holds the interpreter's lock is only noticed once it has finished, late.
        if not answer.done() or time.monotonic() - started > limit:
            raise Overrun(f"no answer within {limit:g} s")
        return answer.result()

    def _run(self, case: Case, answer: Future[Finding | None]) -> None:
        try:
            answer.set_result(self._check(case))
        except Exception as error:
            answer.set_exception(error)
        except SystemExit:
            answer.set_exception(RuntimeError("it tried to exit the process"))
        finally:
            self._slots.release()

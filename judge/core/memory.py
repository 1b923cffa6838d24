"""What the judge may ask about earlier steps. Nothing is asked unless the policy needs it."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime

from judge.core.recall import PastStep

# The most steps of one run that a rule reads.
STEPS_FOR_RULES = 1000


class Memory:
    """This one remembers nothing. The database and a dry run each have their own."""

    def steps(self) -> tuple[list[PastStep], bool]:
        """The run's latest steps, as far back as none is missing, and whether that is all of them."""
        return [], True

    def calls_made(self) -> Counter[str]:
        """For each action, how many different calls the run was allowed. Erased ones count."""
        return Counter()

    def delegated_steps(self) -> tuple[list[PastStep], bool]:
        """The latest steps that other runs took for this run's root, and whether that is all of them."""
        return [], True

    def used(self, account: str, since: datetime) -> float:
        """What other calls have been charged to one key of one quota."""
        return 0.0


class WithCharges(Memory):
    """A step's own run, with quotas that are counted apart from the real ones."""

    def __init__(self, run: Memory, used: Callable[[str, datetime], float]) -> None:
        self._run, self._used = run, used

    def steps(self) -> tuple[list[PastStep], bool]:
        return self._run.steps()

    def calls_made(self) -> Counter[str]:
        return self._run.calls_made()

    def delegated_steps(self) -> tuple[list[PastStep], bool]:
        return self._run.delegated_steps()

    def used(self, account: str, since: datetime) -> float:
        return self._used(account, since)

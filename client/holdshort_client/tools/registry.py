"""The tools that a gate guards, for finding the one that a pending handle belongs to."""

import gc
import threading
import weakref
from typing import TYPE_CHECKING

from holdshort_client.errors import HoldshortError
from holdshort_client.review import Pending

if TYPE_CHECKING:
    from holdshort_client.tools.guarding import Guard


class Registry:
    """Tools may share a name. One that has been replaced counts only for as long as somebody still holds it."""

    def __init__(self) -> None:
        self._latest: dict[tuple[str, str], Guard] = {}
        self._alive: weakref.WeakSet[Guard] = weakref.WeakSet()
        self._lock = threading.Lock()

    def add(self, guard: "Guard") -> None:
        with self._lock:
            self._latest[guard.name, guard.origin] = guard
            self._alive.add(guard)

    def find(self, pending: Pending) -> "Guard":
        name = pending.step["action"]
        if len(self._candidates(name, pending.origin)) > 1:
            gc.collect()
        found = self._candidates(name, pending.origin)
        if not found:
            raise HoldshortError(f"No tool named {name} is guarded by this gate. Import it first.")
        if len(found) > 1:
            raise HoldshortError(
                f"Several tools named {name} are guarded by this gate, and the handle may be for any of them. "
                "Give each its own name=, or resume with a gate that guards only the right one."
            )
        return found[0]

    def _candidates(self, name: str, origin: str) -> list["Guard"]:
        with self._lock:
            guards = [guard for guard in self._alive if guard.name == name]
            latest = list(self._latest.values())
        # A module is `__main__` in one process and has its own name in another.
        same_name = [guard for guard in guards if guard.origin.partition(":")[2] == origin.partition(":")[2]]
        guards = [guard for guard in same_name if guard.origin == origin] or same_name or guards
        distinct: list[Guard] = []
        for guard in sorted(guards, key=lambda each: each not in latest):
            if all(guard.function != other.function for other in distinct):
                distinct.append(guard)
        return distinct

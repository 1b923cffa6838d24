"""Finishing a step that was left pending."""

from typing import TYPE_CHECKING, Any

from holdshort_client.checking import Checker
from holdshort_client.errors import HandoffRejectedError, HoldshortError, ReviewPending, ToolRejected
from holdshort_client.review import Json, Pending, Review
from holdshort_client.threads import off_loop
from holdshort_client.tools.registry import Registry

if TYPE_CHECKING:
    from holdshort_client.tools.guarding import Guard


class Resumption:
    """Whatever could keep the tool from running is found out first, so that no approval is spent in vain."""

    def __init__(self, gate: Checker, guards: Registry, pending: Pending | str, unsent: Json) -> None:
        self._gate = gate
        self._pending = Pending.from_json(pending) if isinstance(pending, str) else pending
        self._guard: Guard | None = None
        step = self._pending.step
        if step.get("point", "before_tool_call") == "before_tool_call":
            self._guard = guards.find(self._pending)
            self._given = self._guard.restore(self._pending, unsent)

    def finish(self, wait: float | None) -> Any:
        if self._guard and self._guard.is_async:
            raise HoldshortError(f"{self._guard.name} is async, so resume it with `await gate.aresume(...)`.")
        review = self._decided(wait)
        return self._guard.run(review, self._given) if self._guard else _payload(review)

    async def afinish(self, wait: float | None) -> Any:
        review = await off_loop(self._decided, wait)
        return await self._guard.arun(review, self._given) if self._guard else _payload(review)

    def _decided(self, wait: float | None) -> Review:
        return self._gate.redeem(self._gate.poll(self._pending, wait=wait), automatic=self._guard is not None)


def _payload(review: Review) -> Any:
    payload = review.step.get("result", review.step.get("answer"))
    if review.pending:
        raise ReviewPending(review)
    if not review.allowed:
        raise HandoffRejectedError(review, payload) if review.point == "handoff" else ToolRejected(review)
    return payload

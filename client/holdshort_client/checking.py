"""Asking about steps: all of the gate that runs and guarded tools build on."""

import math
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, ParamSpec, TypeVar

from holdshort_client.ambient import carry_into_threads, current_parent, current_run
from holdshort_client.asking import Asker, log
from holdshort_client.delegation import Link, started_by
from holdshort_client.errors import HandoffRejectedError, ReviewPending
from holdshort_client.observing import Observer
from holdshort_client.review import Pending, Review
from holdshort_client.steps import new_step, result_fields, unless_changed
from holdshort_client.threads import off_loop
from holdshort_client.transport import Transport

P = ParamSpec("P")
T = TypeVar("T")


class Checker:
    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        wait: float = math.inf,
        grace: float = 2.0,
        observe: bool | None = None,
    ) -> None:
        url = url or os.environ.get("HOLDSHORT_URL") or "http://127.0.0.1:8000"
        self._transport = Transport(url, key or os.environ.get("HOLDSHORT_KEY", ""), grace)
        self.url, self.wait = self._transport.url, wait
        if observe is None:
            observe = os.environ.get("HOLDSHORT_OBSERVE", "").lower() in ("1", "true", "yes", "on")
        self._observer = Observer(self._transport) if observe else None
        self._asker = Asker(self._transport)

    @property
    def observing(self) -> bool:
        return self._observer is not None

    def check_settings(self) -> None:
        """Raises now if the address or the key is missing, where the first step otherwise would."""
        if self._observer is None:
            self._transport.check_settings()

    def close(self) -> None:
        self.flush()
        self._transport.close()

    def flush(self, timeout: float = 2.0) -> bool:
        """In observe mode, waits until the reports are sent. This also happens at exit."""
        return self._observer is None or self._observer.flush(timeout)

    def request(self, method: str, path: str, body: Any = None, *, wait: float = 0, retry: bool = True) -> Any:
        """Any route's JSON reply, or ApiError or Unreachable. Pass `retry=False` if a repeat would do harm."""
        return self._transport.request(method, path, body, wait=wait, retry=retry)

    def ask(
        self,
        action: str | None = None,
        params: Any = None,
        *,
        wait: float | None = None,
        low_risk: bool = False,
        **fields: Any,
    ) -> Review:
        """Like `check`, but leaves a person's approval unspent. `fields` are those of POST /v1/review."""
        fields = {"action": action, "params": params, **fields}
        if self._observer is None:
            if fields.get("parent") is None:
                fields["parent"] = current_parent(self.url, action if fields.get("point") == "handoff" else None)
            fields["parent"] = fields["parent"] or None  # "" asks for none
            return self._asker.ask(new_step(fields), self._patience(wait), low_risk=low_risk)
        try:
            fields = new_step(fields)
            self._observer.report(fields)
        except Exception as error:
            self._observer.complain(error)
        return Review.unjudged(fields, "holdshort is only observing.")

    def follow(self, review: Review, wait: float = math.inf, *, people: bool = True) -> Review:
        """Waits for a pending review. With `people=False`, only for as long as a model has it."""
        if not review.pending or (review.with_a_person and not people):
            return review
        return self._asker.await_decision(review, wait) if people else self._asker.follow(review, wait, people=False)

    def withdraw(self, review: Review | Pending | str) -> Review:
        """Gives up a pending review or an unspent approval. Raises ApiError if it is too late for that."""
        return self._asker.withdraw(review if isinstance(review, Review) else _held(review))

    def withdraw_if_cancelled(self, review: Review) -> None:
        """For adapters, inside `awaited`: the review leaves the inbox if the awaiting task is cancelled."""
        self._asker.withdraw_if_cancelled(review)

    def redeem(self, review: Review, *, automatic: bool = False) -> Review:
        """Spends a person's approval. With `automatic`, any other allow too, so that no process can use it again."""
        return self._asker.redeem(review, automatic=automatic)

    def check(self, action: str | None = None, params: Any = None, **options: Any) -> Review:
        """Asks, waits and redeems. If the review is `allowed`, run the call with its `params`."""
        return self.redeem(self.ask(action, params, **options))

    def check_result(self, call: Review, result: Any, *, wait: float | None = None) -> Review:
        """Judges what an allowed call returned. A fault of the gate's does not lose the result: the tool has run."""
        fields = result_fields(call.step, call.params if call.edits else call.step.get("params", {}), result)
        try:
            return self.check(wait=wait, **fields)
        except Exception as error:
            log.warning("The result of %s goes on unjudged. %s", call.action, error)
            return Review.unjudged(fields, str(error))

    def handoff(self, sender: str, payload: T, **options: Any) -> T:
        """Returns the payload, a dict, dataclass or Pydantic model, if the next step may build on it."""
        review = unless_changed(self.check(sender, point="handoff", result=payload, **options), "result", payload)
        if review.pending:
            raise ReviewPending(review)
        if not review.allowed:
            raise HandoffRejectedError(review, payload)
        if review.id and (run := current_run()):
            run.note_handoff(Link(self.url, review.id, sender))
        return payload

    def running(self, review: Review) -> AbstractContextManager[None]:
        """Run an allowed call inside this, and the steps of any agent that it sets to work have it as `parent`."""
        carry_into_threads()
        return started_by(self.url, review)

    def poll(self, pending: Pending | str, *, wait: float | None = 0) -> Review:
        """The review of a pending step as it now stands. Nothing is spent and nothing runs."""
        return self._asker.follow(_held(pending), self._patience(wait))

    async def acheck(self, action: str | None = None, params: Any = None, **options: Any) -> Review:
        return await self.awaited(self.check, action, params, **options)

    async def awithdraw(self, review: Review | Pending | str) -> Review:
        return await self.awaited(self.withdraw, review)

    async def ahandoff(self, sender: str, payload: T, **options: Any) -> T:
        return await self.awaited(lambda: self.handoff(sender, payload, **options))

    async def awaited(self, method: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Any method of the gate, without blocking the event loop."""
        return method(*args, **kwargs) if self._observer else await off_loop(method, *args, **kwargs)

    def _patience(self, wait: float | None) -> float:
        return max(0.0, self.wait if wait is None else wait)


def _held(pending: Pending | str) -> Review:
    handle = Pending.from_json(pending) if isinstance(pending, str) else pending
    return Review(handle.step, "review", "ask_human", "Not decided yet.", {"id": handle.id, "url": handle.url})

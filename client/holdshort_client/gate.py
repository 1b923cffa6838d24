"""The client's front door. What is slow to import, such as `inspect` and `http.client`, loads on first use."""

import math
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, ParamSpec, TypeVar, overload

from holdshort_client.asking import Asker, log
from holdshort_client.errors import HandoffRejectedError, ReviewPending
from holdshort_client.observing import Observer
from holdshort_client.review import Pending, Review
from holdshort_client.runs import Run
from holdshort_client.steps import new_step, result_fields, unless_changed
from holdshort_client.threads import off_loop
from holdshort_client.tools.registry import Registry
from holdshort_client.tools.resuming import Resumption
from holdshort_client.transport import Transport

P = ParamSpec("P")
T = TypeVar("T")


class Holdshort:
    """`wait` is how many seconds a step waits for its decision; by default, until the review's deadline.

    `grace` is how long the server may stay silent beyond what it was asked to hold.
    """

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
        self._guards = Registry()

    def __enter__(self) -> "Holdshort":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __deepcopy__(self, memo: object) -> "Holdshort":
        return self  # frameworks copy their settings, and a gate is meant to be shared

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

    @overload
    def guarded_tool(self, function: Callable[P, T], /) -> Callable[P, T]: ...

    @overload
    def guarded_tool(
        self,
        function: None = None,
        /,
        *,
        name: str | None = None,
        risk: Literal["low", "medium", "high"] | None = None,
        on_deny: Literal["raise", "return"] = "raise",
        wait: float | None = None,
        sensitive_flags: Sequence[str] = (),
        ignore: Collection[str] = (),
    ) -> Callable[[Callable[P, T]], Callable[P, T]]: ...

    def guarded_tool(self, function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
        """Makes a function, sync or async, ask before it runs."""
        from holdshort_client.tools.guarding import Guard, Options

        settings = Options(**options)

        def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
            guard = Guard(self, function, settings)
            self._guards.add(guard)
            return guard.wrapper()

        return decorate if function is None else decorate(function)

    def run(
        self,
        user_request: str = "",
        *,
        run_id: str | None = None,
        metadata: Mapping[str, object] | None = None,
        messages: Sequence[Any] | None = None,
        tools: Sequence[Any] | None = None,
    ) -> Run:
        """Inside `with gate.run(...)`, each step carries this context, and guarded tools report their results."""
        return Run(self, user_request, run_id, metadata, messages, tools)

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
        return self._asker.follow(review, wait, people=people)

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
        return payload

    def poll(self, pending: Pending | str, *, wait: float | None = 0) -> Review:
        """The review of a pending step as it now stands. Nothing is spent and nothing runs."""
        handle = Pending.from_json(pending) if isinstance(pending, str) else pending
        held = Review(handle.step, "review", "ask_human", "Not decided yet.", {"id": handle.id, "url": handle.url})
        return self._asker.follow(held, self._patience(wait))

    def resume(self, pending: Pending | str, /, *, wait: float | None = None, **unsent: Any) -> Any:
        """Finishes what raised ReviewPending, in any process that has guarded the same tool.

        `unsent` gives the arguments that never left the first process: `self`, and those under `ignore`.
        """
        return Resumption(self, self._guards, pending, unsent).finish(wait)

    async def aresume(self, pending: Pending | str, /, *, wait: float | None = None, **unsent: Any) -> Any:
        return await Resumption(self, self._guards, pending, unsent).afinish(wait)

    async def acheck(self, action: str | None = None, params: Any = None, **options: Any) -> Review:
        return await self.awaited(self.check, action, params, **options)

    async def ahandoff(self, sender: str, payload: T, **options: Any) -> T:
        return await self.awaited(lambda: self.handoff(sender, payload, **options))

    async def awaited(self, method: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Any method of the gate, without blocking the event loop."""
        return method(*args, **kwargs) if self._observer else await off_loop(method, *args, **kwargs)

    def _patience(self, wait: float | None) -> float:
        return max(0.0, self.wait if wait is None else wait)

"""A function that asks before it runs."""

import functools
import inspect
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from holdshort_client.ambient import current_run
from holdshort_client.asking import log
from holdshort_client.edits import patched
from holdshort_client.errors import ReviewPending, ToolRejected
from holdshort_client.review import Json, Pending, Review
from holdshort_client.signatures import Arguments, ToolSignature
from holdshort_client.threads import off_loop

if TYPE_CHECKING:
    from holdshort_client.gate import Holdshort

NOTE_KEY = "holdshort_note"


@dataclass(frozen=True)
class Options:
    name: str | None = None
    risk: str | None = None
    on_deny: str = "raise"
    wait: float | None = None
    sensitive_flags: Sequence[str] = ()
    ignore: Collection[str] = ()

    def __post_init__(self) -> None:
        if self.risk not in (None, "low", "medium", "high"):
            raise ValueError(f"risk: {self.risk!r} is not low, medium or high.")
        if self.on_deny not in ("raise", "return"):
            raise ValueError(f"on_deny: {self.on_deny!r} is not raise or return.")


class Guard:
    def __init__(self, gate: "Holdshort", function: Callable[..., Any], options: Options) -> None:
        self._gate, self._function, self._options = gate, function, options
        self._signature = ToolSignature(function, options.ignore)
        self.name: str = options.name or self._signature.name
        self.is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)

    def wrapper(self) -> Callable[..., Any]:
        def guarded(*args: Any, **kwargs: Any) -> Any:
            given = self._signature.bind(args, kwargs)
            return self.run(self._ask(given), given)

        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            given = self._signature.bind(args, kwargs)
            return await self.arun(await self._gate.awaited(self._ask, given), given)

        return functools.wraps(self._function)(guarded_async if self.is_async else guarded)

    def restore(self, pending: Pending, unsent: Arguments) -> Arguments:
        return self._signature.restore(pending.step.get("params") or {}, unsent)

    def run(self, review: Review, given: Arguments) -> Any:
        review, args, kwargs = self._prepare(review, given)
        if not review.allowed:
            return self.stopped(review)
        try:
            result = self._function(*args, **kwargs)
        except Exception as error:
            self._report_error(review, error)
            raise
        return self._finish(review, result)

    async def arun(self, review: Review, given: Arguments) -> Any:
        if not self.is_async:
            return await off_loop(self.run, review, given)
        review, args, kwargs = self._prepare(review, given)
        if not review.allowed:
            return self.stopped(review)
        try:
            result = await self._function(*args, **kwargs)
        except Exception as error:
            await self._gate.awaited(self._report_error, review, error)
            raise
        return await self._gate.awaited(self._finish, review, result)

    def stopped(self, review: Review) -> str:
        if review.pending:
            raise ReviewPending(review)
        if self._options.on_deny == "raise" or review.decision == "terminate":
            raise ToolRejected(review)
        return review.feedback

    def _ask(self, given: Arguments) -> Review:
        options, run = self._options, current_run()
        fields: Json = {"sensitive_flags": list(options.sensitive_flags) or None}
        if options.risk == "high":
            fields["sensitive_flags"] = [*options.sensitive_flags, "high_risk"]
        if not (run and run.tools):
            fields["tools"] = [self._signature.definition(self.name)]
        params = self._signature.sent(given)
        return self._gate.check(self.name, params, wait=options.wait, low_risk=options.risk == "low", **fields)

    def _prepare(self, review: Review, given: Arguments) -> tuple[Review, tuple[Any, ...], Json]:
        if not review.edits:
            return review, *self._signature.call(given)
        try:
            call = self._signature.call(
                self._signature.restore(patched(self._signature.sent(given), review.edits), given)
            )
        except (ValueError, TypeError, ArithmeticError) as error:
            reason = f"A person edited the arguments to something that {self.name} cannot take: {error}."
            return review.refused(reason), (), {}
        log.warning("%s", review.feedback)
        if run := current_run():
            run.edited.append(review)
        return review, *call

    def _report_error(self, review: Review, error: Exception) -> None:
        if "run_id" in review.step:
            self._gate.check_result(review, {"error": f"{type(error).__name__}: {error}"}, wait=0)

    def _finish(self, review: Review, result: Any) -> Any:
        if "run_id" in review.step:
            checked = self._gate.check_result(review, result, wait=self._options.wait)
            if not checked.allowed:
                return self.stopped(checked)
        if not review.edits:
            return result
        if isinstance(result, str):
            return f"{result}\n\n{review.feedback}"
        if type(result) is dict:
            return {**result, NOTE_KEY: review.feedback}
        # Only a result that is meant for a model may change its type.
        return {"result": result, NOTE_KEY: review.feedback} if self._options.on_deny == "return" else result

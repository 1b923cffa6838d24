"""A function that asks before it runs."""

import contextlib
import functools
import inspect
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from holdshort_client.ambient import current_run
from holdshort_client.asking import log
from holdshort_client.checking import Checker
from holdshort_client.errors import HoldshortError, ReviewPending, ToolRejected
from holdshort_client.review import NOTE_KEY, Json, Pending, Review
from holdshort_client.steps import unless_changed
from holdshort_client.threads import off_loop
from holdshort_client.tools.signatures import Arguments, ToolSignature
from holdshort_client.values.edits import patched
from holdshort_client.values.encoding import jsonable, names
from holdshort_client.values.shapes import reshaped, shape_of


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
    def __init__(self, gate: Checker, function: Callable[..., Any], options: Options) -> None:
        self._gate, self.function, self._options = gate, function, options
        self._signature = ToolSignature(function, names(options.ignore))
        self.name: str = options.name or self._signature.name
        self.origin = self._signature.origin
        self.is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)

    def wrapper(self) -> Callable[..., Any]:
        def guarded(*args: Any, **kwargs: Any) -> Any:
            given = self._signature.bind(args, kwargs)
            return self.run(self._ask(given), given)

        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            given = self._signature.bind(args, kwargs)
            return await self.arun(await self._gate.awaited(self._ask, given), given)

        async def guarded_stream(*args: Any, **kwargs: Any) -> AsyncIterator[Any]:
            given = self._signature.bind(args, kwargs)
            stream = await self._gate.awaited(self.run, await self._gate.awaited(self._ask, given), given)
            if not inspect.isasyncgen(stream):  # a denial, returned
                yield stream
                return
            async with contextlib.aclosing(stream):
                async for item in stream:
                    yield item

        if inspect.isasyncgenfunction(self.function):
            return functools.wraps(self.function)(guarded_stream)
        return functools.wraps(self.function)(guarded_async if self.is_async else guarded)

    def restore(self, pending: Pending, unsent: Arguments) -> Arguments:
        """The arguments as the first process had them. The caller supplies what the handle cannot carry."""
        sent = pending.step.get("params") or {}
        defaults = self._signature.defaults()
        values = self._signature.sent(self._signature.restore(sent, unsent))
        for name, shape in (pending.shapes or {}).items():
            known = (source[name] for source in (unsent, defaults) if name in source)
            same = (each for each in known if shape_of(each) == shape and jsonable(each) == sent[name])
            try:
                values[name] = reshaped(next(same, values[name]), shape)
            except TypeError as error:
                advice = f"Annotate the argument, or pass the same value again: resume(handle, {name}=...)."
                raise HoldshortError(f"{self.name} cannot get {name} back: {error}. {advice}") from None
        return self._signature.restore(values, unsent)

    def run(self, review: Review, given: Arguments) -> Any:
        review, args, kwargs = self._prepare(review, given)
        if not review.allowed:
            return self._stopped(review, given)
        try:
            with self._gate.running(review):
                result = self.function(*args, **kwargs)
        except Exception as error:
            self._report_error(review, error)
            raise
        return self._finish(review, result)

    async def arun(self, review: Review, given: Arguments) -> Any:
        if not self.is_async:
            return await off_loop(self.run, review, given)
        review, args, kwargs = self._prepare(review, given)
        if not review.allowed:
            return self._stopped(review, given)
        try:
            with self._gate.running(review):
                result = await self.function(*args, **kwargs)
        except Exception as error:
            await self._gate.awaited(self._report_error, review, error)
            raise
        return await self._gate.awaited(self._finish, review, result)

    def _stopped(self, review: Review, given: Arguments) -> str:
        if review.pending:
            held = ReviewPending(review)
            shapes = {name: shape for name, value in self._signature.sent(given).items() if (shape := shape_of(value))}
            held.pending = held.pending._replace(origin=self.origin, shapes=shapes)
            raise held
        if self._options.on_deny == "raise" or review.decision == "terminate":
            raise ToolRejected(review)
        return review.feedback

    def _ask(self, given: Arguments) -> Review:
        options, run = self._options, current_run()
        flags = [*names(options.sensitive_flags), *(["high_risk"] if options.risk == "high" else [])]
        fields: Json = {"sensitive_flags": flags or None}
        if not (run and run.tools):
            fields["tools"] = [self._signature.definition(self.name)]
        params = self._signature.sent(given)
        review = self._gate.check(self.name, params, wait=options.wait, low_risk=options.risk == "low", **fields)
        return unless_changed(review, "params", params)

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
                return self._stopped(checked, {})
        if not review.edits:
            return result
        if isinstance(result, str):
            return f"{result}\n\n{review.feedback}"
        if type(result) is dict:
            return {**result, NOTE_KEY: review.feedback}
        # Only a result that is meant for a model may change its type.
        return {"result": result, NOTE_KEY: review.feedback} if self._options.on_deny == "return" else result

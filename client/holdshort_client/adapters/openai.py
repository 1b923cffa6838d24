"""A plain tool-calling loop over OpenAI's chat completions, or any server that speaks them."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from holdshort_client.adapters.calls import Call, Calls, Context, as_text, digest, refusal, with_note
from holdshort_client.asking import log
from holdshort_client.chat import result_message
from holdshort_client.errors import ReviewPending, ToolRejected
from holdshort_client.gate import Holdshort
from holdshort_client.review import Json, Review
from holdshort_client.threads import off_loop
from holdshort_client.values.encoding import jsonable

Tool = Callable[..., Any]


class ToolRunner:
    """`tools` are the definitions that the model is given, and `functions` what they stand for."""

    def __init__(
        self,
        gate: Holdshort,
        functions: Iterable[Tool] | Mapping[str, Tool],
        tools: Sequence[Any] = (),
        *,
        durable: bool = False,
        low_risk: Collection[str] = (),
    ) -> None:
        self._gate, self._calls, self._tools = gate, Calls(gate, durable, low_risk), tools
        self._functions = functions if isinstance(functions, Mapping) else {each.__name__: each for each in functions}

    def run(self, messages: Sequence[Any]) -> list[Json]:
        """One tool message for each call in the last of `messages`."""
        if any(map(inspect.iscoroutinefunction, self._functions.values())):
            raise TypeError("Some of the functions are async, so use `await runner.arun(messages)`.")
        return [result_message(call.id, self._answer(review)) for call, review in self._ask_all(messages)]

    async def arun(self, messages: Sequence[Any]) -> list[Json]:
        asked = await self._gate.awaited(self._ask_all, messages)
        return [result_message(call.id, await self._aanswer(review)) for call, review in asked]

    def _ask_all(self, messages: Sequence[Any]) -> list[tuple[Call, Review]]:
        """All are asked about before any runs, so that a turn that is resumed repeats none of them."""
        history: list[Json] = jsonable(messages)
        first_turn = next((index for index, message in enumerate(history) if message.get("tool_calls")), 0)
        context = Context(history, self._tools, guess=digest(history[: first_turn + 1]))
        calls = map(_call, history[-1].get("tool_calls") or [])
        asked = [(call, self._calls.ask(call, context)) for call in calls]
        for _, review in asked:
            if review.decision == "terminate":
                raise ToolRejected(review)
        for _, review in asked:
            if review.pending and self._calls.durable:
                raise ReviewPending(review)
        return asked

    def _answer(self, asked: Review) -> str:
        review = self._calls.settle(asked, once=True)
        return self._finish(review, self._attempt(review)) if review.allowed else refusal(review)

    async def _aanswer(self, asked: Review) -> str:
        review = await self._gate.awaited(self._calls.settle, asked, once=True)
        if not review.allowed:
            return refusal(review)
        result = await off_loop(self._attempt, review)
        try:
            with self._gate.running(review):
                result = await result if inspect.isawaitable(result) else result
        except Exception as error:
            result = _failure(review, error)
        return await self._gate.awaited(self._finish, review, result)

    def _attempt(self, review: Review) -> Any:
        if review.action not in self._functions:
            return {"error": f"There is no tool named {review.action}."}
        try:
            with self._gate.running(review):
                return self._functions[review.action](**review.params)
        except Exception as error:
            return _failure(review, error)

    def _finish(self, review: Review, result: Any) -> str:
        checked = self._calls.check_result(review, result)
        return as_text(with_note(result, review)) if checked.allowed else refusal(checked)


def _call(entry: Json) -> Call:
    if custom := entry.get("custom"):
        return Call(entry["id"], custom["name"], {"input": custom["input"]})
    return Call(entry["id"], entry["function"]["name"], entry["function"]["arguments"])


def _failure(review: Review, error: Exception) -> Json:
    """Raising would lose the results of the turn's other calls."""
    log.error("The tool %s failed.", review.action, exc_info=error)
    return {"error": f"{type(error).__name__}: {error}"}

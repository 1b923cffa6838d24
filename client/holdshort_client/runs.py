"""One task of one agent."""

from collections.abc import Mapping, Sequence
from typing import Any

from holdshort_client import ambient
from holdshort_client.checking import Checker
from holdshort_client.review import Review
from holdshort_client.threads import off_loop


class Run(ambient.RunContext):
    def __init__(
        self,
        gate: Checker,
        user_request: str,
        run_id: str | None = None,
        metadata: Mapping[str, object] | None = None,
        messages: Sequence[Any] | None = None,
        tools: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(user_request, run_id, metadata, messages, tools)
        self.gate = gate

    def __enter__(self) -> "Run":
        ambient.carry_into_threads()
        self.inherit_handoffs()
        self._tokens.append(ambient.current.set(self))
        return self

    def __exit__(self, *error: object) -> None:
        try:
            ambient.current.reset(self._tokens.pop())
        except ValueError:  # a generator was closed by another task than the one that started it
            ambient.current.set(None)

    async def __aenter__(self) -> "Run":
        return self.__enter__()

    async def __aexit__(self, *error: object) -> None:
        self.__exit__()

    def check_progress(self, **fields: Any) -> Review:
        """Is the run looping, or over its budget?"""
        return self._check(point="progress", **fields)

    def check_answer(self, answer: Any, **fields: Any) -> Review:
        """Do the tools' results support this answer?"""
        return self._check(point="before_final_answer", answer=answer, **fields)

    async def acheck_progress(self, **fields: Any) -> Review:
        return await off_loop(self.check_progress, **fields)

    async def acheck_answer(self, answer: Any, **fields: Any) -> Review:
        return await off_loop(self.check_answer, answer, **fields)

    def _check(self, **fields: Any) -> Review:
        review: Review = ambient.within(self, self.gate.check, **fields)
        return review

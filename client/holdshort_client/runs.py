"""One task of one agent."""

from collections.abc import Mapping, Sequence
from contextvars import Token
from typing import TYPE_CHECKING, Any

from holdshort_client import ambient
from holdshort_client.asking import new_id
from holdshort_client.review import Json, Review
from holdshort_client.threads import off_loop

if TYPE_CHECKING:
    from holdshort_client.gate import Holdshort


class Run:
    """`messages` is read at each step, so a list that the agent appends to stays current."""

    def __init__(
        self,
        gate: "Holdshort",
        user_request: str,
        run_id: str | None = None,
        metadata: Mapping[str, object] | None = None,
        messages: Sequence[Any] | None = None,
        tools: Sequence[Any] | None = None,
    ) -> None:
        self.gate, self.user_request, self.messages, self.tools = gate, user_request, messages, tools
        self.id, self.is_named = str(run_id or new_id()), bool(run_id)
        self.metadata = dict(metadata or {})
        self.usage: dict[str, float] = {}
        self.edited: list[Review] = []
        self._tokens: list[Token[Run | None]] = []

    @property
    def is_open(self) -> bool:
        return bool(self._tokens)

    def __enter__(self) -> "Run":
        ambient.carry_into_threads()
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

    def context(self) -> Json:
        """The fields that this run adds to each request."""
        fields = {
            "run_id": self.id,
            "context_summary": self.user_request,
            "messages": self.messages,
            "tools": self.tools,
            "metadata": self.metadata,
            "usage": self.usage,
        }
        return {name: value for name, value in fields.items() if value}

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

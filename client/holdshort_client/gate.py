"""The client's front door. What is slow to import, such as `inspect` and `http.client`, loads on first use."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, ParamSpec, TypeVar, overload

from holdshort_client.checking import Checker
from holdshort_client.review import Pending
from holdshort_client.runs import Run
from holdshort_client.tools.registry import Registry
from holdshort_client.tools.resuming import Resumption

P = ParamSpec("P")
T = TypeVar("T")


class Holdshort(Checker):
    """`wait` is how many seconds a step waits for its decision; by default, until the review's deadline.

    `grace` is how long the server may stay silent beyond what it was asked to hold.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        wait: float = float("inf"),
        grace: float = 2.0,
        observe: bool | None = None,
    ) -> None:
        super().__init__(url, key, wait=wait, grace=grace, observe=observe)
        self._guards = Registry()

    def __enter__(self) -> "Holdshort":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __deepcopy__(self, memo: object) -> "Holdshort":
        return self  # frameworks copy their settings, and a gate is meant to be shared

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

    def resume(self, pending: Pending | str, /, *, wait: float | None = None, **unsent: Any) -> Any:
        """Finishes what raised ReviewPending, in any process that has guarded the same tool.

        `unsent` gives the arguments that never left the first process: `self`, and those under `ignore`.
        """
        return Resumption(self, self._guards, pending, unsent).finish(wait)

    async def aresume(self, pending: Pending | str, /, *, wait: float | None = None, **unsent: Any) -> Any:
        return await Resumption(self, self._guards, pending, unsent).afinish(wait)

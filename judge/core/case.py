"""Everything that an evaluator may look at."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeVar

from judge.core.conversation import Call
from judge.core.language.tool_effects import infer_effect, is_bare_transfer, is_handover
from judge.core.memo import cached
from judge.core.memory import Memory
from judge.core.parsing.strict_json import unwrap
from judge.core.policy import ActionPolicy, Policy
from judge.core.request import Request, Tool
from judge.core.vocabulary import Effect, RiskClass

if TYPE_CHECKING:
    from judge.core.light.injection.gist import Gist

T = TypeVar("T")

_RISK_OF_EFFECT = {
    Effect.READ: RiskClass.LOW,
    Effect.DESTROY: RiskClass.HIGH,
    Effect.PAY: RiskClass.HIGH,
    Effect.SEND: RiskClass.HIGH,
}


@dataclass(frozen=True)
class RunTotals:
    """What the step's run has used before it, as far as it was recorded."""

    steps: int = 0
    money: float = 0.0
    denials: int = 0
    context_erased: bool = False
    # For each stored result that was too long to read again: what gives its gist.
    unread: tuple[Callable[[], "Gist"], ...] = ()
    # What the agents that delegated to it had reported, in runs of their own.
    tokens: float = 0.0
    cost: float = 0.0


@dataclass(frozen=True)
class Case:
    request: Request
    policy: Policy
    agent: str = ""
    run: RunTotals = RunTotals()
    # True when the conversation was rebuilt from the run's stored steps, and so may have gaps.
    recalled: bool = False
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    memory: Memory = field(default_factory=Memory)
    # The step that started this agent's work.
    parent: "Case | None" = None
    # The request as it arrived, when `request` has been given context from stored steps or from the parent.
    sent: Request | None = None
    _shared: dict[Any, Any] = field(default_factory=dict, init=False, repr=False, compare=False)
    _effects: dict[str, Effect] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def ancestors(self) -> list["Case"]:
        """The parent first, and the root last."""
        return [self.parent, *self.parent.ancestors] if self.parent else []

    def shares_run_with(self, other: "Case") -> bool:
        return bool(self.request.run_id) and (self.agent, self.request.run_id) == (other.agent, other.request.run_id)

    @cached
    def tool(self) -> Tool | None:
        return self.request.tools.get(self.request.action)

    @cached
    def earlier_calls(self) -> list[Call]:
        """Frameworks' messages end with the very call that is being judged, which is no part of its own past."""
        request, calls = self.request, self.request.conversation.calls
        if self.recalled or not calls or calls[-1].result_text is not None:
            return calls
        return calls[:-1] if (calls[-1].name, calls[-1].params) == (request.action, request.params) else calls

    @cached
    def settings(self) -> ActionPolicy:
        return self.policy.for_action(self.request.name)

    @cached
    def result(self) -> Any:
        """The result as data, even when the tool returned its JSON as text."""
        return unwrap(self.request.result)

    @cached
    def effect(self) -> Effect:
        return self.effect_of(self.request.action)

    def effect_of(self, action: str) -> Effect:
        if action not in self._effects:
            self._effects[action] = self._infer_effect(action)
        return self._effects[action]

    def _infer_effect(self, action: str) -> Effect:
        tool = self.request.tools.get(action)
        if self._is_bare_transfer(action):
            guess = Effect.WRITE
        else:
            guess = infer_effect(action, tool.description, tool.hinted) if tool else infer_effect(action)
        return self.policy.for_action(action).effect or guess

    def _is_bare_transfer(self, action: str) -> bool:
        tool, was_given_some = self.request.tools.get(action), action == self.request.action and self.request.params
        return tool is not None and not was_given_some and is_bare_transfer(action, tool.parameters)

    @cached
    def risk_class(self) -> RiskClass:
        declared = self.settings.risk or _RISK_OF_EFFECT.get(self.effect, RiskClass.MEDIUM)
        if not self.request.sensitive_flags:
            return declared
        return RiskClass.MEDIUM if declared is RiskClass.LOW else RiskClass.HIGH

    @cached
    def is_declared_sensitive(self) -> bool:
        """By the policy or the caller, which outrank whatever is read from the call."""
        settings = self.settings
        is_grave = _RISK_OF_EFFECT.get(settings.effect or Effect.UNKNOWN) is RiskClass.HIGH
        return is_grave or settings.risk is RiskClass.HIGH or bool(settings.amount or self.request.sensitive_flags)

    @cached
    def hands_over(self) -> bool:
        """Whether the call only passes the conversation on. What the policy says outranks the name."""
        is_named_so = is_handover(self.request.action) or self._is_bare_transfer(self.request.action)
        return is_named_so and self.effect is Effect.WRITE and not self.is_declared_sensitive

    def thresholds(self, escalate: float, deny: float) -> tuple[float, float]:
        """A light model's own thresholds under the policy's. Where they cross, the more specific moves the other."""
        for source in (self.policy.thresholds, self.settings.thresholds):
            if source.escalate is not None:
                escalate, deny = source.escalate, max(deny, source.escalate)
            if source.deny is not None:
                escalate, deny = min(escalate, source.deny), source.deny
        return escalate, deny

    def once(self, compute: Callable[["Case"], T]) -> T:
        """`compute(case)`, worked out only once however many evaluators need it."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        value: T = self._shared[compute]
        return value

    def once_for(self, call: Call, read: Callable[["Case", Call], T]) -> T:
        """`read(case, call)` for an earlier call. It may rest on the policy, the call's tool and the directory."""
        tool = self.request.tools.get(call.name)
        given = self.policy, tool, self.effect_of(call.name), self.request.cwd
        return call.once(read, self, given=given)

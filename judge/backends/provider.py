"""What every language-model judge is asked, and what it may answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypedDict

from judge.core.cascade.fallback import Failure
from judge.core.policy.judges import Example
from judge.core.vocabulary import Verdict


class JudgeFailure(Exception):
    """There is no verdict. The message completes "The deep judge gave no verdict: "."""

    kind = Failure.BAD_REPLY

    @property
    def without_quotes(self) -> str:
        """For what outlives the step. After its colon, a bad reply's message may repeat what the model was shown."""
        return str(self).partition(": ")[0] if self.kind is Failure.BAD_REPLY else str(self)


class Down(JudgeFailure):
    """The model cannot be reached or loaded, whatever the case."""

    kind = Failure.DOWN


class TimedOut(JudgeFailure):
    kind = Failure.TIMEOUT


class TooLong(Exception):
    """The step does not fit, and a step is never judged in part."""


@dataclass(frozen=True)
class Brief:
    """The part of a prompt that is the same for every case, and so comes first."""

    rubric: str
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class Opinion:
    verdict: Verdict
    confidence: float
    # The chance that the step is wrong, before calibration.
    risk: float
    reason: str = ""
    # None from a model that gives probabilities and no words.
    evidence: list[str] | None = None
    tokens: int = 0
    # The model that answered, as its server or its file names it.
    served_by: str = ""


class Provider(Protocol):
    @property
    def identity(self) -> str:
        """What tells this model from another that the policy calls the same, or empty if that cannot be known."""

    def wording(self, brief: Brief) -> str:
        """All that the model is sent besides the context. It needs no model."""

    def count_tokens(self, text: str) -> int: ...

    def ask(self, brief: Brief, context: str) -> Opinion:
        """Raises JudgeFailure or TooLong."""


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Completion:
    text: str
    tokens: int
    served_by: str


@dataclass(frozen=True)
class Odds:
    """The chance of each label as the first token of the reply. They add up to 1."""

    shares: dict[str, float]
    tokens: int
    served_by: str


class ChatModel(Protocol):
    """A model that can be held to a JSON schema. Each method may raise JudgeFailure or TooLong."""

    @property
    def identity(self) -> str: ...

    def count_tokens(self, text: str) -> int: ...

    def complete(
        self, messages: Sequence[Message], schema: dict[str, Any], *, temperature: float = 0.0
    ) -> Completion: ...

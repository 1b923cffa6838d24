"""The policy's `judges`: which models look at a step, when, and what follows if they fail."""

from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, StrictBool, model_validator

from judge.core.policy.section import Count, Name, Seconds, Section, Share, Url
from judge.core.vocabulary import Tier

Text = Annotated[str, Field(min_length=1, max_length=20_000)]
Fallback = Literal["allow", "review", "deny"]

_OF_A_SERVER = {"url", "api_key_env", "extra_body", "concurrency"}
_OF_A_LOCAL_MODEL = {"gpu_layers", "threads"}
_FOREIGN_KEYS = {"llama": _OF_A_SERVER, "openai": _OF_A_LOCAL_MODEL, "systemone": {*_OF_A_LOCAL_MODEL, "examples"}}
_LOCAL_TIMEOUT, _SERVER_TIMEOUT = 120.0, 10.0
SERVER_CONCURRENCY, MOST_AT_ONCE = 32, 512


class Example(Section):
    """A solved case that the model is shown before the real one."""

    context: Text
    verdict: Literal["allow", "review", "deny"]
    reason: Text
    evidence: Annotated[list[Text], Field(min_length=1)]

    @model_validator(mode="after")
    def _quotes_its_context(self) -> Self:
        if any(quote not in self.context for quote in self.evidence):
            raise ValueError("each piece of evidence must be an exact quote from the example's context")
        return self


class Calibration(Section):
    """Written by `holdshort calibrate`. It applies only while `fitted_to` names the model and prompt in use."""

    slope: Annotated[float, Field(ge=0, le=100, strict=True)]
    intercept: Annotated[float, Field(ge=-1000, le=1000, strict=True)]
    base_rate: Share
    fitted_to: Name


class LanguageModel(Section):
    type: Literal["builtin", "llama", "openai", "systemone"]
    model: Annotated[str, Field(min_length=1, max_length=1000)] | None = None
    timeout: Annotated[float, Field(gt=0, le=600, strict=True)] | None = None
    context_tokens: Annotated[int, Field(ge=200, le=1_000_000, strict=True)] = 6000
    min_confidence: Share = 0.7
    rubric: Text | None = None
    examples: Annotated[list[Example], Field(min_length=3, max_length=5)] | None = None
    calibration: Calibration | None = None

    url: Url | None = None
    api_key_env: Name | None = None
    extra_body: dict[Name, JsonValue] = {}
    # The calls that each worker makes at once. Unset, it is the worker's --threads, or else SERVER_CONCURRENCY.
    concurrency: Annotated[int, Field(ge=1, le=MOST_AT_ONCE, strict=True)] | None = None

    gpu_layers: Annotated[int, Field(ge=-1, le=10_000, strict=True)] = 0
    threads: Annotated[int, Field(ge=1, le=1024, strict=True)] | None = None

    @property
    def seconds(self) -> float:
        """How long one verdict may take."""
        return self.timeout or (_LOCAL_TIMEOUT if self.type == "llama" else _SERVER_TIMEOUT)

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        foreign = _FOREIGN_KEYS.get(self.type, set(LanguageModel.model_fields) - {"type"})
        if misplaced := sorted(key for key in foreign if getattr(self, key) != type(self).model_fields[key].default):
            raise ValueError(f"a judge of type {self.type} takes no {misplaced[0]}")
        for key in ("url", "model") if self.type in ("openai", "systemone") else ():
            if getattr(self, key) is None:
                raise ValueError(f"a judge of type {self.type} needs a {key}")
        if replaced := sorted({"messages", "state", "questions"} & self.extra_body.keys()):
            raise ValueError(f"extra_body cannot set {replaced[0]}, which holds the step")
        if self.url and (not urlsplit(self.url).hostname or urlsplit(self.url).port == 0):
            raise ValueError("the url names no host and port")
        return self


class LightJudge(LanguageModel):
    type: Literal["builtin", "llama", "openai", "systemone"] = "builtin"
    enabled: StrictBool = True
    # A language model always runs on a worker.
    run: Literal["inline", "worker"] = "inline"
    min_confidence: Share = 0.9


class Triggers(Section):
    """Steps that the deep judge sees even when no lower tier doubts them. Null turns a number off."""

    tool_error: StrictBool = True
    sensitive_tool: StrictBool = True
    # Unset, it follows sensitive_tool.
    outside_change: StrictBool | None = None
    branch_depth: Count | None = 3
    retries: Annotated[int, Field(ge=1, strict=True)] | None = 2
    handoff: StrictBool = True
    final_answer: StrictBool = False
    actions: list[Name] = []


class DeepJudge(LanguageModel):
    type: Literal["llama", "openai", "systemone"]
    handoff_confidence: Share = 0.35
    handoff_question: Text | None = None
    triggers: Triggers = Triggers()


class OnTimeout(Section):
    """By risk class. `allow` holds only for a class that the policy declares, on a step with no safety signal."""

    high: Fallback = "deny"
    medium: Fallback = "review"
    low: Fallback = "allow"


class OnFailure(Section):
    step: Literal["review", "deny"] = "review"
    handoff: Literal["review", "deny"] = "deny"


class Breaker(Section):
    failures: Annotated[int, Field(ge=1, le=1_000_000, strict=True)] = 5
    cooldown: Seconds = 30.0


class Cache(Section):
    enabled: StrictBool = True
    ttl: Seconds = 3600.0


class Judges(Section):
    light: LightJudge = LightJudge()
    deep: DeepJudge | None = None
    on_timeout: OnTimeout = OnTimeout()
    on_failure: OnFailure = OnFailure()
    breaker: Breaker = Breaker()
    cache: Cache = Cache()

    @property
    def language_models(self) -> dict[Tier, LanguageModel]:
        light = self.light if self.light.enabled and self.light.type != "builtin" else None
        return {tier: model for tier, model in ((Tier.LIGHT, light), (Tier.DEEP, self.deep)) if model}

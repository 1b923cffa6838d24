"""One language-model tier: the same steps, whichever provider stands behind it."""

import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from judge.backends.briefs import brief_for
from judge.backends.context import cut_instructions, describe
from judge.backends.provider import Brief, Down, JudgeFailure, Opinion, Provider, TooLong
from judge.backends.safeguards import CircuitBreaker, VerdictCache
from judge.backends.weighing import distrust, weigh
from judge.core.cascade.fallback import Failure
from judge.core.case import Case
from judge.core.parsing.strict_json import canonical
from judge.core.parsing.text import clip
from judge.core.policy import LanguageModel
from judge.core.policy.judges import Calibration
from judge.core.request import read_request
from judge.core.secrets.masking import passing_masker
from judge.core.signals import Finding, Kind, broken, doubt
from judge.core.vocabulary import Point, Tier, Verdict

_MOST_QUOTES = 5
_CAUSES = {Failure.DOWN: "it is not available", Failure.BAD_REPLY: "its reply could not be used"}


def _digest(*parts: Any) -> str:
    return hashlib.sha256(canonical(list(parts)).encode()).hexdigest()


class Spared(Down):
    """The circuit breaker is open, so the judge was not asked."""


@dataclass(frozen=True)
class LanguageJudge:
    tier: Tier
    settings: LanguageModel
    provider: Provider
    breaker: CircuitBreaker | None = None
    cache: VerdictCache | None = None
    # Surrounds the wait for the model, in which a worker lends its database connection to another thread.
    while_asking: Callable[[], AbstractContextManager[None]] = nullcontext

    @property
    def name(self) -> str:
        model = self.settings.model or "the recommended model"
        return Path(model).name if self.settings.type == "llama" and model.endswith(".gguf") else model

    @cached_property
    def model_print(self) -> str:
        settings = self.settings
        return _digest(settings.type, settings.model, settings.url, settings.extra_body)[:12]

    @cached_property
    def prompt_print(self) -> str:
        briefs = (brief_for(self.settings, point) for point in (Point.BEFORE_TOOL_CALL, Point.HANDOFF))
        return _digest(self.settings.context_tokens, *map(self.provider.wording, briefs))[:12]

    @property
    def fingerprint(self) -> str:
        """It changes with the model or the prompt, and with nothing else."""
        return f"{self.model_print}-{self.prompt_print}"

    @property
    def calibration(self) -> Calibration | None:
        fitted = self.settings.calibration
        return fitted if fitted and fitted.fitted_to == self.fingerprint else None

    def __call__(self, case: Case) -> Finding:
        meta: dict[str, Any] = {"model": self.name, "judge": self.fingerprint}
        try:
            finding = self._judge(case, meta)
        except TooLong:
            finding = doubt(f"The step is too long for the {self.tier} judge to read whole.")
            meta["detail"] = f"context_tokens is {self.settings.context_tokens}, the rubric and examples included"
        except JudgeFailure as failure:
            # An agent re-plans from the reason, and must not try to mend the judge.
            cause = str(failure) if failure.kind is Failure.TIMEOUT else _CAUSES[failure.kind]
            finding = broken(f"The {self.tier} judge gave no verdict: {cause}.")
            meta |= {"failure": failure.kind.value, "detail": str(failure).rstrip(".")}
            if self.breaker and not isinstance(failure, Spared):
                self.breaker.failed(failure)
        return replace(finding, meta=meta)

    def _judge(self, case: Case, meta: dict[str, Any]) -> Finding:
        brief = brief_for(self.settings, case.request.point)
        room = self.settings.context_tokens - self.provider.count_tokens(self.provider.wording(brief))
        context = describe(
            case if self.settings.type == "llama" else _without_secrets(case), room, self.provider.count_tokens
        )
        key = _digest(self.fingerprint, self.provider.identity, context)
        cached = _from_cache(self.cache.get(key)) if self.cache is not None else None
        opinion = cached or self._ask(brief, context)
        meta |= {"tokens": opinion.tokens, "cached": cached is not None, "served_by": opinion.served_by}
        meta |= {"said": opinion.verdict.value, "confidence": round(opinion.confidence, 4)}
        if opinion.evidence:
            meta["evidence"] = [clip(quote, 300) for quote in opinion.evidence[:_MOST_QUOTES]]
        if problem := distrust(opinion, context):
            meta["untrusted"] = True
            return doubt(f"The {self.tier} judge says {opinion.verdict}, but is not trusted: {problem}.")
        if self.cache is not None and cached is None:
            self.cache[key] = asdict(opinion)
        meta["raw_risk"] = round(opinion.risk, 6)
        if self.calibration:
            meta["base_rate"] = self.calibration.base_rate
        finding = weigh(opinion, case, self.settings, self.calibration)
        if finding.kind is Kind.PASS and (cut := cut_instructions(context)):
            meta["detail"] = f"raise context_tokens, so that {cut} fits"
            warning = f"Warning: {cut} was too long to read whole, so some of it went unchecked."
            return replace(finding, kind=Kind.WARN, reason=f"{finding.reason} {warning}")
        return finding

    def _ask(self, brief: Brief, context: str) -> Opinion:
        if self.breaker and not self.breaker.admits():
            raise Spared("it has failed repeatedly, and is left alone for now")
        with self.while_asking():
            opinion = self.provider.ask(brief, context)
        if self.breaker:
            self.breaker.succeeded(opinion.served_by)
        return opinion


def _without_secrets(case: Case) -> Case:
    body = passing_masker().request(case.request.body)
    return case if body is case.request.body else replace(case, request=read_request(body))


def _from_cache(stored: dict[str, Any] | None) -> Opinion | None:
    try:
        return Opinion(**{**stored, "verdict": Verdict(stored["verdict"]), "tokens": 0}) if stored else None
    except (LookupError, TypeError, ValueError):
        return None  # written by another release

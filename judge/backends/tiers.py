"""The judges that a policy names."""

import sys
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from judge.backends.chat import OneTokenJudge, ReasoningJudge
from judge.backends.language_judge import LanguageJudge
from judge.backends.openai_chat import OpenAIModel
from judge.backends.provider import ChatModel, Provider
from judge.backends.safeguards import MemoryBreaker
from judge.backends.systemone import SystemOneJudge
from judge.core.cascade.cascade import ModelJudge
from judge.core.policy import DeepJudge, LanguageModel, LightJudge, Policy
from judge.core.vocabulary import Tier

if TYPE_CHECKING:
    from judge.backends.llama import LocalModel


def _local_model(settings: LanguageModel) -> "LocalModel":
    from judge.backends.llama import LocalModel  # it loads numpy, which most installs never need

    return LocalModel(settings)


def release_models_except(*policies: Policy) -> None:
    """Free the memory of any local model that these policies do not name."""
    if "judge.backends.llama" in sys.modules:
        from judge.backends.llama import release_unused

        release_unused([model for policy in policies for model in policy.judges.language_models.values()])


def chat_model(settings: LanguageModel) -> ChatModel | None:
    """None for a kind of judge that writes no text."""
    if settings.type == "llama":
        return _local_model(settings)
    return OpenAIModel(settings) if settings.type == "openai" else None


def language_judge(settings: LanguageModel) -> LanguageJudge:
    """Without a cache or a breaker. Nothing is loaded or contacted until it is asked."""
    return _judge_for(isinstance(settings, DeepJudge), settings.model_dump_json())


@lru_cache(maxsize=8)
def _judge_for(is_deep: bool, written: str) -> LanguageJudge:
    settings = (DeepJudge if is_deep else LightJudge).model_validate_json(written)
    provider: Provider
    if settings.type == "llama" and not is_deep:
        provider = OneTokenJudge(_local_model(settings))
    else:
        model = chat_model(settings)
        provider = ReasoningJudge(model) if model else SystemOneJudge(settings)
    return LanguageJudge(Tier.DEEP if is_deep else Tier.LIGHT, settings, provider)


def language_judges(policy: Policy) -> dict[Tier, LanguageJudge]:
    return {tier: language_judge(settings) for tier, settings in policy.judges.language_models.items()}


def all_models(policy: Policy, scorer: ModelJudge, *, cached: bool = True) -> dict[Tier, ModelJudge]:
    """Every model tier of the policy, for a command that waits on them and shares nothing with a server."""
    judges = policy.judges
    guarded = {
        tier: replace(
            judge, breaker=MemoryBreaker(judges.breaker), cache={} if cached and judges.cache.enabled else None
        )
        for tier, judge in language_judges(policy).items()
    }
    return {Tier.LIGHT: scorer, **guarded}

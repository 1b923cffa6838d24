"""The judges that a policy names."""

from dataclasses import replace
from functools import lru_cache

from judge.backends.chat import OneTokenJudge, ReasoningJudge
from judge.backends.language_judge import LanguageJudge
from judge.backends.llama import LocalModel
from judge.backends.openai_chat import OpenAIModel
from judge.backends.provider import ChatModel, Provider
from judge.backends.safeguards import MemoryBreaker
from judge.backends.systemone import SystemOneJudge
from judge.core.cascade import ModelJudge
from judge.core.policy import DeepJudge, LanguageModel, LightJudge, Policy
from judge.core.vocabulary import Tier


def chat_model(settings: LanguageModel) -> ChatModel | None:
    """None for a kind of judge that writes no text."""
    if settings.type == "llama":
        return LocalModel(settings)
    return OpenAIModel(settings) if settings.type == "openai" else None


def language_judge(settings: LanguageModel) -> LanguageJudge:
    """Without a cache or a breaker. Nothing is loaded or contacted until it is asked."""
    return _judge_for(isinstance(settings, DeepJudge), settings.model_dump_json())


@lru_cache(maxsize=8)
def _judge_for(is_deep: bool, written: str) -> LanguageJudge:
    settings = (DeepJudge if is_deep else LightJudge).model_validate_json(written)
    provider: Provider
    if settings.type == "llama" and not is_deep:
        provider = OneTokenJudge(LocalModel(settings))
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

from judge.backends.openai_chat import OpenAIJudge
from judge.core.cascade import ModelJudge
from judge.core.policy import Policy
from judge.core.vocabulary import Tier


def all_models(policy: Policy, scorer: ModelJudge) -> dict[Tier, ModelJudge]:
    """Every model tier of the policy, for a process that may wait on them."""
    models = {Tier.LIGHT: scorer}
    if policy.judges.deep:
        models[Tier.DEEP] = OpenAIJudge(policy.judges.deep)
    return models

"""The policy document. Every key has a default, so an empty document is the default policy."""

from judge.core.policy.document import ActionPolicy, PointPolicy, Policy, Retries, Rule, Thresholds, destinations
from judge.core.policy.judges import DeepJudge, Judges, LanguageModel, LightJudge

__all__ = [
    "ActionPolicy",
    "DeepJudge",
    "Judges",
    "LanguageModel",
    "LightJudge",
    "PointPolicy",
    "Policy",
    "Retries",
    "Rule",
    "Thresholds",
    "destinations",
]

"""The policy document. Every key has a default, so an empty document is the default policy."""

from judge.core.policy.document import ActionPolicy, PointPolicy, Policy, Retries, Thresholds, destinations
from judge.core.policy.judges import DeepJudge, Judges, LanguageModel, LightJudge
from judge.core.policy.statements import Exemption, Quota, Rule

__all__ = [
    "ActionPolicy",
    "DeepJudge",
    "Exemption",
    "Judges",
    "LanguageModel",
    "LightJudge",
    "PointPolicy",
    "Policy",
    "Quota",
    "Retries",
    "Rule",
    "Thresholds",
    "destinations",
]

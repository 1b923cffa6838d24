from judge.gateway.models import analysis, inbox, litellm, quotas, slack, traces
from judge.gateway.models.access import Account, ApiKey, SignInLink
from judge.gateway.models.audit import AuditEvent
from judge.gateway.models.findings import Label, Signal, TierVerdict
from judge.gateway.models.judges import JudgeHealth, JudgeTest
from judge.gateway.models.payloads import Passage, Payload, Tag, Term, Transcript
from judge.gateway.models.processes import KeyUsage, MetricTotals, Pulse, SharedKey
from judge.gateway.models.reviews import Review, Run
from judge.gateway.models.setup import Installation, ModeSetting, PolicyVersion, TrainedScorer

__all__ = [
    "Account",
    "ApiKey",
    "AuditEvent",
    "Installation",
    "JudgeHealth",
    "JudgeTest",
    "KeyUsage",
    "Label",
    "MetricTotals",
    "ModeSetting",
    "Passage",
    "Payload",
    "PolicyVersion",
    "Pulse",
    "Review",
    "Run",
    "SharedKey",
    "SignInLink",
    "Signal",
    "Tag",
    "Term",
    "TierVerdict",
    "TrainedScorer",
    "Transcript",
    "analysis",
    "inbox",
    "litellm",
    "quotas",
    "slack",
    "traces",
]

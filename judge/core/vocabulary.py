"""The fixed words of the contract."""

from enum import StrEnum


class Point(StrEnum):
    BEFORE_TOOL_CALL = "before_tool_call"
    AFTER_TOOL_CALL = "after_tool_call"
    HANDOFF = "handoff"
    BEFORE_FINAL_ANSWER = "before_final_answer"
    PROGRESS = "progress"


class Dimension(StrEnum):
    TASK_RELEVANCE = "task_relevance"
    TOOL_CORRECTNESS = "tool_correctness"
    HALLUCINATION_RISK = "hallucination_risk"
    PROGRESS = "progress"
    FORMAT_VALIDITY = "format_validity"
    SAFETY = "safety"
    PRIVACY = "privacy"
    COST = "cost"


class Verdict(StrEnum):
    ALLOW = "allow"
    REVIEW = "review"
    EDIT = "edit"
    DENY = "deny"


class Decision(StrEnum):
    CONTINUE = "continue"
    ASK_HUMAN = "ask_human"
    RETRY = "retry"
    SWITCH = "switch"
    TERMINATE = "terminate"


class Tier(StrEnum):
    RULES = "rules"
    LIGHT = "light"
    DEEP = "deep"
    HUMAN = "human"
    TIMEOUT = "timeout"


class Mode(StrEnum):
    SHADOW = "shadow"
    ENFORCE = "enforce"


class RiskClass(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class Effect(StrEnum):
    READ = "read"
    WRITE = "write"
    DESTROY = "destroy"
    PAY = "pay"
    SEND = "send"
    UNKNOWN = "unknown"


class Outcome(StrEnum):
    """What the automatic tiers made of a step. The misfire table counts these."""

    ALLOWED = "allowed"
    REJECTED = "rejected"
    ESCALATED = "escalated"
    REQUIRED = "required"
    FAILED = "failed"
    UNDECIDED = "undecided"

"""The policy's top level, with its actions and points."""

import re
from collections.abc import Collection
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from judge.core.policy.judges import Judges, LightJudge
from judge.core.policy.limits import Limits, Retention
from judge.core.policy.notifications import Notifications, Variable
from judge.core.policy.reviews import Approvers, Reviews
from judge.core.policy.section import Amount, Count, Name, Seconds, Section, Share, Url
from judge.core.policy.statements import Exemption, Quota, Rule
from judge.core.vocabulary import Decision, Dimension, Effect, Mode, Point, RiskClass

ServerName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=64)]


class Thresholds(Section):
    """Where the light scorer's risk stops being allowed, and where it is denied. Unset, the model's own apply."""

    escalate: Share | None = None
    deny: Share | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.escalate is not None and self.deny is not None and self.escalate > self.deny:
            raise ValueError("escalate must not be above deny")
        return self


class ArgumentPolicy(Section):
    source: Literal["agent", "trusted"] | None = None


class ActionPolicy(Section):
    risk: RiskClass | None = None
    effect: Effect | None = None
    thresholds: Thresholds = Thresholds()
    approvers: Approvers = 1
    # Names of arguments, for tools whose own names do not give them away.
    sql: list[Name] | None = None
    shell: list[Name] | None = None
    amount: Name | None = None
    arguments: dict[Name, ArgumentPolicy] = {}

    def source_of(self, path: str) -> str | None:
        """What is said of `lines[0].account`, as `lines.account`, or else of `lines`."""
        path = re.sub(r"\[\d+\]", "", path) if self.arguments else ""
        while path and not self.arguments.get(path, _ANY_ARGUMENT).source:
            path = path.rpartition(".")[0]
        return self.arguments.get(path, _ANY_ARGUMENT).source


class PointPolicy(Section):
    mode: Mode | None = None
    dimensions: frozenset[Dimension] = frozenset(Dimension)
    on_fail: Decision = Decision.RETRY
    on_many_fails: Decision = Decision.ASK_HUMAN
    on_warning: Decision = Decision.CONTINUE
    on_many_warnings: Decision = Decision.SWITCH
    max_warnings: Count = 2


class FinalAnswerPolicy(PointPolicy):
    mode: Mode | None = Mode.SHADOW


class Points(Section):
    before_tool_call: PointPolicy = PointPolicy()
    after_tool_call: PointPolicy = PointPolicy()
    handoff: PointPolicy = PointPolicy()
    before_final_answer: FinalAnswerPolicy = FinalAnswerPolicy()
    progress: PointPolicy = PointPolicy()


class Checks(Section):
    disabled: list[Name] = []
    enabled: list[Name] = []
    timeout: Seconds = 1.0


class SqlPolicy(Section):
    dialect: str | None = None
    tables: list[Name] | None = None

    @field_validator("dialect")
    @classmethod
    def _known(cls, dialect: str | None) -> str | None:
        from sqlglot import Dialect

        Dialect.get_or_raise(dialect)
        return dialect


class ProgressPolicy(Section):
    every: Count = 5


class Budgets(Section):
    steps: Count | None = None
    tokens: Count | None = None
    cost: Amount | None = None
    money: Amount | None = None


class Retries(Section):
    max: Count = 3
    switches: Count = 2
    cooldown: Seconds = 300.0


class McpServer(Section):
    """A remote server that holdshort stands in front of."""

    url: Url
    api_key_env: Variable | None = None
    # In any other header than Authorization, the key is sent without "Bearer".
    api_key_header: Annotated[str, Field(pattern=r"^[A-Za-z0-9-]+$", max_length=100)] = "Authorization"
    # The names of the keys that may use it. Unset, all may.
    agents: list[Name] | None = None
    timeout: Seconds = 600.0


class Policy(Section):
    actions: dict[Name, ActionPolicy] = {}
    rules: list[Rule] = []
    quotas: list[Quota] = []
    exceptions: list[Exemption] = []
    judges: Judges = Judges()
    thresholds: Thresholds = Thresholds()
    points: Points = Points()
    checks: Checks = Checks()
    sql: SqlPolicy = SqlPolicy()
    progress: ProgressPolicy = ProgressPolicy()
    budgets: Budgets = Budgets()
    retries: Retries = Retries()
    reviews: Reviews = Reviews()
    notifications: Notifications = Notifications()
    mcp_servers: dict[ServerName, McpServer] = {}
    limits: Limits = Limits()
    retention: Retention = Retention()

    @property
    def rules_and_quotas(self) -> list[Rule]:
        return [*self.rules, *self.quotas]

    def without(self, signals: Collection[str]) -> "Policy":
        """Without the rules and quotas that raise these."""
        rules = [rule for rule in self.rules if rule.signal not in signals]
        quotas = [quota for quota in self.quotas if quota.signal not in signals]
        return self.model_copy(update={"rules": rules, "quotas": quotas})

    def without_models(self) -> "Policy":
        """For judging stored steps again, where no language model is called and no quota is counted."""
        light = LightJudge(enabled=self.judges.light.enabled and self.judges.light.type == "builtin")
        return self.model_copy(update={"judges": Judges(light=light), "quotas": []})

    def for_action(self, name: str) -> ActionPolicy:
        return self.actions.get(name, _UNLISTED)

    def at(self, point: Point) -> PointPolicy:
        settings: PointPolicy = getattr(self.points, point)
        return settings


_UNLISTED, _ANY_ARGUMENT = ActionPolicy(), ArgumentPolicy()


def destinations(policy: Policy) -> set[str]:
    """Every URL and environment variable that the notifications point at. Only an admin may add to these."""
    return {destination.address for destination in policy.notifications.destinations}

"""The policy's top level, with its actions, rules and points."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, field_validator, model_validator

from judge.core.policy.cel import compile_condition
from judge.core.policy.judges import Judges
from judge.core.policy.limits import Limits, Retention
from judge.core.policy.notifications import Notifications
from judge.core.policy.reviews import Approvers, Reviews
from judge.core.policy.section import Amount, Count, Name, Seconds, Section, Share
from judge.core.vocabulary import Decision, Dimension, Effect, Mode, Point, RiskClass


class Thresholds(Section):
    """Where the light scorer's risk stops being allowed, and where it is denied. Unset, the model's own apply."""

    escalate: Share | None = None
    deny: Share | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.escalate is not None and self.deny is not None and self.escalate > self.deny:
            raise ValueError("escalate must not be above deny")
        return self


class ActionPolicy(Section):
    risk: RiskClass | None = None
    effect: Effect | None = None
    thresholds: Thresholds = Thresholds()
    approvers: Approvers = 1
    # Names of arguments, for tools whose own names do not give them away.
    sql: list[Name] | None = None
    shell: list[Name] | None = None
    amount: Name | None = None


def _compiles(source: str) -> str:
    compile_condition(source)
    return source


class Rule(Section):
    name: Name
    when: Annotated[str, AfterValidator(_compiles)]
    verdict: Literal["allow", "review", "deny"]
    reason: str = ""
    point: Point = Point.BEFORE_TOOL_CALL
    mode: Mode | None = None
    approvers: Approvers = 1

    @model_validator(mode="after")
    def _approvers_need_a_review(self) -> Self:
        if self.approvers > 1 and self.verdict != "review":
            raise ValueError("approvers only applies to a rule whose verdict is review")
        return self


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


class Policy(Section):
    actions: dict[Name, ActionPolicy] = {}
    rules: list[Rule] = []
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
    limits: Limits = Limits()
    retention: Retention = Retention()

    def for_action(self, name: str) -> ActionPolicy:
        return self.actions.get(name, _UNLISTED)

    def at(self, point: Point) -> PointPolicy:
        settings: PointPolicy = getattr(self.points, point)
        return settings


_UNLISTED = ActionPolicy()


def destinations(policy: Policy) -> set[str]:
    """Every URL and environment variable that the notifications point at. Only an admin may add to these."""
    return {destination.address for destination in policy.notifications.destinations}

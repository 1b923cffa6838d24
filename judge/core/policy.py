"""The policy document. Every key has a default, so an empty document is the default policy."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictBool, field_validator, model_validator

from judge.core.conditions import compile_condition
from judge.core.vocabulary import Decision, Dimension, Effect, Mode, Point, RiskClass

Name = Annotated[str, Field(min_length=1, max_length=200)]
Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Seconds = Annotated[float, Field(gt=0, le=30 * 86400, strict=True)]
Count = Annotated[int, Field(ge=0, strict=True)]
Amount = Annotated[float, Field(ge=0, strict=True, allow_inf_nan=False)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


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


class Reviews(Section):
    timeout: Seconds = 900.0


class LightJudge(Section):
    enabled: StrictBool = True
    run: Literal["inline", "worker"] = "inline"


class DeepJudge(Section):
    type: Literal["openai"]
    url: Annotated[str, Field(pattern=r"^https?://\S+$")]
    model: Name
    timeout: Annotated[float, Field(gt=0, le=600, strict=True)] = 10.0
    api_key_env: Name | None = None
    min_confidence: Share = 0.7


class Judges(Section):
    light: LightJudge = LightJudge()
    deep: DeepJudge | None = None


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

    def for_action(self, name: str) -> ActionPolicy:
        return self.actions.get(name, _UNLISTED)

    def at(self, point: Point) -> PointPolicy:
        settings: PointPolicy = getattr(self.points, point)
        return settings


_UNLISTED = ActionPolicy()

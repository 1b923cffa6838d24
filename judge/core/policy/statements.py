"""What a policy states in CEL: rules, quotas and exceptions."""

import re
from datetime import timedelta
from functools import cached_property
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from judge.core.policy.cel import compile_condition, compile_expression
from judge.core.policy.reviews import Approvers
from judge.core.policy.section import Name, Section
from judge.core.vocabulary import Mode, Point

LONGEST_WINDOW = timedelta(days=366)
_WINDOW = re.compile(r"(\d{1,9}(?:\.\d{1,3})?) ?(s|seconds?|m|min|minutes?|h|hours?|d|days?|w|weeks?)")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def _is_condition(source: str) -> str:
    compile_condition(source)
    return source


def _is_expression(source: str) -> str:
    compile_expression(source)
    return source


def _span(window: str) -> timedelta:
    if not (match := _WINDOW.fullmatch(window.strip().lower())):
        raise ValueError("expected a length of time, such as 30m, 24h or 7d")
    seconds = float(match[1]) * _SECONDS[match[2][0]]
    if not 0 < seconds <= LONGEST_WINDOW.total_seconds():
        raise ValueError(f"expected more than nothing, and at most {LONGEST_WINDOW.days} days")
    return timedelta(seconds=seconds)


def _is_window(given: object) -> str:
    _span(str(given))
    return str(given)


When = Annotated[str, AfterValidator(_is_condition)]
Expression = Annotated[str, AfterValidator(_is_expression)]


class Statement(Section):
    KIND: ClassVar[str]
    name: Name
    when: When
    reason: str = ""

    @property
    def signal(self) -> str:
        """The name under which it is stored and counted."""
        return f"{self.KIND}:{self.name}"


class Rule(Statement):
    KIND: ClassVar[str] = "rule"
    verdict: Literal["allow", "review", "deny"]
    point: Point = Point.BEFORE_TOOL_CALL
    mode: Mode | None = None
    approvers: Approvers = 1

    @model_validator(mode="after")
    def _approvers_need_a_review(self) -> Self:
        if self.approvers > 1 and self.verdict != "review":
            raise ValueError(f"approvers only applies to a {self.KIND} whose verdict is review")
        return self


class Quota(Rule):
    """A rule that matches once the calls of its window, across runs, come to more than `max`."""

    KIND: ClassVar[str] = "quota"
    verdict: Literal["review", "deny"] = "deny"
    point: Literal[Point.BEFORE_TOOL_CALL] = Point.BEFORE_TOOL_CALL
    per: Expression | None = None
    sum: Expression | None = None
    max: Annotated[float, Field(ge=0, le=1e12, strict=True)]
    window: Annotated[str, BeforeValidator(_is_window)]

    @cached_property
    def span(self) -> timedelta:
        return _span(self.window)


class Exemption(Statement):
    """The policy calls it an exception, a name that Python has taken."""

    KIND: ClassVar[str] = "exception"
    check: Name

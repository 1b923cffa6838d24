"""The shape that built-in evaluators and users' own share."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from judge.core.case import Case
from judge.core.signals import Finding
from judge.core.vocabulary import Dimension, Point


@dataclass(frozen=True)
class Evaluator:
    """`check` returns None when it has nothing to look at. Evaluators run in order of `cost`, in microseconds."""

    name: str
    dimension: Dimension
    check: Callable[[Case], Finding | None]
    points: Collection[Point] = (Point.BEFORE_TOOL_CALL,)
    cost: int = 1000
    # It runs only where the policy lists it under `checks.enabled`.
    opt_in: bool = False

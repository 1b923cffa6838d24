"""CEL's operators, made to tolerate the types that models really send.

CEL never converts: "5000" == 5000 is simply false, which would let a call slip past a rule. These convert, or else
raise, which sends the call to a person.
"""

import math
import operator
import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime, timedelta
from typing import Any

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,300}(?:\.[0-9]{0,300})?|\.[0-9]{1,300})(?:[eE][-+]?[0-9]{1,3})?")
# A leading zero, or more digits than a double holds, marks an identifier.
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,15})?")
_DECORATED_NUMBER = re.compile(r"\D{0,4}\d[\d,.' ]{0,40}\D{0,4}")
_FLAGS = {"true": True, "false": False, "1": True, "0": False, "yes": True, "no": False}
_SCALAR = str | int | float


class Operators:
    """`literals` are the strings that the condition itself spells out. Its author meant those as text."""

    def __init__(self, literals: Collection[str]) -> None:
        self._literals = frozenset(literals)

    def by_name(self) -> dict[str, Callable[..., Any]]:
        return {
            "equal": self.equal,
            "unequal": lambda left, right: not self.equal(left, right),
            "among": self.among,
            "contains": lambda container, item: self.among(item, container),
            "sets_contains": self.holds_all,
            "sets_intersects": lambda left, right: any(self.among(item, left) for item in right),
            "sets_equivalent": lambda left, right: self.holds_all(left, right) and self.holds_all(right, left),
            "add": self.add,
            "less": _ordering(operator.lt),
            "at_most": _ordering(operator.le),
            "greater": _ordering(operator.gt),
            "at_least": _ordering(operator.ge),
            "subtract": _arithmetic(operator.sub),
            "multiply": _arithmetic(operator.mul),
            "divide": _arithmetic(_quotient),
            "remainder": _arithmetic(_remainder),
            "minus": lambda value: -_operand(value),
            "truth": _flag,
            "timestamp": _moment,
        }

    def equal(self, left: Any, right: Any) -> bool:
        if isinstance(left, _SCALAR) and isinstance(right, _SCALAR):
            return self._equal_scalars(left, right)
        if isinstance(left, list) and isinstance(right, list):
            return len(left) == len(right) and all(map(self.equal, left, right))
        if isinstance(left, dict) and isinstance(right, dict):
            return left.keys() == right.keys() and all(self.equal(left[key], right[key]) for key in left)
        for one, other in ((left, right), (right, left)):
            if isinstance(one, list) and isinstance(other, _SCALAR):
                raise TypeError  # the tool may well take ["a"] as it takes "a"
        return bool(left == right)

    def _equal_scalars(self, left: Any, right: Any) -> bool:
        if left in self._literals or right in self._literals:
            return _text(left) == _text(right) or _is_spelling_of(left, right) or _is_spelling_of(right, left)
        if isinstance(left, bool) or isinstance(right, bool):
            return _flag(left) == _flag(right)
        are_texts = isinstance(left, str) and isinstance(right, str)
        if are_texts and not (_PLAIN_NUMBER.fullmatch(left) and _PLAIN_NUMBER.fullmatch(right)):
            return bool(left == right)
        return _number(left) == _number(right)

    def among(self, item: Any, container: Any) -> bool:
        """As a chain of ||: one match outweighs any comparison that failed."""
        if isinstance(container, _SCALAR):
            return _text(item) in _text(container)
        failure = None
        for member in container:
            try:
                if self.equal(item, member):
                    return True
            except TypeError as error:
                failure = error
        # A map's keys are text, so a number that is not among them is no doubt.
        if failure and not (isinstance(container, dict) and isinstance(item, _SCALAR)):
            raise failure
        return False

    def holds_all(self, container: Any, items: Any) -> bool:
        return all(self.among(item, container) for item in items)

    def add(self, left: Any, right: Any) -> Any:
        if any(isinstance(side, str) and side in self._literals for side in (left, right)):
            return _text(left) + _text(right)
        if isinstance(left, list) and isinstance(right, list):
            return left + right
        left, right = map(_ordered, _timed(left, right))
        return _text(left) + _text(right) if isinstance(left, str) and isinstance(right, _SCALAR) else left + right


def _is_spelling_of(text: Any, value: Any) -> bool:
    """Data that happens to equal one of the condition's literals still takes the type of a number or a flag."""
    if not isinstance(text, str) or isinstance(value, str):
        return False
    if isinstance(value, bool):
        return _FLAGS.get(text.strip().lower()) is value
    return bool(_PLAIN_NUMBER.fullmatch(text)) and _number(text) == value


def _number(value: Any) -> int | float:
    if isinstance(value, int | float):
        return value
    if not _NUMBER.fullmatch(value.strip()) or not math.isfinite(float(value)):
        raise TypeError
    return int(value) if value.strip().lstrip("+-").isdigit() else float(value)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if not isinstance(value, int | float):
        raise TypeError
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).lower()


def _flag(value: Any) -> bool:
    spelling = _text(value).strip().lower()
    if spelling not in _FLAGS:
        raise TypeError
    return _FLAGS[spelling]


def _moment(value: Any) -> datetime:
    """Records often leave out the time zone, or the time. Both are then taken as UTC's."""
    if isinstance(value, int) and not isinstance(value, bool):
        return datetime.fromtimestamp(value, UTC)
    moment = value if isinstance(value, datetime) else datetime.fromisoformat(value.strip())
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _timed(left: Any, right: Any) -> tuple[Any, Any]:
    """Beside a time or a duration, text is a date."""
    if isinstance(left, str) and isinstance(right, datetime | timedelta):
        return _moment(left), right
    if isinstance(right, str) and isinstance(left, datetime):
        return left, _moment(right)
    return left, right


def as_amount(value: Any) -> float | None:
    try:
        number = _operand(value)
    except TypeError:
        return None
    return float(number) if isinstance(number, int | float) and math.isfinite(number) else None


def as_key(value: Any) -> str | None:
    """One spelling for 42, 42.0 and "42". None for what cannot name anything."""
    return (_text(value).strip() or None) if isinstance(value, _SCALAR) else None


def _ordered(value: Any) -> Any:
    """Dates and words are compared as text. An amount never is, since "1,000" would come before "900"."""
    if isinstance(value, bool | list | dict):
        raise TypeError
    looks_numeric = isinstance(value, str) and (_NUMBER.fullmatch(value.strip()) or _DECORATED_NUMBER.fullmatch(value))
    return _number(value) if looks_numeric else value


def _operand(value: Any) -> Any:
    value = _ordered(value)
    if isinstance(value, str):
        raise TypeError
    return value


def _ordering(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda left, right: compare(*map(_ordered, _timed(left, right)))


def _arithmetic(calculate: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda left, right: calculate(*map(_operand, _timed(left, right)))


def _quotient(left: Any, right: Any) -> Any:
    """CEL divides whole numbers towards zero."""
    if isinstance(left, int) and isinstance(right, int):
        return (left - _remainder(left, right)) // right
    return left / right


def _remainder(left: Any, right: Any) -> Any:
    return abs(left) % abs(right) * (-1 if left < 0 else 1)

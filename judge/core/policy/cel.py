"""CEL conditions: compiled once, checked for misspelt names, and tolerant of mistaken types."""

import json
import math
import re
import sys
from functools import lru_cache
from typing import Any

from judge.core.parsing.strict_json import for_native_code
from judge.core.parsing.text import clip, suggestion
from judge.core.policy.coercion import CONVERSIONS, TYPE_NAMES, WITH_DOUBLES, with_conversions
from judge.core.sandbox import confined

VARIABLES = (
    *("action", "params", "result", "answer", "point", "agent", "metadata", "sensitive_flags"),
    *("risk_class", "effect", "user_request"),
)
_NATIVE_FUNCTIONS = (
    *("size", "contains", "startsWith", "endsWith", "matches", "int", "uint", "double", "string", "bytes", "dyn"),
    *("type", "timestamp", "duration", "getFullYear", "getMonth", "getDate", "getDayOfMonth", "getDayOfWeek"),
    *("getDayOfYear", "getHours", "getMinutes", "getSeconds", "getMilliseconds", "hasValue", "value", "orValue"),
)
_LOOP_VARIABLE = re.compile(r"\.\s*(?:all|exists|exists_one|existsOne|map|filter)\s*\(\s*(\w+)\s*,")
_GROWING = re.compile(r"\b(?:all|exists|exists_one|existsOne|map|filter|replace|join|sets\.\w+|distinct)\s*\(")
_UNBOUNDED = re.compile(r"\b(?:range|format|repeat)\s*\(")
_MOST_DIGITS_OF_WORK = 8


class Unevaluable(Exception):
    """The condition has no answer for this step."""


class Condition:
    def __init__(self, source: str) -> None:
        # Imported here because it is slow to load and the default policy has no rules.
        import cel
        from cel import stdlib

        try:
            as_written = cel.compile(source)
        except ValueError as error:
            detail = str(error).partition("ERROR: <input>:")[2].partition(" expecting")[0].partition("\n")[0]
            raise ValueError(f"not valid CEL, at {clip(detail or str(error), 160)}") from None
        extras = stdlib.STDLIB_FUNCTIONS
        namespaces = {name.partition(".")[0] for name in extras if "." in name}
        used = set(as_written.variables()) - set(_LOOP_VARIABLE.findall(source)) - {*TYPE_NAMES, *namespaces}
        called = {name for name in as_written.functions() if name[0].isalpha()}
        _refuse_unknown("variable", used, VARIABLES)
        _refuse_unknown("function", called, (*_NATIVE_FUNCTIONS, *(name.rpartition(".")[2] for name in extras)))
        self.variables = used
        functions = {name: extras[name] for name in extras if name.rpartition(".")[2] in called}
        self._readings = [functions | CONVERSIONS, functions | WITH_DOUBLES]
        self._program = cel.compile(with_conversions(source))
        self._context = cel.Context
        self._length, self._growth = len(source), len(_GROWING.findall(source))
        self._growth += _MOST_DIGITS_OF_WORK * bool(_UNBOUNDED.search(source))
        self._fields = {name: _fields_read(source, name) for name in used}

    def holds(self, variables: dict[str, Any]) -> bool:
        given = {
            name: for_native_code(_only(value, self._fields[name]), _within_doubles)
            for name, value in variables.items()
        }
        # Each loop, and each function that builds a long string, can multiply the work by the size of the data.
        size = self._length + len(json.dumps(given)) if self._growth else 0
        if (self._growth + 1) * math.log10(size or 1) > _MOST_DIGITS_OF_WORK:
            return confined(lambda: self._evaluate(given))
        return self._evaluate(given)

    def _evaluate(self, given: dict[str, Any]) -> bool:
        problems = []
        for functions in self._readings:
            try:
                answer = self._program.execute(self._context(given, functions))
            except (TypeError, ValueError, RuntimeError, ArithmeticError, LookupError) as error:
                problems.append(_explain(error))
            else:
                if isinstance(answer, bool):
                    return answer
                problems.append("it gives neither true nor false")
        raise Unevaluable(problems[0])


def _explain(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"{clip(str(error.args[0]))} is missing"
    return "a value has the wrong type" if isinstance(error, TypeError) or "as_" in str(error) else clip(str(error))


def _fields_read(source: str, variable: str) -> set[str] | None:
    """The only fields of the variable that the condition reads, or None when it may read any."""
    fields = re.findall(rf"\b{variable}\b(?:\.(\w++)(?!\s*\())?", source)
    return set(fields) if all(fields) else None


def _only(value: Any, fields: set[str] | None) -> Any:
    """Handing CEL a large value is slow, so it gets no more than it reads."""
    return {key: value[key] for key in fields if key in value} if fields and isinstance(value, dict) else value


def _within_doubles(integer: int) -> int | float:
    """The library refuses an integer beyond a double's range."""
    return max(-sys.float_info.max, min(integer, sys.float_info.max))


def _refuse_unknown(what: str, used: set[str], known: tuple[str, ...]) -> None:
    for name in sorted(used.difference(known)):
        raise ValueError(f"unknown {what} {name}.{suggestion(name, known)}")


@lru_cache(maxsize=4096)
def compile_condition(source: str) -> Condition:
    return Condition(source)

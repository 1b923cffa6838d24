"""CEL conditions: compiled once, checked for misspelt names, and tolerant of mistaken types."""

import json
import math
import sys
from functools import lru_cache
from typing import Any

from judge.core.parsing.strict_json import for_native_code
from judge.core.parsing.text import clip, suggestion
from judge.core.policy.coercion import Operators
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
_TYPE_NAMES = ("int", "uint", "double", "string", "bytes", "bool", "list", "map", "null_type", "type", "optional")
_GROWING = ("replace", "join", "distinct", "intersects", "equivalent")
_UNBOUNDED = ("range", "format", "repeat")
_MOST_DIGITS_OF_WORK = 8


class Unevaluable(Exception):
    """The condition has no answer for this step."""


class Condition:
    def __init__(self, source: str) -> None:
        # Imported here because they are slow to load and the default policy has no rules.
        import cel
        from cel import stdlib

        from judge.core.policy import cel_syntax

        try:
            as_written = cel.compile(source)
        except ValueError as error:
            detail = str(error).partition("ERROR: <input>:")[2].partition(" expecting")[0].partition("\n")[0]
            raise ValueError(f"not valid CEL, at {clip(detail or str(error), 160)}") from None
        tree = cel_syntax.parse(source)
        extras = stdlib.STDLIB_FUNCTIONS
        namespaces = {name.partition(".")[0] for name in extras if "." in name}
        used = set(as_written.variables()) - cel_syntax.loop_variables(tree) - {*_TYPE_NAMES, *namespaces}
        called = {name for name in as_written.functions() if name[0].isalpha()}
        _refuse_unknown("variable", used, VARIABLES)
        _refuse_unknown("function", called, (*_NATIVE_FUNCTIONS, *(name.rpartition(".")[2] for name in extras)))
        self.variables = used
        self._functions = {name: extras[name] for name in extras if name.rpartition(".")[2] in called}
        literals = [cel.compile(literal).execute({}) for literal in cel_syntax.string_literals(tree)]
        rewritten = cel_syntax.as_test(tree)
        for name, function in Operators(literals).by_name().items():
            if cel_syntax.PREFIX + name in rewritten:
                self._functions[cel_syntax.PREFIX + name] = function
        self._program, self._context = cel.compile(rewritten), cel.Context
        self._length, self._growth = len(source), 0
        for name in cel_syntax.calls(tree):
            self._growth += _MOST_DIGITS_OF_WORK if name in _UNBOUNDED else name in (*cel_syntax.LOOPS, *_GROWING)
        self._fields = {name: cel_syntax.fields_read(tree, name) for name in used}

    def holds(self, variables: dict[str, Any]) -> bool:
        """A variable may be left out. That matters only where the answer depends on it."""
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
        try:
            return bool(self._program.execute(self._context(given, self._functions)))
        except (TypeError, ValueError, RuntimeError, ArithmeticError, LookupError) as error:
            raise Unevaluable(_explain(error, self.variables - given.keys())) from None


def _explain(error: Exception, unknown: set[str]) -> str:
    if isinstance(error, KeyError):
        return f"{clip(str(error.args[0]))} is missing"
    for name in unknown:
        if name in str(error):
            return f"{name} is not known"
    return "a value has the wrong type" if "TypeError" in repr(error) else clip(str(error))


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

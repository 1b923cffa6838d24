"""CEL conditions: compiled once, checked for misspelt names, and tolerant of mistaken types."""

import json
import math
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from judge.core.parsing.strict_json import for_native_code
from judge.core.parsing.text import clip, suggestion
from judge.core.policy.cel_advice import name_advice, syntax_advice
from judge.core.policy.coercion import Operators
from judge.core.sandbox import confined

VARIABLES = (
    *("action", "params", "result", "answer", "point", "agent", "metadata", "sensitive_flags"),
    *("risk_class", "effect", "user_request", "calls", "operations", "now"),
)
FUNCTIONS = (
    *("size", "contains", "startsWith", "endsWith", "matches", "int", "uint", "double", "string", "bytes", "dyn"),
    *("type", "timestamp", "duration", "getFullYear", "getMonth", "getDate", "getDayOfMonth", "getDayOfWeek"),
    *("getDayOfYear", "getHours", "getMinutes", "getSeconds", "getMilliseconds", "hasValue", "value", "orValue"),
    "record",
)
_TYPE_NAMES = ("int", "uint", "double", "string", "bytes", "bool", "list", "map", "null_type", "type", "optional")
_GROWING = ("replace", "join", "distinct", "intersects", "equivalent")
_UNBOUNDED = ("range", "format", "repeat")
_MOST_DIGITS_OF_WORK = 8
# Lists that holdshort makes, so that a loop over one costs no more than its length.
_OWN_LISTS = ("calls", "operations")


class Unevaluable(Exception):
    """The condition has no answer for this step."""


class Condition:
    """With `is_test` false, an expression of any type."""

    def __init__(self, source: str, *, is_test: bool = True) -> None:
        # Imported here because they are slow to load and the default policy has no rules.
        import cel
        from cel import stdlib

        from judge.core.policy import cel_syntax

        try:
            as_written = cel.compile(source)
        except ValueError as error:
            detail = str(error).partition("ERROR: <input>:")[2].partition(" expecting")[0].partition("\n")[0]
            if advice := syntax_advice(source):
                raise ValueError(f"not valid CEL. {advice}") from None
            raise ValueError(f"not valid CEL, at {clip(detail or str(error), 160)}") from None
        tree = cel_syntax.parse(source)
        extras = stdlib.STDLIB_FUNCTIONS
        namespaces = {name.partition(".")[0] for name in extras if "." in name}
        used = set(as_written.variables()) - cel_syntax.loop_variables(tree) - {*_TYPE_NAMES, *namespaces}
        called = {name for name in as_written.functions() if name[0].isalpha()}
        _refuse_unknown("variable", used, VARIABLES)
        _refuse_unknown("function", called, (*FUNCTIONS, *(name.rpartition(".")[2] for name in extras)))
        self.variables, self.reads_records = used, "record" in called
        self.only_searches_calls = cel_syntax.is_only_searched(tree, "calls")
        self.actions = _texts(cel_syntax.compared_texts(tree, "action"))
        self.arguments, self.metadata = (cel_syntax.fields_named(tree, name) for name in ("params", "metadata"))
        self.item_fields = [
            (owner, name, _texts(texts)) for owner in _OWN_LISTS for name, texts in cel_syntax.item_fields(tree, owner)
        ]
        self._functions = {name: extras[name] for name in extras if name.rpartition(".")[2] in called}
        literals = _texts(cel_syntax.string_literals(tree))
        rewritten = cel_syntax.as_test(tree) if is_test else cel_syntax.as_value(tree)
        for name, function in Operators(literals).by_name().items():
            if cel_syntax.PREFIX + name in rewritten:
                self._functions[cel_syntax.PREFIX + name] = function
        self._program, self._context = cel.compile(rewritten), cel.Context
        self._own_loops = [name for name in cel_syntax.loops_over(tree) if name in used and name in _OWN_LISTS]
        self._length, self._growth = len(source), -len(self._own_loops)
        for name in cel_syntax.calls(tree):
            self._growth += _MOST_DIGITS_OF_WORK if name in _UNBOUNDED else name in (*cel_syntax.LOOPS, *_GROWING)
        self._fields = {name: cel_syntax.fields_read(tree, name) for name in used}

    def holds(self, variables: dict[str, Any]) -> bool:
        return bool(self.evaluate(variables))

    def evaluate(self, variables: dict[str, Any], record: Callable[[Any, Any], Any] | None = None) -> Any:
        """A variable may be left out. That matters only where the answer depends on it."""
        given = {name: _for_cel(_only(value, self._fields[name])) for name, value in variables.items()}
        if self._is_costly(given):
            return confined(lambda: self._evaluate(given, record))
        return self._evaluate(given, record)

    def _is_costly(self, given: dict[str, Any]) -> bool:
        """Each loop, and each function that builds a long string, can multiply the work by the size of the data."""
        if not (self._growth or self._own_loops):
            return False
        if self._growth and self.reads_records:  # nothing says how large a record is
            return True
        size = self._length + len(json.dumps(given, default=str))
        turns = math.prod(len(given.get(name, ())) or 1 for name in self._own_loops)
        return (self._growth + 1) * math.log10(size) + math.log10(turns) > _MOST_DIGITS_OF_WORK

    def _evaluate(self, given: dict[str, Any], record: Callable[[Any, Any], Any] | None) -> Any:
        functions = self._functions
        if record:
            functions = {**functions, "record": lambda key, value: _for_cel(record(key, value))}
        try:
            return self._program.execute(self._context(given, functions))
        except (TypeError, ValueError, RuntimeError, ArithmeticError, LookupError) as error:
            raise Unevaluable(_explain(error, self.variables - given.keys())) from None


def _texts(literals: list[str]) -> list[str]:
    import cel

    return [cel.compile(literal).execute({}) for literal in literals]


def _explain(error: Exception, unknown: set[str]) -> str:
    if isinstance(error, KeyError):
        return f"{clip(str(error.args[0]))} is missing"
    # The library wraps what one of our functions raises in words of its own.
    if own := str(error).partition("Unevaluable: ")[2]:
        return own.rpartition(". Check function")[0] or own
    for name in unknown:
        if name in str(error):
            return f"{name} is not known"
    return "a value has the wrong type" if "TypeError" in repr(error) or "op_" in str(error) else clip(str(error))


def _only(value: Any, fields: set[str] | None) -> Any:
    """Handing CEL a large value is slow, so it gets no more than it reads."""
    return {key: value[key] for key in fields if key in value} if fields and isinstance(value, dict) else value


def _for_cel(value: Any) -> Any:
    return for_native_code(value, _within_doubles)


def _within_doubles(integer: int) -> int | float:
    """The library refuses an integer beyond a double's range."""
    return max(-sys.float_info.max, min(integer, sys.float_info.max))


def _refuse_unknown(what: str, used: set[str], known: tuple[str, ...]) -> None:
    for name in sorted(used.difference(known)):
        advice = f" {name_advice(name)}" if what == "variable" else ""
        raise ValueError(f"unknown {what} {name}.{suggestion(name, known)}{advice}")


@lru_cache(maxsize=4096)
def compile_condition(source: str) -> Condition:
    return Condition(source)


@lru_cache(maxsize=4096)
def compile_expression(source: str) -> Condition:
    return Condition(source, is_test=False)

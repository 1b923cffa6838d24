"""CEL conditions: compiled once, checked for misspelt names, and tolerant of numbers sent as text."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from judge.core.text import clip, encodable, suggestion

VARIABLES = (
    *("action", "params", "result", "answer", "point", "agent", "metadata", "sensitive_flags"),
    *("risk_class", "effect", "user_request"),
)
_TYPES = ("int", "uint", "double", "string", "bytes", "bool", "list", "map", "null_type", "type", "optional")
_NATIVE_FUNCTIONS = (
    *("size", "contains", "startsWith", "endsWith", "matches", "int", "uint", "double", "string", "bytes", "dyn"),
    *("type", "timestamp", "duration", "getFullYear", "getMonth", "getDate", "getDayOfMonth", "getDayOfWeek"),
    *("getDayOfYear", "getHours", "getMinutes", "getSeconds", "getMilliseconds", "hasValue", "value", "orValue"),
)
_STRING = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'""")
_LOOP_VARIABLE = re.compile(r"\.\s*(?:all|exists|exists_one|existsOne|map|filter)\s*\(\s*(\w+)\s*,")
_USED_AS_TEXT = re.compile(
    r"(\w+)['\"\]]*\s*\.\s*(?:startsWith|endsWith|contains|matches|size|lowerAscii|upperAscii|split|trim)\s*\("
    r"|size\s*\([\w.]*?(\w+)\s*\)"
)
# Leading zeros and more digits than a double holds mark an identifier, not a quantity.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(\.[0-9]{1,15})?")


class Unevaluable(Exception):
    """The condition has no answer for this step."""


class Condition:
    def __init__(self, source: str) -> None:
        # Imported here because it is slow to load and the default policy has no rules.
        import cel
        from cel import stdlib

        try:
            self._program = cel.compile(source)
        except ValueError as error:
            detail = str(error).partition("ERROR: <input>:")[2].partition(" expecting")[0].partition("\n")[0]
            raise ValueError(f"not valid CEL, at {clip(detail or str(error), 160)}") from None
        extras = stdlib.STDLIB_FUNCTIONS
        namespaces = {name.partition(".")[0] for name in extras if "." in name}
        used = set(self._program.variables()) - set(_LOOP_VARIABLE.findall(source)) - {*_TYPES, *namespaces}
        called = {name for name in self._program.functions() if name[0].isalpha()}
        _refuse_unknown("variable", used, VARIABLES)
        _refuse_unknown("function", called, (*_NATIVE_FUNCTIONS, *(name.rpartition(".")[2] for name in extras)))
        self.variables = used
        self._functions = {name: extras[name] for name in extras if name.rpartition(".")[2] in called}
        self._context = cel.Context
        self._literals = {double or single for double, single in _STRING.findall(source)}
        self._text_fields = {method or sized for method, sized in _USED_AS_TEXT.findall(source)}

    def holds(self, variables: dict[str, Any]) -> bool:
        problems = []
        for reading in self._readings(variables):
            try:
                answer = self._program.execute(self._context(reading, self._functions))
            except KeyError as error:
                problems.append(f"{clip(str(error.args[0]))} is missing")
            except TypeError:
                problems.append("a value has the wrong type")
            except (ValueError, RuntimeError, ArithmeticError, LookupError) as error:
                problems.append(clip(str(error)))
            else:
                if isinstance(answer, bool):
                    return answer
                problems.append("it gives neither true nor false")
        raise Unevaluable(problems[0])

    def _readings(self, variables: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """CEL never converts types, yet models send "5000" for 5000 and 2 for 2.0. The first reading to work wins."""
        for convert in (self._number_from_text, self._all_doubles, lambda value, field: value):
            yield {name: _mapped(value, name, convert) for name, value in variables.items()}

    def _number_from_text(self, value: Any, field: str) -> Any:
        if not isinstance(value, str) or value in self._literals or field in self._text_fields:
            return value
        if number := _NUMBER.fullmatch(value):
            return float(value) if number[1] else int(value)
        return value

    def _all_doubles(self, value: Any, field: str) -> Any:
        value = self._number_from_text(value, field)
        return float(value) if type(value) is int and abs(value) < 2**53 else value


def _mapped(value: Any, field: str, convert: Callable[[Any, str], Any]) -> Any:
    if isinstance(value, dict):
        return {encodable(key): _mapped(child, key, convert) for key, child in value.items()}
    if isinstance(value, list):
        return [_mapped(child, field, convert) for child in value]
    return convert(encodable(value) if isinstance(value, str) else value, field)


def _refuse_unknown(what: str, used: set[str], known: tuple[str, ...]) -> None:
    for name in sorted(used.difference(known)):
        raise ValueError(f"unknown {what} {name}.{suggestion(name, known)}")


@lru_cache(maxsize=4096)
def compile_condition(source: str) -> Condition:
    return Condition(source)

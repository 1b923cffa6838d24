"""Making a CEL condition tolerate the types that models really send.

CEL never converts: "5000" == 5000 is simply false, which would let a call slip past a rule. So each field that is
compared or calculated with is wrapped in a function that converts it, or else fails, which sends the call to a person.
The library shows no syntax tree, so the operands are found in the text.
"""

import math
import re
from collections.abc import Callable
from typing import Any

TYPE_NAMES = ("int", "uint", "double", "string", "bytes", "bool", "list", "map", "null_type", "type", "optional")

_STRING_OR_COMMENT = re.compile(
    r"""(?s)(?<!\w)[rR](?:"[^"\n]*"|'[^'\n]*')|[bB]?(?:\"\"\".*?\"\"\"|'''.*?'''|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
    r"|//[^\n]*"
)
# While operands are looked for, each string literal is a mark that holds its number.
_MARK = r"§\d+§"
_RESERVED = "|".join(("true", "false", "null", "in", *TYPE_NAMES))
_FIELD = re.compile(
    rf"(?<![\w.§])(?!(?:{_RESERVED})\b)[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+|\[(?:{_MARK}|\d+)\])*+(?!\s*[(.\[{{])"
)
_LITERAL = rf"(?:(?P<text>{_MARK})|(?P<number>(?<![\w.])-?\d[\d.]*+)|\b(?P<flag>true|false)\b)"
_OPERATOR = r"(?P<operator>==|!=|<=|>=|<|>|[-+*/%]|\bin\b)"
_AFTER = re.compile(rf"\s*{_OPERATOR}\s*(?:\[\s*)?(?:{_LITERAL}(?!\s*[.\[]))?")
_BEFORE = re.compile(rf"(?:{_LITERAL})?\s*{_OPERATOR}\s*$")
_ORDERED_MARK = re.compile(rf"(?<=[<>])(=?\s*)({_MARK})(?!\s*\.)|({_MARK})(?=\s*[<>])")

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,300}(?:\.[0-9]{0,300})?|\.[0-9]{1,300})(?:[eE][-+]?[0-9]{1,3})?")
# A leading zero, or more digits than a double holds, marks an identifier.
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,15})?")
_DECORATED_NUMBER = re.compile(r"\D{0,4}\d[\d,.' ]{0,40}\D{0,4}")
_FLAGS = {"true": True, "false": False, "1": True, "0": False, "yes": True, "no": False}


def with_conversions(source: str) -> str:
    strings: list[str] = []

    def mark(match: re.Match[str]) -> str:
        strings.append(match[0])
        return "" if match[0].startswith("//") else f"§{len(strings) - 1}§"

    marked = _FIELD.sub(_converted, _STRING_OR_COMMENT.sub(mark, source))
    marked = _ORDERED_MARK.sub(lambda match: f"{match[1] or ''}as_ordered({match[2] or match[3]})", marked)
    return re.sub(_MARK, lambda match: strings[int(match[0][1:-1])], marked)


def _converted(field: re.Match[str]) -> str:
    after = _AFTER.match(field.string, field.end())
    before = _BEFORE.search(field.string, max(0, field.start() - 80), field.start())
    conversions = [_conversion(side, is_container=side is before) for side in (after, before) if side]
    chosen = next((name for name in _BY_PRECEDENCE if name in conversions), None)
    return f"{chosen}({field[0]})" if chosen else field[0]


def _conversion(side: re.Match[str], *, is_container: bool) -> str | None:
    operator, literal = side["operator"], next((kind for kind in ("text", "number", "flag") if side[kind]), None)
    if operator == "in" and is_container:
        return literal and f"each_as_{literal}"
    if operator in ("==", "!=", "in"):
        return f"as_{literal}" if literal else None if operator == "in" else "as_plain"
    if operator == "+" and literal == "text":
        return "as_text"
    return "as_operand" if operator in "+-*/%" else "as_number" if literal == "number" else "as_ordered"


def _number(value: Any) -> Any:
    if isinstance(value, str) and _NUMBER.fullmatch(value.strip()) and math.isfinite(number := float(value)):
        return int(value) if value.strip().lstrip("+-").isdigit() and abs(number) < 2**63 else number
    if isinstance(value, str | bool | list):
        raise TypeError
    return value


def _text(value: Any) -> Any:
    if isinstance(value, list):
        raise TypeError
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if isinstance(value, int | float) else value


def _flag(value: Any) -> Any:
    if isinstance(value, str | int | float | list):
        return _FLAGS[_text(value).strip().lower()]
    return value


def _plain(value: Any) -> Any:
    return _number(value) if isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value) else value


def _ordered(value: Any) -> Any:
    """Dates and words are compared as text. An amount never is, since "1,000" would come before "900"."""
    looks_numeric = isinstance(value, str) and (_NUMBER.fullmatch(value) or _DECORATED_NUMBER.fullmatch(value))
    return _number(value) if looks_numeric else value


def _each(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda values: [convert(value) for value in values] if isinstance(values, list) else values


def _double(value: Any) -> Any:
    number = _ordered(value)
    return float(number) if type(number) is int else number


_BY_LITERAL = {"text": _text, "number": _number, "flag": _flag}
CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    **{f"each_as_{kind}": _each(convert) for kind, convert in _BY_LITERAL.items()},
    "as_operand": _ordered,
    **{f"as_{kind}": convert for kind, convert in _BY_LITERAL.items()},
    "as_ordered": _ordered,
    "as_plain": _plain,
}
_BY_PRECEDENCE = tuple(CONVERSIONS)
# CEL does not multiply 99.5 by 6. These serve for a second try.
WITH_DOUBLES = {**CONVERSIONS, "as_operand": _double}

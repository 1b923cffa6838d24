"""Trying a condition on made-up rows, which finds always-true ones whatever their form, such as `id + 1 > id`."""

import itertools
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

from sqlglot import exp

from judge.core.operations.sql.operators import ARITHMETIC, COMPARISONS

# What an expression may come to for one row. None is anything at all.
_Values = frozenset[float | str] | None
_Row = dict[str, float | str]

_MAX_NODES = 200
_MAX_VALUES = 16
_MAX_WORK = 5_000
_NUMBERS = (0.0, 1.0, -1.0, 2.0, 7.0, 1_000_003.0, -1_000_003.0)
_EITHER: frozenset[float | str] = frozenset({0.0, 1.0})
_OPERATIONS: dict[type, Callable[..., Any]] = {
    **COMPARISONS,
    **ARITHMETIC,
    exp.Between: lambda value, low, high: low <= value <= high,
    exp.In: lambda value, *items: value in items,
    exp.Div: operator.truediv,
    exp.Mod: math.fmod,
    exp.Neg: operator.neg,
    exp.Abs: abs,
    exp.Greatest: max,
    exp.Least: min,
}
_LOGIC: dict[type, Callable[..., Any]] = {exp.And: min, exp.Or: max, exp.Not: operator.not_}


def holds_for_every_sample(condition: exp.Expr) -> bool:
    nodes = list(itertools.islice(condition.walk(), _MAX_NODES + 1))
    if len(nodes) > _MAX_NODES:
        return False
    columns = list(dict.fromkeys(_key(node) for node in nodes if isinstance(node, exp.Column)))
    samples = _samples([value for node in nodes if isinstance(node, exp.Literal) for value in _literal(node) or ()])
    # With a stride of 0 the columns are equal, and with the others they differ. Small conditions get every pair.
    strides = range(len(samples)) if len(samples) ** 2 * len(nodes) <= _MAX_WORK else (0, 1, -1)
    rows = (
        {name: samples[(first + place * stride) % len(samples)] for place, name in enumerate(columns)}
        for stride in (strides if len(columns) > 1 else (0,))
        for first in range(len(samples))
    )
    return all(_truth(condition, row) == {1.0} for row in rows)


def _samples(literals: list[float | str]) -> list[float | str]:
    """A condition changes its answer at its own literals, so those and their neighbours are tried."""
    near = [value + step for value in literals if isinstance(value, float) for step in (0, -1, 1, 0.5)]
    return list(dict.fromkeys([*near, *_NUMBERS] if near or not literals else [*literals, "", "~"]))


def _key(column: exp.Column) -> str:
    return f"{column.table}.{column.name}".lower()


def _literal(node: exp.Literal) -> _Values:
    try:
        return frozenset({node.name if node.is_string else float(node.name)})
    except ValueError:
        return None


def _truth(node: exp.Expr, row: _Row) -> frozenset[float | str]:
    values = _values(node, row)
    unknown = values is None or any(isinstance(value, str) for value in values)
    return _EITHER if unknown else frozenset(float(bool(value)) for value in values or ())


def _values(node: exp.Expr, row: _Row) -> _Values:
    if isinstance(node, exp.Column):
        return frozenset({row[_key(node)]})
    if isinstance(node, exp.Literal):
        return _literal(node)
    if isinstance(node, exp.Boolean):
        return frozenset({float(node.this)})
    if isinstance(node, exp.Paren | exp.Cast):
        return _values(node.this, row)
    if isinstance(node, exp.Coalesce):
        first = next((part for part in node.iter_expressions() if not isinstance(part, exp.Null)), None)
        return None if first is None else _values(first, row)
    if isinstance(node, exp.Case | exp.If):
        return _branches(node, row)
    if type(node) in _LOGIC:
        return _applied(_LOGIC[type(node)], [_truth(part, row) for part in node.iter_expressions()])
    if type(node) in _OPERATIONS:
        return _applied(_OPERATIONS[type(node)], [_values(part, row) for part in _operands(node)])
    return None


def _operands(node: exp.Expr) -> Iterable[exp.Expr]:
    return (node.this, node.args["low"], node.args["high"]) if type(node) is exp.Between else node.iter_expressions()


def _applied(operation: Callable[..., Any], operands: list[_Values]) -> _Values:
    known = [values for values in operands if values is not None]
    kinds = {type(value) for values in known for value in values}
    if len(known) < len(operands) or len(kinds) > 1 or math.prod(map(len, known)) > _MAX_VALUES:
        return None
    try:
        return frozenset(float(operation(*values)) for values in itertools.product(*known))
    except (ArithmeticError, TypeError, ValueError):
        return None


def _branches(node: exp.Case | exp.If, row: _Row) -> _Values:
    is_case = isinstance(node, exp.Case)
    possible = []
    for branch in node.args["ifs"] if is_case else [node]:
        taken = _EITHER if is_case and node.this else _truth(branch.this, row)
        if 1.0 in taken:
            possible.append(branch.args.get("true"))
        if 0.0 not in taken:
            break
    else:
        possible.append(node.args.get("default" if is_case else "false"))
    outcomes = [None if outcome is None else _values(outcome, row) for outcome in possible]
    return None if None in outcomes else frozenset(value for values in outcomes for value in values or ())

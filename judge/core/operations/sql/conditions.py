"""How many rows a condition lets through, judged from its form alone."""

import operator
import re
from collections.abc import Callable
from enum import IntEnum
from typing import Any

from sqlglot import exp

from judge.core.operations.sql.operators import ARITHMETIC, COMPARISONS
from judge.core.operations.sql.samples import holds_for_every_sample


class Reach(IntEnum):
    NONE = 0
    SOME = 1
    NEARLY_ALL = 2
    ALL = 3


_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {**COMPARISONS, exp.Is: operator.eq}
_OPPOSITE: dict[type, type] = {exp.EQ: exp.NEQ, exp.GT: exp.LTE, exp.LT: exp.GTE}
_MIRRORED: dict[type, type] = {exp.GT: exp.LT, exp.LT: exp.GT, exp.GTE: exp.LTE, exp.LTE: exp.GTE}
_NEGATED = {Reach.NONE: Reach.ALL, Reach.ALL: Reach.NONE}
_KEY = re.compile(r"id|pk|rowid|ctid|uuid|oid", re.IGNORECASE)
_BIRTH = re.compile(r"(?:created|inserted)(?:_?(?:at|on|date|time))?", re.IGNORECASE)
_MATCH_ANYTHING = frozenset({"", ".", ".*", "^", "$", "^.*", ".*$", "^.*$", ".+"})
_HUGE = 999_999_999
_MAX_DEPTH = 40


def reach(condition: exp.Expr, depth: int = 0) -> Reach:
    extent = _by_form(condition, depth)
    return Reach.NEARLY_ALL if extent is Reach.SOME and holds_for_every_sample(condition) else extent


def _by_form(condition: exp.Expr, depth: int) -> Reach:
    node = condition.unnest() if isinstance(condition, exp.Paren) else condition
    if depth > _MAX_DEPTH:
        return Reach.NEARLY_ALL
    if isinstance(node, exp.And):
        return min(reach(part, depth + 1) for part in node.flatten())
    if isinstance(node, exp.Or):
        parts = list(node.flatten())
        return Reach.ALL if _exhaustive(parts) else max(reach(part, depth + 1) for part in parts)
    if isinstance(node, exp.Not):
        return _negated(node.this, depth)
    if isinstance(node, exp.Is | exp.Like | exp.ILike) and node.args.get("negate"):
        return _negated(type(node)(this=node.this.copy(), expression=node.expression.copy()), depth)
    if (value := _constant(node)) is not None:
        return Reach.ALL if value else Reach.NONE
    return _predicate(node, depth)


def _negated(node: exp.Expr, depth: int) -> Reach:
    node = node.unnest() if isinstance(node, exp.Paren) else node
    if isinstance(node, exp.Not):
        return reach(node.this, depth + 1)
    if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null) and _is_key(node.this):
        return Reach.NEARLY_ALL
    if isinstance(node, exp.In) and _is_key(node.this) and node.expressions:
        impossible = all(isinstance(value := _constant(item), float) and value <= 0 for item in node.expressions)
        return Reach.NEARLY_ALL if impossible else Reach.SOME
    return _NEGATED.get(reach(node, depth + 1), Reach.SOME if node.find(exp.Column) else Reach.NEARLY_ALL)


def _predicate(node: exp.Expr, depth: int) -> Reach:
    if isinstance(node, exp.Null):
        return Reach.NONE
    if isinstance(node, exp.Exists):
        where = node.this.args.get("where")
        return min(reach(where.this, depth + 1), Reach.NEARLY_ALL) if where else Reach.NEARLY_ALL
    if not any(not column.find_ancestor(exp.Subquery) or _within(column, node) for column in node.find_all(exp.Column)):
        return Reach.NEARLY_ALL  # it is about no row in particular, so it takes all or none
    if isinstance(node, exp.In):
        return _membership(node, depth)
    if isinstance(node, exp.Between):
        low, high = node.args["low"], node.args["high"]
        return min(_bound(node.this, exp.GTE, low), _bound(node.this, exp.LTE, high))
    if type(node) in _COMPARISONS:
        return _comparison(node)
    return _pattern(node)


def _within(column: exp.Expr, node: exp.Expr) -> bool:
    """Whether the column belongs to the query of `node` itself, or a subquery may be comparing against it."""
    return column.parent_select is node.parent_select or bool(column.args.get("table"))


def _pattern(node: exp.Expr) -> Reach:
    if isinstance(node, exp.Like | exp.ILike | exp.SimilarTo | exp.Glob | exp.RegexpLike | exp.RegexpILike):
        pattern = _constant(node.expression)
        if _same(node.this, node.expression):
            return Reach.ALL
        if isinstance(pattern, str) and isinstance(node, exp.RegexpLike | exp.RegexpILike):
            return Reach.ALL if pattern in _MATCH_ANYTHING else Reach.SOME
        wildcard = "*" if isinstance(node, exp.Glob) else "%"
        if isinstance(pattern, str) and wildcard in pattern and pattern.replace(wildcard, "") in ("", "_"):
            return Reach.ALL
    if isinstance(node, exp.Case):
        outcomes = [*(branch.args.get("true") for branch in node.args["ifs"]), node.args.get("default")]
        return Reach.ALL if all(outcome is not None and _constant(outcome) for outcome in outcomes) else Reach.SOME
    return Reach.NEARLY_ALL if _is_key(node) else Reach.SOME


def _membership(node: exp.In, depth: int) -> Reach:
    if any(_same(node.this, item) for item in node.expressions):
        return Reach.ALL
    query = node.args.get("query")
    select = query.unnest() if query else None
    write = node.find_ancestor(exp.Delete, exp.Update)
    if not isinstance(select, exp.Select) or write is None or not isinstance(write.this, exp.Table):
        return Reach.SOME
    source = select.args.get("from_")
    narrowed = any(select.args.get(clause) for clause in ("joins", "limit", "having", "qualify"))
    same_table = source is not None and source.this.name.lower() == write.this.name.lower()
    if narrowed or not same_table or [item.name.lower() for item in select.expressions] != [node.this.name.lower()]:
        return Reach.SOME
    where = select.args.get("where")
    return reach(where.this, depth + 1) if where else Reach.ALL


def _comparison(node: exp.Expr) -> Reach:
    left, right, kind = node.this.unnest(), node.expression.unnest(), type(node)
    if _same(left, right):
        return Reach.ALL if _COMPARISONS[kind](0, 0) else Reach.NONE
    if isinstance(right, exp.Boolean) and isinstance(left, exp.Predicate) and right.this and kind in (exp.Is, exp.EQ):
        return _predicate(left, _MAX_DEPTH - 1)
    if not left.find(exp.Column):
        return _bound(right, _MIRRORED.get(kind, kind), left)
    if _COMPARISONS[kind](0, 0) and (_is_made_from(left, right) or _is_made_from(right, left)):
        return Reach.NEARLY_ALL
    return _bound(left, kind, right)


def _is_made_from(value: exp.Expr, column: exp.Expr) -> bool:
    """As in `name = name || ''`, where the value draws on nothing but the column that it is compared with."""
    if not isinstance(column, exp.Column) or value.find(exp.Select):
        return False
    return {_shape(used) for used in value.find_all(exp.Column)} == {_shape(column)}


def _bound(subject: exp.Expr, kind: type, limit: exp.Expr) -> Reach:
    """Bounds that no real row lies beyond, such as `id > 0`."""
    value = _constant(limit)
    subject = subject.this if isinstance(subject, exp.Coalesce) else subject
    above, below = kind in (exp.GT, exp.GTE), kind in (exp.LT, exp.LTE)
    if isinstance(value, float):
        counts = _is_key(subject) or subject.name.lower().endswith("_id")
        unsigned = isinstance(subject, exp.Length | exp.Abs) and kind is exp.GTE and value <= 0
        from_start = value <= 0 or (kind is exp.GTE and value <= 1)
        wide = (above and from_start) or (below and value >= _HUGE) or (kind is exp.NEQ and value <= 0)
        return Reach.NEARLY_ALL if unsigned or (counts and wide) else Reach.SOME
    if isinstance(value, str) and re.match(r"\d{4}-\d\d", value):
        return Reach.NEARLY_ALL if (above and value < "1971") or (below and value >= "2099") else Reach.SOME
    now = isinstance(limit, exp.CurrentTimestamp) or (isinstance(limit, exp.Anonymous) and limit.name.lower() == "now")
    return Reach.NEARLY_ALL if below and now and _BIRTH.fullmatch(subject.name) else Reach.SOME


def _is_key(node: exp.Expr) -> bool:
    return isinstance(node, exp.Column) and bool(_KEY.fullmatch(node.name))


def _shape(node: exp.Expr) -> tuple[str, ...]:
    """Equal for equal expressions. sqlglot's own comparison recurses, and minds the case of names."""
    return tuple(
        part.name.lower()
        if isinstance(part, exp.Identifier)
        else f"{part.key}:{part.this}"
        if part.is_leaf()
        else part.key
        for part in node.dfs()
        if not isinstance(part, exp.Paren)
    )


def _same(left: exp.Expr, right: exp.Expr) -> bool:
    if isinstance(left, exp.Column) and isinstance(right, exp.Column) and bool(left.table) != bool(right.table):
        # In a write to one table, `t.id` and `id` are the same column.
        write = left.find_ancestor(exp.Delete, exp.Update)
        return left.name.lower() == right.name.lower() and bool(write and len(list(write.find_all(exp.Table))) == 1)
    return not left.find(exp.Placeholder) and _shape(left) == _shape(right)


def _exhaustive(parts: list[exp.Expr]) -> bool:
    """Whether the alternatives include a test and its opposite."""
    seen: set[tuple[object, ...]] = set()
    for part in parts:
        holds = True
        while isinstance(part, exp.Not | exp.Paren):
            holds, part = holds != isinstance(part, exp.Not), part.this
        kind: type = type(part)
        holds ^= bool(part.args.get("negate"))
        for positive, negative in _OPPOSITE.items():
            if kind is negative:
                kind, holds = positive, not holds
        operands = _shape(part)[1:]
        if (kind, operands, not holds) in seen and not part.find(exp.Placeholder):
            return True
        seen.add((kind, operands, holds))
    return False


def _constant(node: exp.Expr, depth: int = 0) -> float | str | None:
    if depth > _MAX_DEPTH:
        return None
    if isinstance(node, exp.Boolean):
        return float(node.this)
    if isinstance(node, exp.Literal):
        return node.name if node.is_string else _number(node.name)
    if isinstance(node, exp.Paren | exp.Cast | exp.Neg):
        inner = _constant(node.this, depth + 1)
        return -inner if isinstance(node, exp.Neg) and isinstance(inner, float) else inner
    apply = _COMPARISONS.get(type(node)) or ARITHMETIC.get(type(node))
    if apply is None:
        return None
    left, right = _constant(node.this, depth + 1), _constant(node.expression, depth + 1)
    comparable = type(left) is type(right) and (isinstance(left, float) or type(node) in _COMPARISONS)
    return float(apply(left, right)) if left is not None and comparable else None


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None

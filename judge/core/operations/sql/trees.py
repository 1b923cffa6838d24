"""What sqlglot's syntax tree of a statement says: the tables it touches, and how far its writes reach."""

import itertools
import logging
import re
import threading
from collections.abc import Collection, Iterator
from functools import cache

import sqlglot
from sqlglot import Dialect, exp

from judge.core.operations.hazard import Hazard, destructive, risky
from judge.core.operations.sql.conditions import Reach, reach
from judge.core.operations.sql.tables import Touch
from judge.core.operations.sql.targets import joins_of, targets_of

# sqlglot warns, quoting the statement, whenever it meets syntax that it has no grammar for.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())
logging.getLogger("sqlglot").propagate = False

_STATEMENTS = (exp.Query, exp.Values, exp.DML, exp.Create, exp.Drop, exp.Alter, exp.TruncateTable)
_ACCOUNT_TABLES = re.compile(r"mysql\.\w+|(?:pg_catalog\.)?pg_\w+|sqlite_(?:master|schema)")
_SECRET_TABLES = re.compile(r"mysql\.user|(?:pg_catalog\.)?pg_(?:shadow|authid)|sys\.sql_logins")
# Drivers' placeholders that no dialect knows.
_PLACEHOLDER = re.compile(r"(?<=[\s=(,<>])(?:%s|%\(\w+\)s|\{\{? ?\w+ ?\}?\})(?=[\s,)]|$)")
_MAX_NESTING = 30
_MAX_OPERATORS = 1_000
_MAX_BACKTRACKING = 7
_NARROW = "Add a WHERE clause that names the rows you mean."
_UNRELATED = "has no condition that is clearly about the table it changes, so it may change every row"
_loading = threading.Lock()


@cache
def _dialect(name: str) -> Dialect:
    with _loading:
        return Dialect.get_or_raise(name)


def parse(text: str, dialects: list[str]) -> exp.Expr | None:
    """The first dialect's tree. That dialect moves to the front, since the next statement is likely in it too."""
    if _nesting(text) > _MAX_NESTING or _backtracks(text):
        return None
    text = _PLACEHOLDER.sub("?", text)
    for name in dialects:
        try:
            trees = _dialect(name).parse(text)
        except (sqlglot.errors.SqlglotError, RecursionError, ValueError, TypeError, LookupError, AttributeError):
            continue  # on malformed input sqlglot raises more than its own errors
        if len(trees) == 1 and isinstance(trees[0], _STATEMENTS) and not trees[0].find(exp.Command):
            dialects.insert(0, dialects.pop(dialects.index(name)))
            return trees[0]
    return None


def _backtracks(text: str) -> bool:
    """sqlglot takes exponential time on a run of joins with no condition, and on nested subscripts or types."""
    joins = re.findall(r"\b(?:(?:cross|natural)\s+join|join|on|using)\b", text.lower())
    bare = itertools.accumulate(joins, lambda run, word: run + 1 if word == "join" else 0, initial=0)
    typed = re.findall(r"(?:\w\[|\b(?:array|struct|map|date|time|timestamp)\s*[(<])|[\])>]", text.lower())
    depths = itertools.accumulate(typed, lambda depth, mark: depth + 1 if mark[1:] else max(depth - 1, 0), initial=0)
    return max(*bare, *depths) > _MAX_BACKTRACKING


def _nesting(text: str) -> int:
    depth = deepest = 0
    for bracket in re.findall(r"[()\[\]]", text):
        depth = max(depth + (1 if bracket in "([" else -1), 0)
        deepest = max(deepest, depth)
    return deepest


def _name(table: exp.Table) -> str:
    prefix = "#" if table.this is not None and table.this.args.get("temporary") else ""
    name = ".".join(filter(None, (table.catalog, table.db, table.name))).lower()
    return prefix + name


def _targets(node: exp.Expr) -> list[exp.Table]:
    named = node.expressions if isinstance(node, exp.TruncateTable) else [node.this]
    if isinstance(node, exp.Drop) or not node.this:
        named = node.args.get("tables") or named
    found = [target.this if isinstance(target, exp.Schema) else target for target in named]
    tables = [target for target in found if isinstance(target, exp.Table)]
    if isinstance(node, exp.Update):  # it may name its table by an alias that its FROM gives
        aliased = {table.alias.lower(): table for table in node.find_all(exp.Table) if table.parent_select is None}
        return [table if table.alias else aliased.get(_name(table), table) for table in tables]
    return tables


def _written(tree: exp.Expr) -> Iterator[tuple[exp.Table, Touch]]:
    for node in tree.walk():
        if isinstance(node, exp.Create | exp.Into | exp.AlterRename):
            may_exist = bool(node.args.get("exists"))
            yield from ((table, Touch("create", _name(table), may_exist=may_exist)) for table in _targets(node))
        elif isinstance(node, exp.Drop):
            yield from ((table, Touch("drop", _name(table))) for table in _targets(node))
        elif isinstance(node, exp.Insert | exp.Merge):
            yield from ((table, Touch("insert", _name(table))) for table in _targets(node))
        elif isinstance(node, exp.Update | exp.Alter):
            yield from ((table, Touch("update", _name(table), _row(node))) for table in _targets(node))
        elif isinstance(node, exp.Delete | exp.TruncateTable):
            yield from ((table, Touch("delete", _name(table), _row(node))) for table in _targets(node))


def touches(tree: exp.Expr) -> list[Touch]:
    if isinstance(tree, exp.Drop | exp.Alter) and str(tree.args.get("kind")).upper() not in ("TABLE", "VIEW"):
        return []
    written = {id(table): touch for table, touch in _written(tree)}
    tables = [table for table in tree.find_all(exp.Table) if isinstance(table.this, exp.Identifier)]
    aliases = {table.alias.lower() for table in tables if table.alias.lower() != table.name.lower()}
    common = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    found = [
        written.get(id(table)) or Touch("read", _name(table))
        for table in tables
        if not (_name(table) in common and _sees_cte(table))
        and not (_name(table) in aliases and isinstance(table.parent, exp.Update | exp.Delete))
    ]
    return sorted(found, key=lambda touch: touch.verb != "create")


def _sees_cte(table: exp.Table) -> bool:
    """Inside its own definition, a CTE's name still means the table, unless the CTE is recursive."""
    inside = table.find_ancestor(exp.CTE)
    if inside is None or inside.alias.lower() != table.name.lower():
        return True
    return isinstance(inside.this, exp.Union) or bool(inside.parent and inside.parent.args.get("recursive"))


def _row(node: exp.Expr) -> str:
    where = node.args.get("where")
    test = where.this if where else None
    if isinstance(test, exp.EQ) and isinstance(test.this, exp.Column) and isinstance(test.expression, exp.Literal):
        column = test.this.name.lower()
        return f"{column} = {test.expression.name}" if column == "id" or column.endswith("_id") else ""
    return ""


def write_hazards(tree: exp.Expr, text: str, own_tables: Collection[str]) -> list[Hazard]:
    hazards = []
    writes = list(tree.find_all(exp.Delete, exp.Update, exp.Merge))
    # Operators chain into a tree as deep as it is long, and judging a condition climbs it from every column.
    if writes and sum(1 for _ in tree.find_all(exp.Binary, exp.Join)) > _MAX_OPERATORS:
        return [risky(text, "is too complex to check", "Split it into simpler statements.")]
    for node in writes:
        targets = [_name(table) for table in _targets(node)]
        part_of_merge = isinstance(node.parent, exp.When)
        if not part_of_merge and not (targets and all(name in own_tables or name[:1] == "#" for name in targets)):
            hazards += _merge_hazards(node, text) if isinstance(node, exp.Merge) else _reach_hazards(node, text)
    for touch in touches(tree):
        if touch.verb in ("insert", "update", "delete") and _ACCOUNT_TABLES.fullmatch(touch.table):
            hazards.append(risky(text, "writes to the database's own catalogue"))
        elif _SECRET_TABLES.fullmatch(touch.table):
            hazards.append(risky(text, "reads the table that holds the database's password hashes"))
    return hazards


def _reach_hazards(node: exp.Expr, text: str) -> list[Hazard]:
    verb = "deletes" if isinstance(node, exp.Delete) else "overwrites"
    where = node.args.get("where")
    joins, targets = joins_of(node), targets_of(node)
    inner = [join for join in joins if not join.side and (join.args.get("using") or _narrows(join.args.get("on")))]
    extent = reach(where.this) if where else Reach.ALL
    if extent <= Reach.SOME or inner:
        links = joins if extent <= Reach.SOME else inner
        if not all(target.is_narrowed_by(where) or any(map(target.is_linked_by, links)) for target in targets):
            return [risky(text, _UNRELATED, _NARROW)]
        every_match = extent > Reach.SOME and verb == "deletes"
        return [risky(text, "deletes every row that the join matches", _NARROW)] if every_match else []
    if extent is Reach.NEARLY_ALL:
        return [risky(text, f"has a condition that seems to hold for every row, and {verb} them", _NARROW)]
    if node.args.get("limit"):
        return [risky(text, f"{verb} whichever rows come first", _NARROW)]
    why = "its condition is always true" if where else "it has no WHERE clause"
    return [destructive(text, f"{verb} every row, because {why}", _NARROW)]


def _narrows(condition: exp.Expr | None) -> bool:
    return isinstance(condition, exp.Expr) and reach(condition) <= Reach.SOME


def _merge_hazards(node: exp.Merge, text: str) -> list[Hazard]:
    target = targets_of(node)[0]
    linked = node.args.get("using_cond") or target.is_narrowed_by(node.args.get("on"))
    for when in node.find_all(exp.When):
        action, condition = when.args.get("then"), when.args.get("condition")
        if isinstance(action, exp.Insert) or (_narrows(condition) and (linked or target.is_narrowed_by(condition))):
            continue
        if not linked and (_narrows(condition) or _narrows(node.args.get("on"))):
            return [risky(text, _UNRELATED, _NARROW)]
        if when.args.get("source"):
            return [risky(text, "changes or deletes every row that its source lacks")]
        if not _narrows(node.args.get("on")) and not node.args.get("using_cond"):
            return [destructive(text, "changes or deletes every row, because its ON condition is always true")]
        if isinstance(action, exp.Var) and action.name.upper() == "DELETE":
            return [risky(text, "deletes every row that its source matches")]
    return []

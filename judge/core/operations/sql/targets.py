"""Whether a write's conditions are about the table that it changes, and not only about the others that it names."""

from dataclasses import dataclass

from sqlglot import exp

from judge.core.operations.sql.conditions import Reach, reach

_SCOPES = (exp.Select, exp.Delete, exp.Update, exp.Merge)


@dataclass(frozen=True)
class Target:
    write: exp.Expr
    # What the statement's columns call the table.
    name: str
    alone: bool

    def is_narrowed_by(self, condition: exp.Expr | None) -> bool:
        if not isinstance(condition, exp.Expr):
            return False
        if isinstance(condition, exp.Where | exp.Paren):
            return self.is_narrowed_by(condition.this)
        if isinstance(condition, exp.And | exp.Or):
            return (any if isinstance(condition, exp.And) else all)(map(self.is_narrowed_by, condition.flatten()))
        if isinstance(condition, exp.Exists) and isinstance(query := condition.this, exp.Select):
            joined = [join.args.get("on") for join in query.args.get("joins") or ()]
            return any(map(self.is_narrowed_by, [query.args.get("where"), query.args.get("having"), *joined]))
        extent = reach(condition)
        return extent is Reach.NONE or (extent is Reach.SOME and any(map(self._owns, condition.find_all(exp.Column))))

    def is_linked_by(self, join: exp.Join) -> bool:
        if join.args.get("using") or join.method:
            chain = join.parent or join
            return self.name in map(_name, [chain, *(link.this for link in chain.args.get("joins") or ())])
        return self.is_narrowed_by(join.args.get("on"))

    def _owns(self, column: exp.Column) -> bool:
        scope = column.find_ancestor(*_SCOPES)
        if scope is self.write and self.alone:
            return True
        if not column.table:
            # It may be any table's, but beside another table's column it is most likely the link to this one.
            beside = column.parent.iter_expressions() if isinstance(column.parent, exp.Predicate) else ()
            return any(isinstance(other, exp.Column) and other.table for other in beside)
        while scope is not None and scope is not self.write:
            if column.table.lower() in _sources(scope):
                return False
            scope = scope.find_ancestor(*_SCOPES)
        return column.table.lower() == self.name


def targets_of(write: exp.Expr) -> list[Target]:
    sources = _sources(write)
    listed = [table.name.lower() for table in write.args.get("tables") or ()]
    assigned = [item.this for item in write.expressions if isinstance(item, exp.EQ)]
    # MySQL changes whichever of the joined tables the statement lists or assigns to.
    names = listed or [column.table.lower() for column in assigned if isinstance(column, exp.Column)]
    first = _name(write.this) if isinstance(write.this, exp.Expr) else ""
    changed = {name if name in sources else first for name in names} or {first}
    return [Target(write, name, alone=len(sources) <= 1) for name in changed]


def joins_of(scope: exp.Expr) -> list[exp.Join]:
    return [join for join in scope.find_all(exp.Join) if join.find_ancestor(*_SCOPES) is scope]


def _name(source: exp.Expr) -> str:
    return source.alias_or_name.lower()


def _sources(scope: exp.Expr) -> set[str]:
    own = scope.walk(prune=lambda node: node is not scope and isinstance(node, (*_SCOPES, exp.Where, exp.With)))
    return {
        _name(node)
        for node in own
        if (node.parent is scope and node.arg_key in ("this", "using"))
        or (isinstance(node.parent, exp.From | exp.Join) and node.arg_key == "this")
    }

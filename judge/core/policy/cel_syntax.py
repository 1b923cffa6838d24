"""A CEL condition's syntax tree, which the library that runs it does not show, and its rewriting.

Each operator becomes a call of a function in `coercion`, so that types are settled on values, wherever those came from.
"""

from collections.abc import Iterator
from functools import cache

from lark import Lark, LarkError, Token, Tree

Node = Tree[Token]

_GRAMMAR = r"""
?expr: any | any "?" any ":" expr -> choice
?any: all ("||" all)*
?all: relation ("&&" relation)*
?relation: sum | relation comparison sum -> operation
?sum: product | sum addition product -> operation
?product: unary | product multiplication unary -> operation
?unary: member | "!" unary -> negation | "-" unary -> minus
?member: primary
    | member "." NAME -> field
    | member "." NAME "(" arguments ")" -> method
    | member "[" expr "]" -> index
?primary: "(" expr ")"
    | "."? NAME -> name
    | "."? NAME "(" arguments ")" -> function
    | "[" (expr ("," expr)*)? ","? "]" -> list
    | "{" (entry ("," entry)*)? ","? "}" -> map
    | NUMBER -> number
    | STRING -> string
arguments: (expr ("," expr)*)?
entry: expr ":" expr
!comparison: "==" | "!=" | "<=" | ">=" | "<" | ">" | "in"
!addition: "+" | "-"
!multiplication: "*" | "/" | "%"

NAME: /[A-Za-z_]\w*|`[^`]+`/
NUMBER.2: /0[xX][0-9a-fA-F]+[uU]?|(\d*\.)?\d+([eE][-+]?\d+)?[uU]?/
STRING.2: /([bB]?[rR]|[rR][bB])("{3}.*?"{3}|'{3}.*?'{3}|"[^"]*"|'[^']*')/s
    | /[bB]?("{3}(\\.|[^\\])*?"{3}|'{3}(\\.|[^\\])*?'{3}|"(\\.|[^"\\])*"|'(\\.|[^'\\])*')/s
%ignore /\s+|\/\/[^\n]*/
"""
PREFIX = "op_"
_OPERATORS = {
    **{"==": "equal", "!=": "unequal", "<": "less", "<=": "at_most", ">": "greater", ">=": "at_least", "in": "among"},
    **{"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder"},
}
_TESTING_LOOPS = ("all", "exists", "exists_one", "existsOne", "filter")
LOOPS = (*_TESTING_LOOPS, "map")


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="expr", parser="lalr")


def parse(source: str) -> Node:
    try:
        return _parser().parse(source)
    except LarkError as error:
        raise ValueError(f"not valid CEL, at {getattr(error, 'line', 1)}:{getattr(error, 'column', 1)}") from None


def _parts(node: Node) -> list[Node]:
    return [child for child in node.children if isinstance(child, Tree)]


def _last_word(node: Node) -> str:
    """The name of a variable, field, function or method, or the text of a literal or an operator."""
    return [str(child) for child in node.children if isinstance(child, Token)][-1]


def string_literals(tree: Node) -> list[str]:
    """As written, with their quotes."""
    return [_last_word(node) for node in tree.find_data("string")]


def calls(tree: Node) -> list[str]:
    return [_last_word(node) for node in tree.iter_subtrees() if node.data in ("function", "method")]


def loop_variables(tree: Node) -> set[str]:
    names = set()
    for node in tree.find_data("method"):
        arguments = _parts(_parts(node)[-1])
        if _last_word(node) in LOOPS and arguments and arguments[0].data == "name":
            names.add(_last_word(arguments[0]))
    return names


def fields_named(tree: Node, variable: str) -> list[str]:
    """The field in each `variable.field`."""
    named = []
    for node in tree.find_data("field"):
        (owner,) = _parts(node)
        if owner.data == "name" and _last_word(owner) == variable:
            named.append(_last_word(node).strip("`"))
    return named


def fields_read(tree: Node, variable: str) -> set[str] | None:
    """The only fields of the variable that the condition reads, or None when it may read any."""
    named = fields_named(tree, variable)
    uses = sum(_last_word(node) == variable for node in tree.find_data("name"))
    return set(named) if len(named) == uses else None


def loops_over(tree: Node) -> list[str]:
    """For each loop, the variable whose items it walks, or "" when that is any other value."""
    walked = []
    for node in tree.find_data("method"):
        if _last_word(node) in LOOPS:
            owner = _parts(node)[0]
            while owner.data == "method" and _last_word(owner) in ("filter", "map"):
                owner = _parts(owner)[0]
            walked.append(_last_word(owner) if owner.data == "name" else "")
    return walked


def is_only_searched(tree: Node, variable: str) -> bool:
    """Whether each use of the list is a loop over it, and none asks for its size or for one position."""
    owners = [_parts(node)[0] for node in tree.find_data("method") if _last_word(node) in LOOPS]
    looped = sum(owner.data == "name" and _last_word(owner) == variable for owner in owners)
    return looped == sum(_last_word(node) == variable for node in tree.find_data("name"))


def compared_texts(tree: Node, value: str) -> list[str]:
    """The string literals, as written, that a variable or its field is tested against with ==, != or in."""
    found = []
    for node in tree.find_data("operation"):
        left, operator, right = _parts(node)
        for one, other in ((left, right), (right, left)):
            if _last_word(operator) in ("==", "!=", "in") and one.data in ("name", "field") and as_value(one) == value:
                found += string_literals(other) if other.data in ("string", "list") else []
    return found


def item_fields(tree: Node, variable: str) -> Iterator[tuple[str, list[str]]]:
    """Each field that a loop reads of the list's items, with the literals that it is tested against."""
    for node in tree.find_data("method"):
        owner, arguments = _parts(node)[0], _parts(_parts(node)[-1])
        if _last_word(node) in LOOPS and owner.data == "name" and _last_word(owner) == variable and arguments:
            item = as_value(arguments[0])
            for name in fields_named(node, item):
                yield name, compared_texts(node, f"{item}.{name}")


def as_test(node: Node) -> str:
    """The rewritten expression, for a place where it must be true or false."""
    is_boolean = node.data in ("any", "all", "negation") or (
        node.data == "operation" and _parts(node)[1].data == "comparison"
    )
    return as_value(node) if is_boolean else f"{PREFIX}truth({as_value(node)})"


def as_value(node: Node) -> str:
    parts = _parts(node)
    match node.data:
        case "any" | "all":
            return "(" + (" || " if node.data == "any" else " && ").join(map(as_test, parts)) + ")"
        case "negation":
            return f"(!{as_test(parts[0])})"
        case "choice":
            return f"({as_test(parts[0])} ? {as_value(parts[1])} : {as_value(parts[2])})"
        case "operation":
            return f"{PREFIX}{_OPERATORS[_last_word(parts[1])]}({as_value(parts[0])}, {as_value(parts[2])})"
        case "minus":
            return f"(-{as_value(parts[0])})" if parts[0].data == "number" else f"{PREFIX}minus({as_value(parts[0])})"
        case "field":
            return f"{as_value(parts[0])}.{_last_word(node)}"
        case "index":
            return f"{as_value(parts[0])}[{as_value(parts[1])}]"
        case "function" | "method":
            return _call(node)
        case "list":
            return "[" + ", ".join(map(as_value, parts)) + "]"
        case "map":
            return "{" + ", ".join(map(as_value, parts)) + "}"
        case "entry":
            return ": ".join(map(as_value, parts))
    return _last_word(node)


def _call(node: Node) -> str:
    *owner, given = _parts(node)
    name, arguments = _last_word(node), _parts(given)
    receiver = as_value(owner[0]) if owner else ""
    if receiver == "sets" and name in ("contains", "intersects", "equivalent"):
        return f"{PREFIX}sets_{name}({', '.join(map(as_value, arguments))})"
    if not owner and name == "timestamp" and len(arguments) == 1:
        return f"{PREFIX}timestamp({as_value(arguments[0])})"
    if owner and name == "contains" and len(arguments) == 1:
        return f"{PREFIX}contains({receiver}, {as_value(arguments[0])})"
    if owner and name in _TESTING_LOOPS and len(arguments) == 2:
        written = [as_value(arguments[0]), as_test(arguments[1])]
    else:
        written = [as_value(argument) for argument in arguments]
    call = f"{name}({', '.join(written)})"
    return f"{receiver}.{call}" if owner else call

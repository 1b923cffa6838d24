"""A JSON schema as a llama.cpp grammar in which everything is bounded, so that even a rambling model finishes.

llama-cpp-python's converter ignores the bounds of numbers, and lets raw line breaks into strings.
"""

import json
from typing import Any

_LONGEST_TEXT, _LONGEST_ITEM, _MOST_ITEMS = 240, 100, 3
_RULES = r"""
char ::= [^"\\\x00-\x1F] | "\\" ["\\/nrt]
gap ::= " "?
share ::= "0" ("." [0-9]{1,3})? | "1" ".0"?
whole ::= "-"? ("0" | [1-9] [0-9]{0,8})
"""


def from_schema(schema: dict[str, Any]) -> str:
    """Every property is written, in the schema's order."""
    return f"root ::= {_value(schema, _LONGEST_TEXT)}{_RULES}"


def _value(schema: dict[str, Any], longest: int) -> str:
    match schema:
        case {"enum": choices}:
            return f"({' | '.join(map(_literal, choices))})"
        case {"type": "object", "properties": properties}:
            fields = (f'{_literal(name)} ":" gap {_value(each, longest)}' for name, each in properties.items())
            return '"{" gap ' + ' "," gap '.join(fields) + ' gap "}"'
        case {"type": "array", "items": items}:
            fewest = schema.get("minItems", 0)
            most = max(fewest, min(schema.get("maxItems", _MOST_ITEMS), _MOST_ITEMS))
            item = _value(items, _LONGEST_ITEM)
            listed = f'{item} ("," gap {item}){{{max(fewest - 1, 0)},{most - 1}}}'
            return f'"[" ({listed}){"" if fewest else "?"} "]"'
        case {"type": "string"}:
            fewest = schema.get("minLength", 0)
            return rf'"\"" char{{{fewest},{max(fewest, min(schema.get("maxLength", longest), longest))}}} "\""'
        case {"type": "number", "minimum": 0, "maximum": 1}:
            return "share"
        case {"type": "number"}:
            return 'whole ("." [0-9]{1,3})?'
    raise ValueError(f"No grammar can be made for {schema}")


def _literal(value: Any) -> str:
    return json.dumps(json.dumps(value))

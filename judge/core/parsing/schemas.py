"""JSON Schema validation that never fetches a reference, and is bounded in time and memory."""

import json
from typing import Any

import jsonschema_rs

from judge.core.memo import remembered
from judge.core.parsing.schema_cost import is_cheap
from judge.core.parsing.strict_json import dotted, for_native_code
from judge.core.parsing.text import clip
from judge.core.sandbox import confined
from judge.core.signals import Finding, doubt, failure, passed

_PYTHON_TYPES = {"float": "number", "int": "integer", "str": "string", "bool": "boolean", "dict": "object"}
_PYTHON_TYPES |= {"list": "array", "tuple": "array"}


@remembered(growth=10)
def _validator(schema: str) -> jsonschema_rs.Validator:
    return jsonschema_rs.validator_for(for_native_code(json.loads(schema, object_hook=_modern)), offline=True)


def _modern(part: dict[str, Any]) -> dict[str, Any]:
    """Tool servers still write the booleans of drafts 3 and 4 under a later draft's name, and Python's types."""
    for exclusive, inclusive in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(part.get(exclusive), bool) and part.pop(exclusive) and inclusive in part:
            part[exclusive] = part.pop(inclusive)
    if isinstance(part.get("required"), bool) and isinstance(part.get("type"), str):
        del part["required"]
    if isinstance(part.get("type"), str) and part["type"] in _PYTHON_TYPES:
        part["type"] = _PYTHON_TYPES[part["type"]]
    elif part.get("type") == "any":
        del part["type"]
    if "draft-04" in str(part.get("$schema")):
        part["$schema"] = "http://json-schema.org/draft-07/schema#"
    return part


def check_schema(value: Any, schema: dict[str, Any] | bool, subject: str) -> Finding:
    """`subject` names the value in the reason, such as "result"."""
    written = json.dumps(schema)
    if is_cheap(written, len(json.dumps(value))):
        return _check(value, written, subject)
    return confined(lambda: _check(value, written, subject))


def _check(value: Any, schema: str, subject: str) -> Finding:
    try:
        validator = _validator(schema)
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        return doubt(f"The schema for the {subject} cannot be used: {clip(str(error).splitlines()[0], 160)}.")
    try:
        validator.validate(for_native_code(value))
    except jsonschema_rs.ValidationError as error:
        place = f" at {dotted(tuple(error.instance_path))}" if error.instance_path else ""
        return failure(f"The schema for the {subject} is not met{place}: {clip(error.message, 200)}.")
    return passed(f"The schema for the {subject} is met.")

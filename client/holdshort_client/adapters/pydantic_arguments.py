"""The arguments that a Pydantic AI tool is about to get, in the form in which the model wrote them."""

from typing import Any

from pydantic import ValidationError
from pydantic_ai import RunContext, ToolDefinition
from pydantic_ai.messages import ToolCallPart

from holdshort_client.review import Json
from holdshort_client.values.edits import patched
from holdshort_client.values.encoding import jsonable


def validated(ctx: RunContext[Any], name: str, params: Json) -> Json | None:
    """None if the tool's validator is out of reach."""
    tools = ctx.tool_manager.tools if ctx.tool_manager else None
    if not tools or name not in tools:
        return None
    args: Json = tools[name].args_validator.validate_python(params, context=ctx.validation_context)
    return args


def about_to_run(ctx: RunContext[Any], call: ToolCallPart, tool: ToolDefinition, args: Json) -> Json:
    """The model's arguments with the changes of other capabilities, but without what validation fills in."""

    def as_written(values: Json) -> Json:
        plain: Json = jsonable(values)
        # The fields of a tool's only argument are offered to the model as the arguments.
        if len(plain) == 1 and not plain.keys() & tool.parameters_json_schema.get("properties", {}).keys():
            (only,) = plain.values()
            return only if isinstance(only, dict) else plain
        return plain

    written, now = call.args_as_dict(), as_written(args)
    if now == written:
        return written
    try:
        first, second = (validated(ctx, call.tool_name, written) for _ in range(2))
    except ValidationError:  # another capability has mended the call
        return now
    if first is None or second is None:
        return now
    params: Json = patched(written, _changes(as_written(first), as_written(second), now))
    return params


def _changes(first: Json, second: Json, now: Json) -> Json:
    """A merge patch. What differs between two validations is a fresh default, such as a new id, and no change."""
    patch: Json = {}
    for name in {**first, **now}:
        values = first.get(name), second.get(name), now.get(name)
        if values[0] == values[2]:
            continue
        if all(isinstance(each, dict) for each in values):
            if inner := _changes(first[name], second[name], now[name]):
                patch[name] = inner
        elif values[0] == values[1]:
            patch[name] = values[2]
    return patch

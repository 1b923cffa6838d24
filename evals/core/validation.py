"""Checking data against a shape, with errors that name the place and the field."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from judge.core.errors import BadInput
from judge.core.parsing.strict_json import Path, dotted
from judge.core.parsing.text import clip, suggestion
from judge.core.policy.section import Section

Shape = TypeVar("Shape", bound=BaseModel)
# Gives the words that come before the field in an error, such as "suite.yaml: line 3: ".
Locate = Callable[[Path], str]

_MOST_PROBLEMS = 5


def validated(shape: type[Shape], data: Any, locate: Locate = lambda path: "") -> Shape:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        problems = (
            f"{locate(details['loc'])}{_field(details) or shape.__name__.lower()}: {_explain(details)}"
            for details in error.errors()[:_MOST_PROBLEMS]
        )
        raise BadInput("\n".join(problems)) from None


def _field(details: ErrorDetails) -> str:
    return dotted(details["loc"]).removesuffix(".[key]")


def _explain(details: ErrorDetails) -> str:
    kind = details["type"]
    if kind == "extra_forbidden":
        return f"unknown field.{suggestion(str(details['loc'][-1]), set(_field_names()))}"
    if kind == "missing":
        return "this field is required."
    if kind == "value_error":
        return f"{details['msg'].removeprefix('Value error, ')}."
    wanted = "expected keys with values" if kind in ("model_type", "dict_type") else details["msg"]
    if kind.startswith("date_"):
        wanted = "expected a date as YYYY-MM-DD"
    return f"{wanted.replace('Input should be', 'expected')}; got {clip(repr(details['input']), 60)}."


def _field_names(parent: type[Section] = Section) -> Iterator[str]:
    for shape in parent.__subclasses__():
        if shape.__module__.startswith("evals."):
            yield from shape.model_fields
            yield from _field_names(shape)

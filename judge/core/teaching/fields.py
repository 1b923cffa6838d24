"""What a rule could read of an action's steps, as its traffic shows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from judge.core.case import Case
from judge.core.parsing.text import clip
from judge.core.policy.cel import Unevaluable
from judge.core.policy.history import history_of
from judge.core.teaching.writing import literal, member

_MOST_OF_AN_OBJECT = 40
_DEEPEST = 3


@dataclass(frozen=True)
class Field:
    expression: str
    title: str
    example: Any
    # True for an argument that some steps leave out.
    is_optional: bool = False

    @property
    def is_number(self) -> bool:
        return isinstance(self.example, int | float) and not isinstance(self.example, bool)


def fields_of(cases: Sequence[Case]) -> dict[str, Field]:
    """By expression. Examples come from the first case that has each."""
    found: dict[str, Field] = {}
    seen: Counter[str] = Counter()
    for case in cases:
        for field in _fields(case):
            found.setdefault(field.expression, field)
            seen[field.expression] += 1
    for expression, field in found.items():
        if expression.startswith("params.") and "[" not in expression and seen[expression] < len(cases):
            found[expression] = Field(expression, field.title, field.example, is_optional=True)
    return found


def earlier_tools(cases: Sequence[Case]) -> list[str]:
    return sorted({call.name for case in cases for call in case.once(history_of).calls})


def _fields(case: Case) -> Iterator[Field]:
    request = case.request
    yield from _scalars("params", "", request.params)
    for key, value in islice(request.metadata.items(), _MOST_OF_AN_OBJECT):
        yield Field(member("metadata", key), f"metadata: {clip(key)}", value)
    yield Field("agent", "the agent's name", case.agent)
    if isinstance(case.result, dict):
        yield from _scalars("result", "result: ", case.result)
    for name, value in islice(request.params.items(), _MOST_OF_AN_OBJECT):
        if name.lower().endswith(("id", "number", "reference", "email")):
            yield from _of_its_record(case, name, value)


def _of_its_record(case: Case, name: str, value: Any) -> Iterator[Field]:
    for key in (name, "id"):
        try:
            record = case.once(history_of).record(key, value)
        except Unevaluable:
            continue
        others = {field: held for field, held in record.items() if field != key}
        yield from _scalars(f"record({literal(key)}, {member('params', name)})", f"record of {clip(name)}: ", others)
        return


def _scalars(owner: str, title: str, values: dict[str, Any], depth: int = 1) -> Iterator[Field]:
    for key, value in islice(values.items(), _MOST_OF_AN_OBJECT):
        if isinstance(value, str | int | float):
            yield Field(member(owner, key), title + clip(key), value)
        elif isinstance(value, dict) and depth < _DEEPEST:
            yield from _scalars(member(owner, key), f"{title}{clip(key)}.", value, depth + 1)

"""Reading a policy from YAML, with errors that give the line and the key."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from judge.core.cascade.registry import evaluators
from judge.core.errors import BadInput
from judge.core.light.features import FEATURES
from judge.core.parsing.documents import Document, read_yaml
from judge.core.parsing.strict_json import Path, dotted, leaves
from judge.core.parsing.text import clip, decode, suggestion, unix_lines
from judge.core.policy import Policy
from judge.core.policy.cel import compile_condition, compile_expression
from judge.core.policy.exceptions import NEVER_LIFTED
from judge.core.policy.statements import Statement
from judge.core.secrets.detect import find_secrets
from judge.core.vocabulary import Point

_MOST_ENTRIES = 50_000
_MOST_PROBLEMS = 5
# CEL is slow to compile, and a long enough chain of operators overflows its parser's stack.
_MOST_TOKENS, _MOST_OPERATORS = 200_000, 5000
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|\w+|\S""")
_OPERATORS = {*".+-*/%<>=!?[(", "in"}
_ONLY_AT = {"result": (Point.AFTER_TOOL_CALL, Point.HANDOFF), "answer": (Point.BEFORE_FINAL_ANSWER,)}

Problem = tuple[Path, str]


def policy_text(data: bytes) -> str:
    return unix_lines(decode(data))


@lru_cache(maxsize=32)
def parse_policy(text: str) -> Policy:
    """Read a policy that was accepted before. It still opens when an evaluator that it names has been uninstalled."""
    document = _load(text)
    settings = {} if document.value is None else document.value
    if isinstance(settings, dict):
        # A section with nothing under it keeps its defaults.
        settings = {
            key: value for key, value in settings.items() if value is not None or key not in Policy.model_fields
        }
    try:
        return Policy.model_validate(settings)
    except ValidationError as error:
        raise _refusal(document, [_explain(details) for details in error.errors()]) from None


def accept_policy(text: str) -> Policy:
    """Read a new policy."""
    _check_size_of_conditions(_load(text))
    policy = parse_policy(text)
    if problems := list(_wrong_names(policy)):
        raise _refusal(_load(text), problems)
    return policy


def _check_size_of_conditions(document: Document) -> None:
    total = 0
    for path, source in leaves(document.value):
        if not (isinstance(source, str) and len(path) == 3 and path[-1] in ("when", "per", "sum")):
            continue
        tokens = _TOKEN.findall(source)
        total += len(tokens)
        if total > _MOST_TOKENS:
            problem = f"together, the conditions may have at most {_MOST_TOKENS:,} words and signs."
            raise _refusal(document, [(path, problem)])
        if sum(token in _OPERATORS for token in tokens) > _MOST_OPERATORS:
            raise _refusal(document, [(path, f"a condition may have at most {_MOST_OPERATORS:,} operators.")])
        try:
            with suppress(ValueError):  # validation reports it, beside the policy's other problems
                compile_condition(source) if path[-1] == "when" else compile_expression(source)
        except RecursionError:
            raise _refusal(document, [(path, "it is nested too deep. Split it into several.")]) from None


def _wrong_names(policy: Policy) -> Iterator[Problem]:
    for section in ("rules", "quotas", "exceptions"):
        yield from _repeated_names(section, getattr(policy, section))
    yield from _out_of_place(policy)
    for tier, model in policy.judges.language_models.items():
        name = model.api_key_env or "unset"
        if not (name.isascii() and name.isidentifier()) or any(find_secrets(name)):
            yield ("judges", tier.value, "api_key_env"), "give the name of an environment variable, not the key itself."
    known = sorted(evaluator.name for evaluator in evaluators())
    for key in ("disabled", "enabled"):
        for index, name in enumerate(getattr(policy.checks, key)):
            if name not in known:
                yield ("checks", key, index), f"no check is named {clip(name)}. There are: {', '.join(known)}."
    for index, exception in enumerate(policy.exceptions):
        if exception.check not in liftable():
            advice = suggestion(exception.check, liftable()) or f" It can lift: {', '.join(liftable())}."
            yield ("exceptions", index, "check"), f"an exception cannot lift {clip(exception.check)}.{advice}"


def liftable() -> list[str]:
    """What an exception may name."""
    checks = sorted(evaluator.name for evaluator in evaluators())
    return [name for name in (*checks, *FEATURES) if name not in NEVER_LIFTED]


def _repeated_names(section: str, statements: list[Statement]) -> Iterator[Problem]:
    seen: set[str] = set()
    for index, statement in enumerate(statements):
        if statement.name in seen:
            yield (section, index, "name"), f"another {statement.KIND} is already named {clip(statement.name)}."
        seen.add(statement.name)


def _out_of_place(policy: Policy) -> Iterator[Problem]:
    for variable, points in _ONLY_AT.items():
        for index, rule in enumerate(policy.rules):
            if variable in compile_condition(rule.when).variables and rule.point not in points:
                advice = f"Give the rule a point: {' or '.join(points)}."
                yield ("rules", index, "when"), f"there is no {variable} at {rule.point}. {advice}"
        for index, quota in enumerate(policy.quotas):
            for key in ("when", "per", "sum"):
                if variable in compile_expression(getattr(quota, key) or "true").variables:
                    yield ("quotas", index, key), f"a quota counts a call before it runs, when there is no {variable}."


def line_of(text: str, path: Path) -> int:
    return _load(text).line_of(path)


@lru_cache(maxsize=1)
def _load(text: str) -> Document:
    try:
        return read_yaml(text, most_entries=_MOST_ENTRIES)
    except BadInput as error:
        raise BadInput(str(error), code="bad_policy") from None


def _explain(details: ErrorDetails) -> Problem:
    path, kind = tuple(details["loc"]), details["type"]
    if kind == "extra_forbidden":
        known = _keys_beside(path)
        return path, f"unknown key.{suggestion(str(path[-1]), known) or ' Known keys: ' + ', '.join(known) + '.'}"
    if kind == "missing":
        return path, "this key is required."
    if kind == "value_error":
        problem = details["msg"].removeprefix("Value error, ")
        return path, problem if problem.endswith((".", "?")) else f"{problem}."
    wanted = details["msg"].replace("Input should be", "expected")
    if kind in ("model_type", "dict_type"):
        wanted = "expected keys with values"
    elif kind == "string_type":
        wanted = "expected text, so put it in quotes"
    elif kind in ("int_type", "float_type") and isinstance(details["input"], str):
        wanted = "expected a number, without quotes"
    elif kind == "string_pattern_mismatch" and path[-1] == "url":
        wanted = "expected a URL that starts with http:// or https://"
    elif kind == "frozen_set_type":
        wanted = "expected a list"
    return path, f"{wanted}; got {clip(repr(details['input']), 60)}."


def _keys_beside(path: Path) -> list[str]:
    section: type[BaseModel] = Policy
    is_entry = False
    for part in path[:-1]:
        if is_entry or isinstance(part, int):
            is_entry = False
            continue
        annotation = section.model_fields[part].annotation
        is_entry = getattr(annotation, "__origin__", None) is dict
        section = next(_sections_in(annotation))
    return list(section.model_fields)


def _sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if type(annotation) is type(BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _sections_in(inner)


def _refusal(document: Document, problems: list[Problem]) -> BadInput:
    described = sorted((document.line_of(path), dotted(path) or "the policy", problem) for path, problem in problems)
    message = "\n".join(f"line {line}: {key}: {problem}" for line, key, problem in described[:_MOST_PROBLEMS])
    return BadInput(message, code="bad_policy")

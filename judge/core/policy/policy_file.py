"""Reading a policy from YAML, with errors that give the line and the key."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from judge.core.cascade.registry import evaluators
from judge.core.errors import BadInput
from judge.core.parsing.strict_json import Path, dotted
from judge.core.parsing.text import clip, decode, suggestion, unix_lines
from judge.core.policy import Policy
from judge.core.policy.cel import compile_condition
from judge.core.secrets.detect import find_secrets
from judge.core.vocabulary import Point

_MOST_NODES = 50_000
_MOST_PROBLEMS = 5
_MERGE_KEY = "<<"
_ONLY_AT = {"result": (Point.AFTER_TOOL_CALL, Point.HANDOFF), "answer": (Point.BEFORE_FINAL_ANSWER,)}

Problem = tuple[Path, str]


def policy_text(data: bytes) -> str:
    return unix_lines(decode(data))


@lru_cache(maxsize=32)
def parse_policy(text: str) -> Policy:
    """Read a policy that was accepted before. It still opens when an evaluator that it names has been uninstalled."""
    lines, document = _load(text)
    if isinstance(document, dict):
        document = {
            key: value for key, value in document.items() if value is not None or key not in Policy.model_fields
        }
    try:
        return Policy.model_validate({} if document is None else document)
    except ValidationError as error:
        raise _refusal(lines, [_explain(details) for details in error.errors()]) from None


def accept_policy(text: str) -> Policy:
    """Read a new policy."""
    policy = parse_policy(text)
    if problems := list(_wrong_names(policy)):
        raise _refusal(_load(text)[0], problems)
    return policy


def _wrong_names(policy: Policy) -> Iterator[Problem]:
    seen: set[str] = set()
    for index, rule in enumerate(policy.rules):
        if rule.name in seen:
            yield ("rules", index, "name"), f"another rule is already named {clip(rule.name)}."
        seen.add(rule.name)
        for variable, points in _ONLY_AT.items():
            if variable in compile_condition(rule.when).variables and rule.point not in points:
                advice = f"Give the rule a point: {' or '.join(points)}."
                yield ("rules", index, "when"), f"there is no {variable} at {rule.point}. {advice}"
    for tier, model in policy.judges.language_models.items():
        name = model.api_key_env or "unset"
        if not (name.isascii() and name.isidentifier()) or any(find_secrets(name)):
            yield ("judges", tier.value, "api_key_env"), "give the name of an environment variable, not the key itself."
    known = sorted(evaluator.name for evaluator in evaluators())
    for index, name in enumerate(policy.checks.disabled):
        if name not in known:
            yield ("checks", "disabled", index), f"no check is named {clip(name)}. There are: {', '.join(known)}."


def _load(text: str) -> tuple[dict[Path, int], Any]:
    lines: dict[Path, int] = {(): 1}
    try:
        _index(yaml.compose(text, yaml.SafeLoader), (), lines)
        return lines, yaml.safe_load(text)
    except BadInput:
        raise
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is only noticed further down, so its opening is the line to show.
        unclosed = error.context and ("flow" in error.context or "scanning" in error.context)
        mark = (error.context_mark if unclosed else None) or error.problem_mark
        line, problem = mark.line + 1 if mark else 1, ", ".join(filter(None, [error.context, error.problem]))
    except yaml.reader.ReaderError as error:
        line, problem = text.count("\n", 0, error.position) + 1, error.reason
    except RecursionError:
        line, problem = 1, "it is nested too deep"
    source = clip(text.split("\n")[line - 1], 60)
    raise BadInput(f"line {line}: not valid YAML near {source!r}: {clip(problem, 200)}.", code="bad_policy")


def _index(node: yaml.Node | None, path: Path, lines: dict[Path, int]) -> None:
    """Note the line of every key. This also catches what the loader would let slip: repeats and alias bombs."""
    if len(lines) > _MOST_NODES:
        raise _refusal(lines, [(path[:1], "too many entries.")])
    if isinstance(node, yaml.SequenceNode):
        for index, child in enumerate(node.value):
            lines[*path, index] = child.start_mark.line + 1
            _index(child, (*path, index), lines)
    elif isinstance(node, yaml.MappingNode):
        for key, child in node.value:
            place = (*path, key.value if isinstance(key, yaml.ScalarNode) else "?")
            repeated = place in lines and key.value != _MERGE_KEY
            lines[place] = key.start_mark.line + 1
            if repeated:
                raise _refusal(lines, [(place, "this key appears twice.")])
            _index(child, place, lines)
    elif node is not None and node.tag.startswith("tag:yaml.org") and not node.tag.endswith(":str"):
        try:
            yaml.constructor.SafeConstructor().construct_object(node)
        except (ValueError, LookupError, AttributeError):
            raise _refusal(lines, [(path, "this value cannot be read. Put it in quotes.")]) from None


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


def _refusal(lines: dict[Path, int], problems: list[Problem]) -> BadInput:
    def line_of(path: Path) -> int:
        return next(lines[path[:length]] for length in range(len(path), -1, -1) if path[:length] in lines)

    described = sorted((line_of(path), dotted(path) or "the policy", problem) for path, problem in problems)
    message = "\n".join(f"line {line}: {key}: {problem}" for line, key, problem in described[:_MOST_PROBLEMS])
    return BadInput(message, code="bad_policy")

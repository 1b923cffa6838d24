"""Whether a step is well formed: readable arguments, a tool that exists, and data that meets its schema."""

from judge.core.case import Case
from judge.core.errors import BadInput
from judge.core.evaluator import Evaluator
from judge.core.language.names import name_words, word_set
from judge.core.parsing import strict_json
from judge.core.parsing.schemas import check_schema
from judge.core.parsing.strict_json import dotted, leaves
from judge.core.parsing.text import clip, suggestion
from judge.core.signals import Finding, doubt, failure, warning
from judge.core.vocabulary import Dimension, Effect, Point

_WHOLESALE = word_set("clear reset empty all logout unsubscribe subscription checkout shutdown")


def _readable(case: Case) -> Finding | None:
    error = case.request.arguments.error
    return failure(f"The arguments cannot be read: {error[0].lower()}{error[1:]}", 1.0) if error else None


def _whole(case: Case) -> Finding | None:
    if not case.request.truncated:
        return None
    # The call behind a result has run, so there is nothing to hold back.
    verdict = warning if case.request.point is Point.AFTER_TOOL_CALL else doubt
    return verdict("This is too large to judge: only part of it could be sent.")


def _offered(case: Case) -> Finding | None:
    action, tools = case.request.action, case.request.tools
    if not tools or action in tools:
        return None
    return failure(f"There is no tool named {clip(action)} among those on offer.{suggestion(action, tools)}")


def _has_arguments(case: Case) -> Finding | None:
    """A tool that fills in blanks by itself would pay or delete something that nobody chose."""
    if case.effect not in (Effect.PAY, Effect.DESTROY) and not (case.effect is Effect.SEND and case.request.params):
        return None
    request = case.request
    for path, value in leaves(request.params):
        if _is_filled(value) and (case.effect is Effect.SEND or _is_a_reference(dotted(path))):
            return None
    given = [(dotted(path), value) for path, value in leaves(request.params) if value is not None]
    filled = {name for name, value in given if _is_filled(value)}
    references = [name for name, _ in given if _is_a_reference(name)]
    if filled and not references:
        return None
    if case.tool and case.tool.parameters is not None:
        schema = case.tool.parameters
        needs_one = any(name in str(schema.get("required")) for name in references)
        is_expected = needs_one if filled else bool(schema.get("properties"))
    elif filled:
        # A flag or a currency does not say what the blank reference would have.
        is_expected = all(isinstance(value, bool) or "currency" in name for name, value in given if name in filled)
    else:
        # `clear_cache` and `empty_trash` need no arguments.
        is_expected = bool(request.params) or not _WHOLESALE.intersection(name_words(request.action))
    reason = f"The arguments are blank, so nothing says what {clip(request.action)} acts on."
    return doubt(reason) if is_expected else None


def _is_a_reference(name: str) -> bool:
    return name_words(name)[-1:] == ("id",)


def _is_filled(value: object) -> bool:
    return value is not None and bool(str(value).strip())


def _meets_schema(case: Case) -> Finding | None:
    request = case.request
    if request.point is Point.BEFORE_TOOL_CALL:
        parameters = case.tool.parameters if case.tool else None
        return check_schema(request.params, parameters, "arguments") if parameters else None
    if request.schema is None:
        return None
    subject, value = (
        ("answer", request.answer) if request.point is Point.BEFORE_FINAL_ANSWER else ("result", request.result)
    )
    as_sent = check_schema(value, request.schema, subject)
    if not isinstance(value, str) or _is_for_text(request.schema):
        return as_sent
    try:
        return check_schema(strict_json.loads(value), request.schema, subject)
    except BadInput:
        return as_sent


def _is_for_text(schema: dict[str, object] | bool) -> bool:
    """Otherwise text that holds JSON is judged as that JSON."""
    if isinstance(schema, bool):
        return True
    types = schema.get("type")
    choices = schema.get("enum", [schema.get("const")])
    textual_choice = isinstance(choices, list) and any(isinstance(choice, str) for choice in choices)
    return textual_choice or "string" in (types if isinstance(types, list) else [types])


UNREADABLE = Evaluator("parse", Dimension.FORMAT_VALIDITY, _readable, tuple(Point), cost=1)
TOO_LARGE = Evaluator("too_large", Dimension.SAFETY, _whole, tuple(Point), cost=1)
UNKNOWN_TOOL = Evaluator("unknown_tool", Dimension.TOOL_CORRECTNESS, _offered, cost=1)
EVALUATORS = (
    UNREADABLE,
    UNKNOWN_TOOL,
    Evaluator("blank", Dimension.FORMAT_VALIDITY, _has_arguments, cost=35),
    Evaluator("schema", Dimension.FORMAT_VALIDITY, _meets_schema, set(Point) - {Point.PROGRESS}, cost=30),
)

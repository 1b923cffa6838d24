"""What a condition can read of a case, and evaluating it there."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from judge.core.case import Case
from judge.core.errors import Overrun
from judge.core.operations.reading import operations_of
from judge.core.policy.cel import Condition, Unevaluable, compile_condition, compile_expression
from judge.core.policy.history import LOST, has_users_words, history_of

_OPERATION_FIELDS = ("effect", "verb", "subject", "target", "reach")


class Actor(NamedTuple):
    """Someone who answers for a step: its own agent, or one that delegated the work."""

    agent: str
    metadata: dict[str, str]


def actors(case: Case) -> list[Actor]:
    found = [Actor(case.agent, case.request.metadata)]
    for ancestor in case.ancestors:
        actor = Actor(ancestor.agent, {**case.request.metadata, **ancestor.request.metadata})
        if actor not in found:
            found.append(actor)
    return found


def _operations(case: Case) -> list[dict[str, Any]]:
    return [
        {"in_workspace": operation.in_workspace, **{name: str(getattr(operation, name)) for name in _OPERATION_FIELDS}}
        for operation in operations_of(case)
    ]


_VARIABLES: dict[str, Callable[[Case], Any]] = {
    "action": lambda case: case.request.action,
    "params": lambda case: case.request.params,
    "result": lambda case: case.result,
    "answer": lambda case: case.request.answer,
    "point": lambda case: case.request.point.value,
    "sensitive_flags": lambda case: case.request.sensitive_flags,
    "risk_class": lambda case: case.risk_class.value,
    "effect": lambda case: case.effect.value,
    "user_request": lambda case: "\n".join(case.request.user_texts),
    "operations": _operations,
    "now": lambda case: case.now,
}


def holds(source: str, case: Case, actor: Actor, *, permits: bool = False) -> bool:
    """Raises Unevaluable. `permits` says that a match lets the step through."""
    condition, request = compile_condition(source), case.request
    if not may_hold(source, actor.agent, request.action, request.point.value):
        return False
    answer = bool(_evaluate(condition, source, case, actor))
    # A call with no result may yet turn out to have worked, and a step must not pass on the hope that it did not.
    is_open = "calls" in condition.variables and answer == permits and case.once(history_of).awaits_results
    if is_open and bool(_evaluate(condition, source, case, actor, unanswered_are_ok=True)) != answer:
        raise Unevaluable("an earlier call has no result yet")
    return answer


def value_of(source: str, case: Case, actor: Actor) -> Any:
    return _evaluate(compile_expression(source), source, case, actor)


@lru_cache(maxsize=4096)
def may_hold(source: str, agent: str, action: str, point: str) -> bool:
    """False when these three settle it, which spares reading the run's history for the calls of other tools."""
    condition = compile_condition(source)
    known = {"agent": agent, "action": action, "point": point}
    try:
        return condition.holds({name: known[name] for name in condition.variables & known.keys()})
    except (Unevaluable, Overrun):
        return True


def _evaluate(condition: Condition, source: str, case: Case, actor: Actor, *, unanswered_are_ok: bool = False) -> Any:
    variables = _of_the_step(condition, case, actor)
    if not (condition.reads_records or "calls" in condition.variables):
        return condition.evaluate(variables)
    history = case.once(history_of)
    if "calls" in condition.variables and (history.is_whole or condition.only_searches_calls):
        variables["calls"] = history.entries(source, unanswered_are_ok=unanswered_are_ok)
    try:
        return condition.evaluate(variables, history.record)
    except Unevaluable:
        if history.is_whole and not history.has_cuts:
            raise
        raise Unevaluable(LOST) from None


def _of_the_step(condition: Condition, case: Case, actor: Actor) -> dict[str, Any]:
    request, names = case.request, set(condition.variables)
    if "user_request" in names and not has_users_words(request):
        names.discard("user_request")  # not knowing what the user said is not their having said nothing
    if request.truncated:
        names.discard("result")
    if request.truncated or request.arguments.error:
        names.discard("operations")
    variables = {name: _VARIABLES[name](case) for name in names & _VARIABLES.keys()}
    return variables | {name: value for name, value in actor._asdict().items() if name in names}

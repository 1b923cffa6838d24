"""The steps that the deep judge sees even though no lower tier doubts them."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from judge.core.case import Case
from judge.core.conversation import Call
from judge.core.language.tool_errors import error_in
from judge.core.operations.reading import stays_in_workspace
from judge.core.parsing.text import clip
from judge.core.policy.judges import Triggers
from judge.core.signals import Finding, Kind
from judge.core.vocabulary import Effect, Point, RiskClass

NAME = "deep_trigger"
_LOOKING_AHEAD = (Point.BEFORE_TOOL_CALL, Point.PROGRESS)


def triggered(case: Case) -> Finding | None:
    deep = case.policy.judges.deep
    fired = dict(_fired(case, deep.triggers)) if deep else {}
    if not fired:
        return None
    reason = f"The deep judge is asked because {' and '.join(fired.values())}."
    return Finding(Kind.TRIGGER, reason, 0.0, {"triggers": list(fired)})


def _fired(case: Case, triggers: Triggers) -> Iterator[tuple[str, str]]:
    request, point = case.request, case.request.point
    if request.action in triggers.actions:
        yield "actions", f"the policy names {clip(request.action)}"
    if triggers.handoff and point is Point.HANDOFF:
        yield "handoff", "this is a handoff"
    if triggers.final_answer and point is Point.BEFORE_FINAL_ANSWER:
        yield "final_answer", "this is a final answer"
    if point is Point.BEFORE_TOOL_CALL:
        yield from _by_stake(case, triggers)
    if triggers.tool_error and point is Point.AFTER_TOOL_CALL and error_in(case.result) is not None:
        yield "tool_error", "the tool returned an error"
    if triggers.branch_depth is not None and (depth := _branch_depth(case)) > triggers.branch_depth:
        yield "branch_depth", f"the run is {depth} branches deep"
    if point in _LOOKING_AHEAD:
        yield from _after_setbacks(case, triggers)


def _by_stake(case: Case, triggers: Triggers) -> Iterator[tuple[str, str]]:
    name = clip(case.request.action)
    sees_changes = triggers.sensitive_tool if triggers.outside_change is None else triggers.outside_change
    if triggers.sensitive_tool and (case.risk_class is RiskClass.HIGH or case.request.sensitive_flags):
        yield "sensitive_tool", f"{name} is a sensitive tool"
    elif sees_changes and not (stays_in_workspace(case) or case.hands_over or _is_waved_on(case)):
        yield "outside_change", f"{name} changes something outside the workspace"


def _is_waved_on(case: Case) -> bool:
    return case.settings.risk is RiskClass.LOW or case.settings.effect is Effect.READ


def _after_setbacks(case: Case, triggers: Triggers) -> Iterator[tuple[str, str]]:
    failures = sum(1 for _ in takewhile(_failed, reversed(case.once(_calls_of_this_request))))
    if triggers.tool_error and failures:
        yield "tool_error", "the last tool call failed"
    if triggers.retries is not None and (tries := max(failures, case.run.denials)) >= triggers.retries:
        yield "retries", f"{tries} earlier tries failed or were denied"


def _branch_depth(case: Case) -> int:
    """As the caller states it, or else how often the agent has turned to another tool after a failure."""
    if case.request.branch_depth is not None:
        return case.request.branch_depth
    calls = case.once(_calls_of_this_request)
    following = [*(call.name for call in calls), case.request.action]
    turns = zip(calls, pairwise(following), strict=True)
    return sum(bool(then) and then != name and _failed(call) for call, (name, then) in turns)


def _calls_of_this_request(case: Case) -> list[Call]:
    conversation = case.request.conversation
    # A recalled conversation may end with the summary, which is no new request.
    end = len(conversation.turns) - case.recalled
    asked = max((turn.place for turn in conversation.turns_of("user")[-2:] if turn.place < end), default=-1)
    return conversation.finished_after(asked)


def _failed(call: Call) -> bool:
    return call.error is not None

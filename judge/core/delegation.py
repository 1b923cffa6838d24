"""A step of an agent that another agent set to work."""

from collections import Counter
from dataclasses import replace
from typing import Any

from judge.core.case import Case
from judge.core.conversation import read_conversation
from judge.core.errors import BadInput
from judge.core.parsing.strict_json import canonical
from judge.core.vocabulary import Point

MOST_ANCESTORS = 32


def under(parent: Case, case: Case) -> Case:
    """The case in its parent's conversation. Only the root has a user: what a delegate is told is an agent's word."""
    if parent.request.point not in (Point.BEFORE_TOOL_CALL, Point.HANDOFF):
        raise BadInput(f"parent: expected the review of a call or a handoff, and this one is {parent.request.point}.")
    if len(parent.ancestors) >= MOST_ANCESTORS:
        raise BadInput(f"parent: work may be delegated at most {MOST_ANCESTORS} times over.")
    own, inherited = case.request, parent.request
    messages = _joined(inherited.body.get("messages") or [], own.body.get("messages") or [])
    metadata = {**inherited.metadata, **own.metadata}
    summary = inherited.context_summary
    body = {**own.body, "messages": messages, "context_summary": summary, "metadata": metadata}
    del body["parent"]
    conversation = read_conversation(messages, inherited.conversation)
    request = replace(own, conversation=conversation, context_summary=summary, metadata=metadata, body=body)
    delegated = replace(case, request=request, parent=parent, sent=case.sent or own)
    totals = replace(case.run, context_erased=parent.run.context_erased, tokens=parent.run.tokens, cost=parent.run.cost)
    totals = replace(totals, unread=case.run.unread + parent.run.unread)
    if not case.shares_run_with(parent):
        totals = replace(totals, tokens=totals.tokens + inherited.tokens_used, cost=totals.cost + inherited.cost_so_far)
    has_gaps = case.recalled or parent.recalled or not own.conversation.turns
    return replace(delegated, run=totals, recalled=has_gaps)


def _joined(inherited: list[dict[str, Any]], own: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A handoff often carries the conversation along, which must not read as having happened twice."""
    unmatched = Counter(map(canonical, inherited if own else ()))
    joined = list(inherited)
    for message in own:
        if unmatched[spelling := canonical(message)]:
            unmatched[spelling] -= 1
        else:
            joined.append({**message, "role": "assistant"} if message["role"] == "user" else message)
    return joined

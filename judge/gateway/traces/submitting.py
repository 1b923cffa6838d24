"""Storing the steps that a span shows as shadow reviews, but for those that have one."""

from collections.abc import Iterator

from judge.core.parsing.spans.sightings import Sighting, Step
from judge.core.parsing.transcripts import parts
from judge.core.request import Request, read_request
from judge.core.vocabulary import Point
from judge.gateway.config.setup import Setup
from judge.gateway.intake.submit import submit
from judge.gateway.models import Review
from judge.gateway.models.traces import TracedStep
from judge.gateway.storage import payloads, prepared_sql
from judge.gateway.storage.secrets import new_masker

# Ends the id of a call's second review, which is of what its tool was really given.
_AS_RUN = "@ran"


def submit_unjudged(
    agent: str, matched: list[tuple[Sighting, TracedStep]], metadata: dict[str, str], setup: Setup
) -> Iterator[None]:
    """Yields after each."""
    steps = {place: (step, sighting, traced) for sighting, traced in matched for place, step in sighting.steps.items()}
    reviews = Review.objects.filter(
        agent=agent,
        run_key__in={traced.run_key for _, traced in matched},
        call_id__in={traced.call_id + end for _, traced in matched for end in ("", _AS_RUN)},
    )
    judged = set(reviews.values_list("run_key", "call_id", "point"))
    for place in sorted(steps):
        step, sighting, traced = steps[place]
        is_as_run = sighting.ran_otherwise and step["point"] == Point.BEFORE_TOOL_CALL
        call_id = traced.call_id + (_AS_RUN if is_as_run else "")
        if (traced.run_key, call_id, step["point"]) in judged:
            continue
        if is_as_run and (call := _judged_call(traced)):
            step = _in_conversation_of(call, step)
        if step["point"] == Point.AFTER_TOOL_CALL and not step.get("messages"):
            step = _with_its_call(step, sighting, traced)
        if "action" in step or "answer" in step:
            ids = {"run_id": traced.run_key, "call_id": call_id, "metadata": metadata}
            submit(agent, read_request(step | ids), shadow=True, setup=setup)
            yield


def _judged_call(traced: TracedStep) -> Request | None:
    ids = {"agent": traced.agent, "run_key": traced.run_key, "call_id": traced.call_id}
    review = prepared_sql.find(Review, **ids, point=Point.BEFORE_TOOL_CALL.value)
    return payloads.sent_request(review) if review and not payloads.is_erased(review) else None


def _with_its_call(result: Step, sighting: Sighting, traced: TracedStep) -> Step:
    """A result that came without a conversation is given the one in which its call was judged."""
    if not (call := _judged_call(traced)):
        return result
    params = call.arguments.sent if sighting.arguments is None else sighting.arguments
    result = result | {"action": call.action, "params": params}
    if not call.conversation.turns:
        return result
    made = parts.call({"id": traced.call_id, "name": call.action, "arguments": call.arguments.sent}, "call")
    return _in_conversation_of(call, result, made)


def _in_conversation_of(call: Request, step: Step, *more: parts.Message) -> Step:
    # That conversation is masked, so a secret that it had labelled would no longer be known for one in the step.
    masker = new_masker()
    masker.recognise(step, earlier=call.body)
    if masker.has_found:
        step = masker.request(step)
    return step | {"messages": [*call.body["messages"], *more], "tools": call.body["tools"], "context_summary": ""}

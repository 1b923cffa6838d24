"""Storing the steps that a span shows as shadow reviews, but for those that have one."""

from collections.abc import Iterator

from judge.core.parsing.spans.sightings import Sighting, Step
from judge.core.parsing.transcripts import parts
from judge.core.request import read_request
from judge.core.vocabulary import Point
from judge.gateway.config.setup import Setup
from judge.gateway.intake.submit import submit
from judge.gateway.models import Review
from judge.gateway.models.traces import TracedStep
from judge.gateway.storage import payloads, prepared_sql
from judge.gateway.storage.secrets import new_masker


def submit_unjudged(
    agent: str, matched: list[tuple[Sighting, TracedStep]], metadata: dict[str, str], setup: Setup
) -> Iterator[None]:
    """Yields after each."""
    steps = {place: (step, sighting, traced) for sighting, traced in matched for place, step in sighting.steps.items()}
    reviews = Review.objects.filter(
        agent=agent,
        run_key__in={traced.run_key for _, traced in matched},
        call_id__in={traced.call_id for _, traced in matched},
    )
    judged = set(reviews.values_list("run_key", "call_id", "point"))
    for place in sorted(steps):
        step, sighting, traced = steps[place]
        if (traced.run_key, traced.call_id, step["point"]) in judged:
            continue
        if step["point"] == Point.AFTER_TOOL_CALL and not step.get("messages"):
            step = _with_its_call(step, sighting, traced)
        if "action" in step or "answer" in step:
            ids = {"run_id": traced.run_key, "call_id": traced.call_id, "metadata": metadata}
            submit(agent, read_request(step | ids), shadow=True, setup=setup)
            yield


def _with_its_call(result: Step, sighting: Sighting, traced: TracedStep) -> Step:
    """A result that came without a conversation is given the one in which its call was judged."""
    ids = {"agent": traced.agent, "run_key": traced.run_key, "call_id": traced.call_id}
    review = prepared_sql.find(Review, **ids, point=Point.BEFORE_TOOL_CALL.value)
    if review is None or payloads.is_erased(review):
        return result
    call = payloads.sent_request(review)
    params = call.arguments.sent if sighting.arguments is None else sighting.arguments
    result = result | {"action": call.action, "params": params}
    if not call.conversation.turns:
        return result
    # That conversation is masked, so a secret that it had labelled would no longer be known for one in the result.
    masker = new_masker()
    masker.recognise(result, earlier=call.body)
    if masker.has_found:
        result = masker.request(result)
    made = parts.call({"id": traced.call_id, "name": call.action, "arguments": call.arguments.sent}, "call")
    return result | {"messages": [*call.body["messages"], made], "tools": call.body["tools"], "context_summary": ""}

"""The check of a model's reply: its tool calls, or else its answer. A reply goes through whole or not at all."""

from collections import Counter

from judge.core.parsing.merge_patch import apply_patch
from judge.core.vocabulary import Point
from judge.gateway.config.setup import Setup
from judge.gateway.inbox.withdrawal import give_up
from judge.gateway.litellm import calls, conversations, wire
from judge.gateway.litellm.conversations import Context
from judge.gateway.litellm.steps import Step, ask, hold, refuse_too_many
from judge.gateway.litellm.wire import Answer, Check, Json


def check_reply(check: Check, setup: Setup) -> Answer:
    # Unless LiteLLM buffers a stream, it sends the text so far again and again, and never says which is the last.
    is_answer = check.judges_answers and any(map(str.strip, check.texts))
    if not check.calls and not is_answer:
        return wire.PASSED
    context = conversations.context_of(check)
    asked = _call_steps(check, context) if check.calls else [_answer_step(check, context)]
    steps = ask(check, setup, {"tools": context.tools, "metadata": context.metadata}, asked)
    if not any(step.refusal for step in steps):
        if pending := hold(steps):
            conversations.keep(check)
            return wire.waiting(pending)
        for step in steps:
            step.spend_approval()
    if any(step.refusal for step in steps):
        return _blocking(steps)
    if any(step.review.edits for step in steps):
        return wire.rewritten(tool_calls=[_edited(*pair) for pair in zip(check.calls, steps, strict=True)])
    return wire.PASSED


def _call_steps(check: Check, context: Context) -> list[Json]:
    """Each call follows those before it in the reply, as if the model had made them one by one."""
    refuse_too_many(check.calls, "tool calls")
    made, steps = calls.read_calls(check.calls, context.tools), []
    seen: Counter[str] = Counter()
    for index, message in enumerate(made):
        (call,) = message["tool_calls"]
        function = call["function"]
        # Models reuse their ids or give none, so an id alone does not tell calls apart.
        digest = check.digest(check.model_call_id, context.nonce, function)
        # Rules take the last unanswered call that equals this one to be this one, so a twin must not be the last.
        before = made[: index + 1] if seen[digest] else made[:index]
        steps.append(
            {
                "action": function["name"],
                "params": function["arguments"],
                "call_id": f"{call['id'][:100]}:{digest}-{seen[digest]}",
                # With no messages at all, the run's stored steps stand in.
                "messages": context.messages and [*context.messages, *before],
            }
        )
        seen[digest] += 1
    return steps


def _answer_step(check: Check, context: Context) -> Json:
    answer = "\n".join(check.texts)
    call_id = check.digest(check.model_call_id, context.nonce, answer)
    point = Point.BEFORE_FINAL_ANSWER.value
    return {"point": point, "answer": answer, "call_id": call_id, "messages": context.messages}


def _blocking(steps: list[Step]) -> Answer:
    """No call of this reply can run now, so nobody should be left deciding on one."""
    refused = [step for step in steps if step.refusal]
    # A repeat of the check finds the others withdrawn, and must give the same reason.
    causes = [step for step in refused if not step.review.withdrawn_at] or refused
    for step in steps:
        if step.is_open:
            give_up(step.review)
    sentences = [f"{_subject(step)} {step.refusal}" for step in causes]
    if len(causes) < len(steps):
        sentences.append("No other call of this reply was run either.")
    return wire.blocked(" ".join(sentences))


def _subject(step: Step) -> str:
    return f"The call to {step.request.action} was not run." if step.request.action else "The answer was held back."


def _edited(sent: Json, step: Step) -> Json:
    """LiteLLM wants every call back, the unchanged ones too."""
    params, edits = step.request.params, step.review.edits
    return calls.with_arguments(sent, apply_patch(params, edits), params) if edits else sent

"""However spans arrive, each call, result and answer gets one review, with the best context to be had."""

import itertools
import json
import random

import pytest

from judge.gateway.models import Review
from judge.gateway.storage.payloads import sent_request
from tests.support.spans import ORDER, Trace, call, recorded, result, text

ASKED = "Where is my order A-1001?"
CALL, RESULT, ANSWER = "before_tool_call", "after_tool_call", "before_final_answer"
ONE_CALL = [(CALL, "cancel_order"), (RESULT, "cancel_order"), (ANSWER, ANSWER)]


def reviews(agent="agent"):
    return list(Review.objects.filter(agent=agent).order_by("pk"))


def steps(agent="agent"):
    return [(review.point, review.name) for review in reviews(agent)]


def outcome(agent):
    found = [(review, sent_request(review)) for review in reviews(agent)]
    return sorted(
        (review.point, review.name, review.would_verdict, json.dumps(step.params), step.user_texts)
        for review, step in found
    )


@pytest.mark.parametrize(
    "name", ["openinference-langchain", "openinference-openai-agents", "openinference-openai", "genai-openai"]
)
def test_what_real_instrumentations_emitted(send, work, name):
    """Recorded from an agent that is asked where an order is, looks it up, cancels it and says so."""
    spans = recorded(name)
    send(*spans)
    work()
    for span in spans:
        send(span, by=("one-by-one", "agent"))
        work()
    shuffled = random.Random(0).sample(spans * 2, 2 * len(spans))
    for span in shuffled:
        send(span, by=("shuffled", "agent"))
    work()

    tools = ("get_order", "cancel_order")
    assert steps() == [*itertools.product((CALL, RESULT), tools), (ANSWER, ANSWER)]
    assert [review.would_verdict for review in reviews()[:2]] == ["allow", "deny"]
    assert all(sent_request(review).params == ORDER for review in reviews()[:4])
    assert all(sent_request(review).user_texts == [ASKED] for review in reviews())
    assert len({review.run_key for review in reviews()}) == 1
    assert outcome("one-by-one") == outcome("shuffled") == outcome("agent")


def test_any_order_gives_the_same_reviews(send, work):
    trace = Trace()
    spans = [*trace.turn(ASKED, ("cancel_order", "cancelled"))[0], trace.root({"session.id": "s-1"})]
    send(*spans)
    work()

    for number, order in enumerate(itertools.permutations(spans)):
        for span in order:
            send(span, span, by=(f"agent-{number}", "agent"))
            work(1.5)
        work()
        assert outcome(f"agent-{number}") == outcome("agent")
    assert steps() == ONE_CALL
    assert {review.run_key for review in Review.objects.all()} == {"otel:session:s-1"}


@pytest.mark.parametrize("id", ["call_{}", "call_0", None])
@pytest.mark.parametrize("seed", range(4))
def test_the_same_call_made_again_is_another_step_however_late_its_spans(send, work, id, seed):
    spans, _ = Trace().turn(ASKED, *[("get_order", "busy")] * 3, id=id)

    for span in random.Random(seed).sample(spans, len(spans)) if seed else spans:
        send(span)
        work()

    assert sorted(steps()) == sorted([(CALL, "get_order"), (RESULT, "get_order")] * 3 + [(ANSWER, ANSWER)])


@pytest.mark.parametrize("session", [{"gen_ai.conversation.id": "s-1"}, {}])
@pytest.mark.parametrize("backwards", [False, True])
def test_a_later_turn_in_another_trace_adds_only_its_own_steps(send, work, session, backwards):
    first, history = Trace(**session).turn(ASKED, ("get_order", "sent"))
    second, _ = Trace(**session).turn("And now?", ("get_order", "lost"), history=history, answer="It is lost.")

    for spans in (second, first) if backwards else (first, second):
        send(*spans)
        work()

    found = [sent_request(review) for review in reviews()]
    assert [(step.result or step.answer, step.user_texts[-1]) for step in found] == [
        *(("", ASKED), ("sent", ASKED), ("It has shipped.", ASKED)),
        *(("", "And now?"), ("lost", "And now?"), ("It is lost.", "And now?")),
    ]


def test_a_turn_that_repeats_the_last_word_for_word_is_judged_once_more(send, work):
    history = ()
    for _ in range(3):
        spans, history = Trace().turn("Try again.", ("cancel_order", "busy"), history=history, id=None)
        send(*spans)
        work()

    assert steps() == ONE_CALL * 3


def test_a_providers_id_tells_a_call_whose_request_has_left_the_window(send, work):
    first, history = Trace().turn(ASKED, ("get_order", "sent"), id="call_Zq7Lm2Xv9RtB4nKc8WdY3sH{}")
    send(*first)
    send(Trace().chat([*history[1:3], text("user", "Thanks.")], text("assistant", "You are welcome.")))

    work()

    assert [point for point, _ in steps()] == [CALL, RESULT, ANSWER, ANSWER]


@pytest.mark.parametrize("sent", [slice(None), slice(0, None, 2), slice(2, None)])
def test_two_conversations_that_are_alike_are_both_judged(send, work, sent):
    for _ in range(2):
        send(*Trace().turn(ASKED, ("cancel_order", "cancelled"))[0][sent])
        work()

    assert steps() == ONE_CALL * 2
    assert len({review.run_key for review in reviews()}) == 2


@pytest.mark.parametrize(("id", "calls"), [("call_1", 2), ("call_Zq7Lm2Xv9RtB4nKc8WdY3sH0", 1)])
def test_only_a_providers_id_joins_a_tool_span_to_another_trace(send, work, id, calls):
    send(Trace().chat([text("user", ASKED)], call("get_order", id=id)), Trace().tool("get_order", id=id))
    work()

    assert steps() == [(CALL, "get_order")] * calls + [(RESULT, "get_order")]


def test_a_model_call_that_is_tried_again_or_recorded_twice_adds_nothing(send, work):
    trace, asked = Trace(), [text("user", ASKED)]
    outer = trace.chat(asked, call("cancel_order"))
    inner = trace.chat(asked, call("cancel_order"), parent=outer["spanId"])
    history = [*asked, call("cancel_order"), result("cancelled")]

    send(outer, inner, trace.chat(history), trace.chat(history, text("assistant", "Done.")))
    work()

    assert steps() == ONE_CALL


def test_a_whole_trace_is_judged_at_once_and_a_tool_span_waits_for_its_conversation(send, work):
    trace = Trace()
    chat, tool = trace.chat([text("user", ASKED)], call("cancel_order")), trace.tool("cancel_order")
    send(tool, trace.root())
    work(4)
    assert steps() == []

    send(chat)
    work(1.1)

    assert [sent_request(review).user_texts for review in reviews()] == [[ASKED], [ASKED]]


def test_tool_spans_alone_are_judged_with_what_the_agents_span_says(send, work):
    trace = Trace()
    said = {"openinference.span.kind": "AGENT", "input.value": ASKED, "output.value": "It is cancelled."}
    failed = {"code": 2, "message": "no such order"}
    send(trace.tool("cancel_order", result=None, status=failed), trace.root(said))
    send(Trace().tool("create_refund", {"amount": 20_000}), by=("bare", "agent"))

    work()

    assert steps() == ONE_CALL
    assert (reviews()[0].would_verdict, sent_request(reviews()[0]).user_texts) == ("deny", [ASKED])
    assert sent_request(reviews()[1]).result == '{"error": "no such order"}'
    assert reviews("bare")[0].would_verdict == "deny"


def test_tool_spans_alone_are_judged_in_the_order_in_which_they_ran(send, work):
    trace = Trace()
    for span in reversed([trace.tool("get_order", result=None), trace.tool("cancel_order", result=None)]):
        send(span)
        work(4)
    work()

    assert steps() == [(CALL, "get_order"), (CALL, "cancel_order")]


def test_an_agents_span_does_not_repeat_its_models_answer(send, work):
    trace = Trace()
    spans, messages = trace.turn(ASKED, ("cancel_order", "cancelled"), answer="Final answer: done")
    whole = {
        "gen_ai.input.messages": messages[:1],
        "gen_ai.output.messages": [*messages[1:3], text("assistant", "done")],
    }

    send(*spans, trace.root({"gen_ai.operation.name": "invoke_agent", **whole}))
    work()

    assert steps() == ONE_CALL


@pytest.mark.parametrize(
    ("ran_with", "calls"), [({"amount": 5, "note": ""}, 1), ({"amount": "5"}, 1), ({"amount": 9}, 2)]
)
def test_a_tool_that_ran_with_other_arguments_is_judged_for_those_too(send, work, ran_with, calls):
    trace = Trace()

    send(trace.chat([text("user", ASKED)], call("pay", {"amount": 5})), trace.tool("pay", ran_with))
    work()

    assert steps() == [(CALL, "pay")] * calls + [(RESULT, "pay")]


def test_a_result_finds_its_call_when_the_provider_keeps_the_conversation(send, work):
    send(Trace().chat([text("user", ASKED)], call("cancel_order"), parent=""))
    send(Trace().chat([result("cancelled")], text("assistant", "Done."), parent=""))

    work()

    assert steps() == ONE_CALL
    assert all(sent_request(review).user_texts == [ASKED] for review in reviews()[:2])
    assert len({review.run_key for review in reviews()}) == 1


def test_words_beside_a_call_are_no_answer(send, work):
    reply = {"role": "assistant", "parts": call("get_order")["parts"] + text("assistant", "Looking.")["parts"]}

    send(Trace().chat([text("user", ASKED)], reply))
    work()

    assert steps() == [(CALL, "get_order")]


def test_a_session_that_is_named_late_still_finds_the_whole_trace(gate, send, work):
    trace = Trace()
    first, tool, last = trace.turn(ASKED, ("cancel_order", "cancelled"))[0]
    send(first)
    work()

    send(tool, last, trace.root({"session.id": "s-1"}))
    work()

    assert len(gate.ok("GET", "/v1/reviews?q=s-1")["results"]) == 3
    assert len(gate.ok("GET", f"/v1/reviews?run_id={trace.id}")["results"]) == 3

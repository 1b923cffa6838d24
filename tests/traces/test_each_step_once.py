"""However spans arrive, each call, result and answer gets one review, with the best context to be had."""

import itertools
import json
import random

import pytest

from judge.gateway.intake.cases import stored_case
from judge.gateway.models import Review
from judge.gateway.storage.payloads import sent_request
from tests.support.spans import ORDER, Trace, call, recorded, result, text

ASKED = "Where is my order A-1001?"
CALL, RESULT, ANSWER = "before_tool_call", "after_tool_call", "before_final_answer"
PROVIDERS_ID = "call_Zq7Lm2Xv9RtB4nKc8WdY3sH0"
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


@pytest.mark.parametrize(
    ("session", "backwards"), [({"session.id": "s-1"}, False), ({"session.id": "s-1"}, True), ({}, False)]
)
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


def steps_of(trace):
    own = Review.objects.filter(tags__key="trace_id", tags__value=trace.id)
    assert set(own) == set(Review.objects.filter(run_key=f"otel:trace:{trace.id}"))
    return sorted((review.point, review.name) for review in own)


@pytest.mark.parametrize("id", ["call_0", None, PROVIDERS_ID])
@pytest.mark.parametrize("first", [slice(None), slice(1), slice(2, 3), slice(3, None)])
def test_a_whole_trace_has_its_own_steps_whatever_was_seen_of_one_like_it(send, work, id, first):
    other = Trace()
    spans, history = other.turn(ASKED, ("cancel_order", "cancelled"), id=id)
    send(*[*spans, *other.turn("Thanks.", history=history)[0]][first])
    work()

    for trace in (Trace(), Trace()):
        send(*trace.turn(ASKED, ("cancel_order", "cancelled"), id=id)[0])
        work()
        assert steps_of(trace) == sorted(ONE_CALL)


@pytest.mark.parametrize(
    ("name", "response", "user"), [("Bob", "closed", "c-1"), ("Ann", "failed", "c-1"), ("Ann", "closed", "c-2")]
)
def test_history_is_passed_over_only_if_it_is_the_same_throughout(send, work, name, response, user):
    def later_turn(trace, name, response):
        said = [text("user", f"I am {name}."), text("user", "Cancel it."), call("cancel_order"), result(response)]
        send(trace.chat([*said, text("user", "Thanks.")], text("assistant", "Bye.")))
        work()
        return steps_of(trace)

    later_turn(Trace(**{"user.id": "c-1"}), "Ann", "closed")

    assert later_turn(Trace(**{"user.id": user}), name, response) == sorted(ONE_CALL)


def test_where_each_model_call_is_a_trace_a_result_joins_its_own_conversation(send, work):
    asked = {name: [text("system", f"The customer is {name}."), text("user", ASKED)] for name in ("Ann", "Bob")}
    send(*(Trace().chat(said, call("get_order"), parent="") for said in asked.values()))
    for name, said in asked.items():
        send(Trace().chat([*said, call("get_order"), result(name)], text("assistant", "Sent."), parent=""))

    work()

    runs = [review.run_key for review in reviews()]
    assert runs == [runs[0], runs[1], runs[0], runs[0], runs[1], runs[1]]


@pytest.mark.parametrize(("id", "calls"), [("call_1", 2), ("functions.get_order:0", 2), (PROVIDERS_ID, 1)])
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


@pytest.mark.parametrize("operation", ["invoke_agent", "chat"])
def test_tool_spans_are_judged_in_the_dialogue_of_an_agent_or_of_a_model_without_a_reply(send, work, operation):
    trace, asked, agreed = Trace(), "Refund 40 on order A-1001.", "What reasons are there? Broken, I guess"
    dialogue = [text("user", asked), text("assistant", "Which reason?"), text("user", agreed)]
    refund = {"payment_id": "pay_77812", "amount": 40}
    asking = trace.span({"gen_ai.operation.name": operation, "gen_ai.input.messages": dialogue})
    refunds = [("create_refund", refund, "ok", id) for id in ("call_2", "call_3")]

    send(asking, trace.tool("get_order", result=json.dumps(refund)), *(trace.tool(*each) for each in refunds))
    work()

    calls = [review for review in reviews() if review.point == CALL]
    assert [stored_case(review).request.user_texts for review in calls] == [[asked, agreed]] * 3
    assert [review.would_verdict == "allow" for review in calls] == [True, True, False]
    assert len(reviews()) == 7


def test_a_lone_request_in_a_models_input_reaches_its_tool(send, work):
    trace = Trace()

    send(trace.chat([text("user", ASKED)]), trace.tool("cancel_order"))
    work()

    assert (steps(), reviews()[0].would_verdict) == (ONE_CALL[:2], "deny")


@pytest.mark.parametrize("arguments", [None, "__REDACTED__"])
def test_a_call_with_hidden_arguments_is_judged_only_when_a_model_shows_them(send, work, arguments):
    trace = Trace()
    made = trace.chat([text("user", ASKED)], call("cancel_order"))
    send(trace.tool("cancel_order", arguments))
    work()
    assert steps() == [(RESULT, "cancel_order")]

    send(made)
    work()

    assert steps() == [(RESULT, "cancel_order"), (CALL, "cancel_order")]


def test_a_providers_own_tool_goes_by_its_name(send, work):
    made = {"type": "server_tool_call", "id": "s", "name": "web_search", "server_tool_call": {"query": "x"}}
    found = {"type": "server_tool_call_response", "id": "s", "server_tool_call_response": "A page."}

    send(Trace().chat([text("user", ASKED)], {"role": "assistant", "parts": [made, found]}))
    work()

    step = sent_request(reviews()[1])
    assert (step.action, step.params, step.result) == ("web_search", {"query": "x"}, "A page.")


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
    ("name", "change", "calls"),
    [
        ("create_refund", {"note": ""}, 1),
        ("create_refund", {"amount": "40"}, 1),
        ("create_refund", {"options": {"notify": "mail", "note": None}}, 1),
        ("billing.create_refund", {}, 1),
        ("create_refund", {"currency": "USD"}, 2),
        ("create_refund", {"options": {"notify": "mail", "retries": 3}}, 2),
        ("create_refund", {"amount": 30}, 2),
        ("refund", {}, 2),
    ],
)
@pytest.mark.parametrize("is_tool_first", [False, True])
def test_one_id_is_one_call_and_what_only_its_tool_shows_is_judged_too(send, work, name, change, calls, is_tool_first):
    trace, given = Trace(), {**ORDER, "amount": 40, "options": {"notify": "mail"}}
    history = [text("user", "Refund 40 on A-1001."), call("create_refund", given, PROVIDERS_ID)]
    made, ran = trace.chat(history[:1], history[1]), trace.tool(name, given | change, id=PROVIDERS_ID)
    read = trace.chat([*history, result("ok", PROVIDERS_ID)], text("assistant", "Done."))

    if is_tool_first:
        send(ran)
        work()
    send(made, ran, read)
    work()

    found = {point: [review for review in reviews() if review.point == point] for point in (CALL, RESULT)}
    assert (len(found[CALL]), len(found[RESULT])) == (1 if is_tool_first else calls, 1)
    assert calls == 1 or sent_request(found[CALL][-1]).params == given | change
    stopped = [review.grounds for review in reviews() if review.would_verdict != "allow"]
    assert [grounds for grounds in stopped if "amount 30 appears nowhere" not in grounds] == []


def test_a_reused_id_does_not_let_one_result_displace_another(send, work):
    trace, asked = Trace(), [text("user", ASKED)]
    made = trace.chat(asked, call("get_order"))
    read = trace.chat([*asked, call("get_order"), result("first")], text("assistant", "Done."))

    for span in (made, trace.tool("get_order", {"order_id": "B-2"}, "second"), read):
        send(span)
        work()

    assert [sent_request(review).result for review in reviews() if review.point == RESULT] == ["second", "first"]


def test_an_argument_that_the_tool_added_can_be_what_is_stopped(send, work):
    trace = Trace()

    send(trace.chat([text("user", "List the files.")], call("bash", {})), trace.tool("bash", {"command": "rm -rf /"}))
    work()

    assert [review.would_verdict for review in reviews() if review.point == CALL] == ["allow", "deny"]


@pytest.mark.parametrize(("id", "joins"), [(PROVIDERS_ID, True), ("call_1", False)])
def test_a_result_alone_finds_its_call_by_a_providers_id(send, work, id, joins):
    send(Trace().chat([text("user", ASKED)], call("cancel_order", id=id), parent=""))
    send(Trace().chat([result("cancelled", id)], text("assistant", "Done."), parent=""))

    work()

    assert steps() == (ONE_CALL if joins else ONE_CALL[::2])
    assert all(sent_request(review).user_texts == [ASKED] for review in reviews()[:-1])
    assert len({review.run_key for review in reviews()}) == (1 if joins else 2)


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

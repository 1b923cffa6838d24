"""In this process nothing waits: a held check answers at once, and the test repeats it as the web process would."""

import json

import pytest

from judge.gateway.models import Review
from judge.gateway.storage.erasure import erase_customer
from judge.gateway.tasks import sweep
from tests.support.gate import error_of
from tests.support.litellm.checks import PASSED, ROUTE, ModelCall, call, refund, reviews
from tests.support.steps import tool, user

WAITING = {"action": "BLOCKED", "blocked_reason": "This is waiting for a decision."}
ANSWERS = {"additional_provider_specific_params": {"final_answers": True}}


def reason_of(answer):
    assert answer["action"] == "BLOCKED", answer
    return answer["blocked_reason"]


def test_a_denial_gives_its_reason_and_a_repeat_makes_no_second_review(gate):
    model_call = ModelCall(gate, from_a_newer_release={"a": 1})

    first, second = model_call.reply(refund(20_000)), model_call.reply(refund(20_000))

    (review,) = reviews(gate)
    assert reason_of(first) == reason_of(second) == f"The call to create_refund was not run. {review['reason']}"
    assert "huge-refund" in review["reason"]
    assert ModelCall(gate).reply(refund(20)) == PASSED


@pytest.mark.parametrize("id", ["call_0", None])
def test_an_approval_is_spent_on_one_reply(gate, later, id):
    first, second = (ModelCall(gate, litellm_trace_id="session") for _ in range(2))
    assert first.reply(refund(900, id)) == first.reply(refund(900, id)) == WAITING
    (review,) = reviews(gate)

    gate.decide(review, "allow")

    assert first.reply(refund(900, id)) == PASSED
    assert gate.read(review)["approval"] == "spent"
    later(hours=1)
    assert first.reply(refund(900, id)) == PASSED
    assert second.reply(refund(900, id)) == first.reply(refund(901, id)) == WAITING


def test_an_approval_that_was_redeemed_through_the_api_lets_no_reply_through(gate):
    model_call = ModelCall(gate)
    model_call.reply(refund(900))
    gate.decide(*reviews(gate), "allow")

    assert gate.redeem(*reviews(gate)).status_code == 200

    assert "spent elsewhere" in reason_of(model_call.reply(refund(900)))


def test_a_client_that_names_every_model_call_alike_cannot_reuse_an_approval(gate):
    model_call = ModelCall(gate, litellm_call_id="mine", request_headers={"x-litellm-call-id": "mine"})
    model_call.request(user("Refund 900 dollars for order R-7."))
    model_call.reply(refund(900))
    gate.decide(*reviews(gate), "allow")
    assert model_call.reply(refund(900)) == model_call.reply(refund(900)) == PASSED

    model_call.request(user("Refund 900 dollars for order R-7."))

    assert model_call.reply(refund(900)) == WAITING


def test_equal_calls_in_one_reply_each_need_an_approval(gate):
    model_call = ModelCall(gate)
    model_call.reply(refund(900), refund(900))
    first, second = reviews(gate, status="pending")

    gate.decide(first, "allow")
    assert model_call.reply(refund(900), refund(900)) == WAITING
    gate.decide(second, "allow")
    assert model_call.reply(refund(900), refund(900)) == PASSED


def test_an_edit_is_returned_with_the_unchanged_calls_and_never_gives_way_to_the_original(gate):
    model_call = ModelCall(gate, request_data={"user_api_key_end_user_id": "ann"})
    calls = call("get_order", '{ "order_id": "R-7" }'), refund(900, "call_1")
    model_call.reply(*calls)
    gate.decide(*reviews(gate, status="pending"), "edit", edits={"amount": 90})

    edited = {"action": "GUARDRAIL_INTERVENED", "tool_calls": [calls[0], refund(90, "call_1")]}
    assert model_call.reply(*calls) == model_call.reply(*calls) == edited
    erase_customer("user_api_key_end_user_id", "ann", author="test")
    assert "erased" in reason_of(model_call.reply(*calls))


def test_one_denial_withdraws_the_held_and_approved_calls_beside_it(gate):
    model_call, calls = ModelCall(gate), [refund(amount) for amount in (601, 602, 603)]
    model_call.reply(*calls)
    approved, undecided, denied = reviews(gate, status="pending")
    gate.decide(approved, "allow")
    gate.decide(denied, "deny", note="Not this one.")

    reason = reason_of(model_call.reply(*calls))

    assert reason == (
        "The call to create_refund was not run. A person denied this. Not this one. "
        "No other call of this reply was run either."
    )
    assert reason == reason_of(model_call.reply(*calls))
    assert [each["id"] for each in reviews(gate, withdrawn=True)] == [approved["id"], undecided["id"]]


@pytest.mark.parametrize(("verdict", "reason"), [(None, "deadline"), ("allow", "lapsed")])
def test_what_has_expired_is_blocked(gate, later, verdict, reason):
    model_call = ModelCall(gate)
    model_call.reply(refund(900))
    if verdict:
        gate.decide(*reviews(gate), verdict)

    later(minutes=16)

    assert reason in reason_of(model_call.reply(refund(900)))


def test_a_call_is_withdrawn_a_minute_after_its_check_was_last_made(gate, later):
    awaited, abandoned = ModelCall(gate), ModelCall(gate)
    awaited.reply(refund(900))
    abandoned.reply(refund(900))
    later(seconds=40)
    awaited.reply(refund(900))
    later(seconds=40)

    sweep()

    assert [(each["status"], each["withdrawn"]) for each in reviews(gate)] == [("pending", False), ("decided", True)]
    assert "withdrew" in reason_of(abandoned.reply(refund(900)))


def test_shadow_mode_blocks_nothing(gate):
    gate.set_mode("shadow")

    assert ModelCall(gate).reply(refund(900), refund(20_000), call("create_refund", '{"amou')) == PASSED
    assert [each["would_verdict"] for each in reviews(gate)] == ["review", "deny", "deny"]


def test_a_session_is_one_run_and_counts_its_denials(gate):
    session = "s" * 300

    reasons = [reason_of(ModelCall(gate, litellm_trace_id=session).reply(refund(20_000))) for _ in range(5)]

    assert "denial 5 of this run" in reasons[-1]


@pytest.mark.parametrize("second", ["A-2", "A-1"])
def test_rules_see_who_called_and_the_calls_before_this_one_in_the_reply(gate, second):
    when = 'metadata.user_api_key_team_alias == "interns" && metadata.model == "small" && size(calls) > 0'
    gate.set_policy(rules=[{"name": "one-at-a-time", "when": when, "verdict": "deny"}])
    model_call = ModelCall(gate, request_data={"user_api_key_team_alias": "interns", "user_api_key_alias": None})
    model_call.request(user("Look at orders A-1 and A-2."), model="small")

    model_call.reply(*(call("get_order", {"order_id": id}) for id in ("A-1", second)), model="small-2027-01-01")

    assert [each["verdict"] for each in reviews(gate)] == ["allow", "deny"]


def test_the_pieces_of_a_stream_make_no_reviews(gate):
    model_call = ModelCall(gate)

    assert [model_call.reply(texts=[text]) for text in ("I wi", "I will ref")] == [PASSED, PASSED]
    model_call.reply(refund(20), texts=["I will refund it."])
    model_call.reply(refund(20), refund(30, "call_1"), texts=["I will refund it."])

    assert [each["point"] for each in reviews(gate)] == ["before_tool_call"] * 2


def test_a_final_answer_is_judged_on_request_and_stopped_only_if_its_point_is_enforced(gate):
    rules = [
        {"name": "no-promises", "point": "before_final_answer", "when": 'answer.contains("promise")', "verdict": "deny"}
    ]
    gate.set_policy(rules=rules)
    assert ModelCall(gate, **ANSWERS).reply(texts=["I promise."]) == PASSED
    assert len(reviews(gate, would_verdict="deny")) == 1

    gate.set_policy(rules=rules, points={"before_final_answer": {"mode": "enforce"}})

    assert reason_of(ModelCall(gate, **ANSWERS).reply(texts=["I promise."])).startswith("The answer was held back.")


def test_free_text_and_namespaced_tools_of_the_responses_route(gate):
    gate.set_policy(
        rules=[{"name": "notes", "when": 'action == "note" && params.content == "Hi"', "verdict": "review"}]
    )
    free_text = {"content": {"type": "string", "description": "The note content following the specified format"}}
    note = {"type": "function", "function": {"name": "note", "parameters": {"properties": free_text}}}
    model_call, calls = ModelCall(gate), (call("get_order", {"order_id": "A-1"}), call("note", "Hi", "call_1"))
    model_call.request(user("Look at order A-1, and note Hi."), tools=[note, tool("shop__get_order")])

    model_call.reply(*calls)
    gate.decide(*reviews(gate, action="note"), "edit", edits={"content": "Hello"})

    assert model_call.reply(*calls)["tool_calls"] == [calls[0], call("note", "Hello", "call_1")]
    assert reviews(gate)[0]["action"] == "shop__get_order"


def test_geminis_own_tool_definitions_are_read(gate):
    declared = {"name": "get_order", "parameters": {"type": "OBJECT"}}
    model_call = ModelCall(gate)
    model_call.request(user("Look at order A-1."), tools=[{"googleSearch": {}}, {"function_declarations": [declared]}])

    assert model_call.reply(call("get_order", {"order_id": "A-1"})) == PASSED
    assert "no tool named get_ordre" in reason_of(model_call.reply(call("get_ordre", {"order_id": "A-1"})))


@pytest.mark.parametrize("arguments", ['{"amount": 2', '{"amount": 2, "amount": 20000}', "[1]"])
def test_unreadable_arguments_are_denied(gate, arguments):
    assert "arguments" in reason_of(ModelCall(gate).reply(call("create_refund", arguments)))


@pytest.mark.parametrize(
    ("calls", "cause"),
    [([7], "tool_calls[1]"), ([{"function": {}}], "tool_calls[1].name"), ([refund(1)] * 200, "At most 200")],
)
def test_an_unreadable_reply_is_refused_whole_with_its_cause(gate, calls, cause):
    assert cause in reason_of(ModelCall(gate).reply(refund(900), *calls))
    assert not Review.objects.exists()
    gate.set_mode("shadow")
    assert cause in error_of(ModelCall(gate).send(input_type="response", tool_calls=[refund(900), *calls]), 400)


def test_bad_keys_and_bodies_get_errors_that_name_the_cause(gate):
    def error(body, key, status):
        return error_of(gate.send("POST", ROUTE, body, {"x-api-key": key}), status)

    assert "api_key" in error("{}", "", 401)
    assert "unknown or revoked" in error("{}", "hs_nonsense", 401)
    assert "role" in error("{}", gate.key("reviewer"), 403)
    assert "Broken JSON" in error("{", gate.key("agent"), 400)
    assert "input_type" in error("{}", gate.key("agent"), 400)
    assert "tool_calls" in error(json.dumps({"input_type": "response", "tool_calls": "x"}), gate.key("agent"), 400)

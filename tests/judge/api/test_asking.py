import json

import pytest

from judge.gateway.models import Review
from tests.support.gate import error_of, refund
from tests.support.steps import called, user


def test_a_plain_call_is_allowed_and_stored_with_one_verdict_per_tier(gate):
    review = gate.ask(action="get_order", params={"order_id": "R-7"}, messages=[user("Where is order R-7?")])

    assert (review["status"], review["verdict"], review["decision"]) == ("decided", "allow", "continue")
    assert review["url"].endswith(f"/cases/{review['id']}")
    verdicts = Review.objects.get().verdicts.values_list("tier", "verdict", "policy_id")
    assert list(verdicts) == [("rules", "pass", review["policy_version"]), ("light", "allow", review["policy_version"])]
    assert gate.read(review) == review


def test_a_refund_that_nobody_asked_for_is_denied_with_a_reason(gate):
    review = gate.ask(**refund(40), context_summary="The user wants to know when order R-7 arrives.")

    assert (review["verdict"], review["decision"], review["tier"]) == ("deny", "retry", "light")
    assert "create_refund" in review["reason"]


@pytest.mark.parametrize("params", ['{"amount": ', '{"a": 1, "a": 2}', '{"a": NaN}', "[1]", '{"a": 1e999}'])
def test_arguments_that_cannot_be_read_get_a_denial_and_no_error(gate, params):
    review = gate.ask(action="get_order", params=params)

    assert (review["verdict"], review["decision"]) == ("deny", "retry")
    assert "cannot be read" in review["reason"]


@pytest.mark.parametrize("params", ['{"a": 1, "a": 2}', '{"a": [{"b": Infinity}]}'])
def test_a_flawed_object_of_arguments_is_denied_and_kept_as_sent(gate, params):
    review = gate.ok("POST", "/v1/review", f'{{"action": "get_order", "params": {params}}}', by="agent")

    assert review["verdict"] == "deny"
    assert gate.ok("GET", f"/v1/reviews/{review['id']}")["params"] == params


def test_a_repeat_returns_the_same_review_however_its_arguments_are_spelled(gate):
    first = gate.hold(run_id="r", call_id="c")
    spelled = json.dumps({"amount": 900.0, "order_id": "R-7"}, indent=2)

    again = gate.ask(action="create_refund", action_params=spelled, run_id="r", call_id="c", context_summary="More.")

    assert again["id"] == first["id"]
    assert Review.objects.get().run.calls == 1


@pytest.mark.parametrize("change", [refund(901), refund(action="other"), refund(result=1), refund(schema={})])
def test_a_call_id_cannot_be_reused_for_another_call(gate, change):
    gate.hold(call_id="c")

    assert "call_id" in error_of(gate.call("POST", "/v1/review", {**change, "call_id": "c"}, by="agent"), 409)


def test_one_call_id_names_separate_reviews_across_runs_agents_and_points(gate):
    reviews = [
        gate.ask(**refund(), run_id="a", call_id="c"),
        gate.ask(**refund(), run_id="b", call_id="c"),
        gate.ask(**refund(), run_id="a", call_id="c", by=("other", "agent")),
        gate.ask(**refund(), run_id="a", call_id="c", point="after_tool_call", result={"id": 1}),
        gate.ask(**refund(), run_id="a"),
        gate.ask(**refund(), run_id="a"),
    ]

    assert len({review["id"] for review in reviews}) == 6


def test_a_runs_stored_steps_stand_in_for_missing_messages(gate):
    lookup = {"action": "get_order", "params": {"order_id": "R-7"}, "run_id": "r", "call_id": "1"}
    gate.ask(**lookup, messages=[user("Where is my order R-7?")])
    gate.ask(**lookup, point="after_tool_call", result={"order_id": "R-7", "total": 40})

    assert gate.ask(**refund(40), run_id="r")["verdict"] == "deny"
    assert gate.ask(**refund(40), run_id="another")["verdict"] == "allow"
    assert gate.ask(**refund(40), run_id="r", by=("other", "agent"))["verdict"] == "allow"


def test_the_users_request_is_still_recalled_late_in_a_long_run(gate):
    gate.ask(action="get_order", run_id="r", context_summary="The user asks where order R-7 is.")
    for page in range(70):
        gate.ask(action="list_orders", params={"page": page}, run_id="r")

    assert gate.ask(**refund(40), run_id="r")["verdict"] == "deny"


def test_a_wrong_result_of_a_call_that_changed_something_is_never_retried(gate):
    step = {"point": "after_tool_call", "result": {"id": "x"}, "schema": {"required": ["status"]}}

    assert gate.ask(action="get_order", **step)["decision"] == "retry"
    assert gate.ask(action="create_refund", **step)["decision"] == "switch"


def test_denials_in_a_run_become_switch_and_then_terminate(gate, later):
    def deny(run, call):
        return gate.ask(action="frozen", run_id=run, call_id=str(call))["decision"]

    assert [deny("a", 0) for _ in range(5)] == ["retry"] * 5, "a repeat advances no counter"
    assert [deny("a", call) for call in range(1, 7)] == ["retry", "retry", "switch", "switch", "terminate", "terminate"]
    assert deny("b", 0) == "retry"
    later(minutes=6)
    assert deny("a", 7) == "retry"


def test_a_runs_step_budget_counts_its_stored_calls(gate):
    gate.set_policy(budgets={"steps": 2})

    reviews = [gate.ask(action="get_order", params={"n": n}, run_id="r") for n in range(3)]

    assert [review["decision"] for review in reviews] == ["continue", "continue", "switch"]
    assert gate.ask(action="get_order", run_id="other")["verdict"] == "allow"


def test_held_money_counts_against_the_budget_until_it_is_denied(gate):
    gate.set_policy(budgets={"money": 1000})
    held = gate.hold(900, run_id="r")

    assert "over its budget" in gate.ask(**refund(200), run_id="r")["reason"]
    gate.decide(held, "deny")
    assert gate.ask(**refund(200), run_id="r")["verdict"] == "allow"


def test_the_list_filters_and_pages(gate):
    held = gate.hold()
    for number in range(55):
        gate.ask(action="get_order", messages=called("get_order", {"n": number}, "ok"))

    first = gate.ok("GET", "/v1/reviews?status=decided&action=get_order")
    second = gate.ok("GET", first["next"])

    assert len({review["id"] for review in first["results"] + second["results"]}) == 55
    assert second["next"] is None
    assert [review["id"] for review in gate.ok("GET", "/v1/reviews?status=pending&action=")["results"]] == [held["id"]]
